//! The lines around the input box. Above it is a rule, on which the companion sits. Below it are
//! the permission mode or a hint on the left, and model, context and cost on the right.

use ratatui::style::Style;
use wych_widgets::text::{Row, Styled};
use wych_widgets::theme::Theme;

use super::Screen;
use super::buddy::Mood;
use super::keymap::Action;
use crate::agent::Core;
use crate::domain::GoalStatus;
use crate::policy::{Mode, Policy, Sandbox};

pub fn row(screen: &Screen, core: &Core) -> Row {
    let (agent, policy) = (&core.agent, &core.shared.policy);
    let cost_usd = core.record.cost_usd(&core.shared.ledger);
    let theme = &screen.theme;
    let (label, style) = match &screen.hint {
        Some((hint, _)) => (hint.as_str(), theme.warning),
        None => mode(policy, theme),
    };
    let mut line = super::vim::tui::view::label(screen).with(label, style);
    match agent.goal().map(|goal| (goal.status, goal.turns + 1)) {
        Some((GoalStatus::Active, turn)) => {
            line.push(&format!(" · goal, turn {turn}"), theme.accent)
        }
        Some((GoalStatus::Paused, _)) => line.push(" · goal paused", theme.dim),
        Some((GoalStatus::BudgetLimited, _)) => line.push(" · goal out of tokens", theme.dim),
        Some((GoalStatus::Complete, _)) | None => {}
    }
    if !policy.lifted.is_empty() && screen.hint.is_none() {
        line.push(" · unrestricted", theme.warning);
    }
    if screen.remote.is_on {
        line.push(" · remote", if screen.remote.pages > 0 { theme.accent } else { theme.dim });
    }
    if let running @ 1.. = core.tasks.running().count() {
        line.push(&format!(" · {running} in /tasks"), theme.accent);
    }
    if screen.transcript.scroll.anchor.is_some() {
        line.push(" · ↓ more", theme.warning);
    }

    let mut figures = Styled::default();
    if !agent.history().is_empty() {
        figures = super::context::gauge(agent.fill(), theme);
    }
    if cost_usd > 0.0 {
        let gap = if figures.is_empty() { "" } else { " · " };
        figures.push(&format!("{gap}${cost_usd:.2}"), theme.dim);
    }
    let width = usize::from(screen.look.columns);
    let room = width.saturating_sub(line.width() + 2);
    let mut facts = Styled::new(&agent.setup.model.id, theme.dim);
    if figures.is_empty() {
        let help = format!(" · {} for keys", screen.keymap.label(Action::Help));
        if screen.composer.is_empty() && screen.hint.is_none() && facts.width() + help.len() <= room
        {
            line.push(&help, theme.dim);
        }
    } else {
        facts.push(" · ", theme.dim);
        facts.append(&figures);
    }
    // The figures change and the model does not, so it is the one to give way.
    let facts = match facts.width() > room && !figures.is_empty() {
        true if figures.width() > room => Styled::default(),
        true => figures,
        false => facts.truncated(room),
    };
    line.push(&" ".repeat(width.saturating_sub(line.width() + facts.width())), theme.dim);
    line.append(&facts);
    line.into()
}

pub fn mode(policy: &Policy, theme: &Theme) -> (&'static str, Style) {
    match policy.mode {
        Mode::Default => ("ask first", theme.dim),
        Mode::AcceptEdits => ("accept edits", theme.accent),
        Mode::Plan => ("plan", theme.accent),
        Mode::DontAsk => ("never ask", theme.accent),
        Mode::Sandboxed if policy.sandbox == Sandbox::On => ("sandboxed", theme.accent),
        Mode::Sandboxed => ("no sandbox: commands ask", theme.warning),
        Mode::BypassPermissions => ("bypass permissions", theme.error),
    }
}

pub fn rule(screen: &Screen, core: &Core) -> Row {
    let (border, width) = (screen.theme.border, usize::from(screen.look.columns));
    let mood = match core.agent.turn() {
        Some(_) => Mood::Working,
        None if screen.composer.is_empty() => Mood::Resting,
        None => Mood::Listening,
    };
    let buddy = screen.personal.buddy.as_ref().filter(|_| core.shared.settings.buddy);
    let Some(face) = buddy.and_then(|buddy| buddy.face(mood, &screen.theme)) else {
        return Styled::new(&"─".repeat(width), border).into();
    };
    let mut line = Styled::new(&"─".repeat(width.saturating_sub(face.width() + 3)), border);
    line.push(" ", border);
    line.append(&face);
    line.with(" ─", border).into()
}

/// An overlay hides the footer and any dialog, so the row above it speaks for them.
pub fn over_overlay(screen: &Screen) -> [Row; 1] {
    let waiting = screen.dialog.as_ref().map(|_| "wych needs an answer once this is closed");
    let text = screen.hint.as_ref().map(|(hint, _)| hint.as_str()).or(waiting);
    let text = text.or(super::vim::tui::view::list_hint(screen)).unwrap_or_default();
    [Styled::new(text, screen.theme.warning).truncated(screen.look.columns.into()).into()]
}
