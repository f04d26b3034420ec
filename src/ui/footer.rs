//! The last line: the permission mode or a hint on the left; model, context and cost on the right.

use wych_widgets::text::{Row, Styled};

use super::Screen;
use crate::agent::Agent;
use crate::policy::Mode;

pub fn row(screen: &Screen, agent: &Agent, mode: Mode, cost_usd: f64) -> Row {
    let theme = &screen.theme;
    let (label, style) = match (&screen.hint, mode) {
        (Some((hint, _)), _) => (hint.as_str(), theme.warning),
        (None, Mode::Default) => ("ask first", theme.dim),
        (None, Mode::AcceptEdits) => ("accept edits", theme.accent),
        (None, Mode::Plan) => ("plan", theme.accent),
        (None, Mode::BypassPermissions) => ("bypass permissions", theme.error),
    };
    let mut line = Styled::new(label, style);
    if screen.transcript.scroll.anchor.is_some() {
        line.push(" · ↓ more", theme.warning);
    }

    let mut facts = Styled::new(&agent.setup.model.id, theme.dim);
    if !agent.history().is_empty() {
        facts.push(" · ", theme.dim);
        facts.append(&super::context::gauge(agent.fill(), theme));
    }
    if cost_usd > 0.0 {
        facts.push(&format!(" · ${cost_usd:.2}"), theme.dim);
    }
    let width = usize::from(screen.look.columns);
    let room = width.saturating_sub(line.width() + 2);
    let facts = facts.truncated(room);
    line.push(&" ".repeat(width.saturating_sub(line.width() + facts.width())), theme.dim);
    line.append(&facts);
    line.into()
}
