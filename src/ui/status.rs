//! The lines above the input box: what is going on, what waits to be sent, and completions.

use std::time::Duration;

use wych_widgets::text::{Row, Styled, width};

use super::Screen;
use super::approval::Focus;
use super::composer::Request;
use super::composer::outbox::Task;
use super::composer::view::{one_line, popup};
use super::keymap::Action;
use crate::agent::{Agent, Core, Part, Phase, Turn};
use crate::domain::Stamp;

const SPINNER: [char; 8] = ['⠋', '⠙', '⠸', '⢰', '⣠', '⣄', '⡆', '⠇'];
const SPINNER_FRAME: Duration = Duration::from_millis(125);
const MAX_WAITING_ROWS: usize = 6;
const MAX_POPUP_ROWS: usize = 8;
/// The keys that steer and queue go unnamed rather than cut what is going on to less than this.
const MIN_ACTIVITY_CELLS: usize = 16;

/// When the status line next changes by itself.
pub fn next_change(agent: &Agent, screen: &Screen, now: Stamp) -> Option<Stamp> {
    let turn = agent.turn().filter(|_| screen.dialog.is_none() && screen.plain.is_none())?;
    let step = if screen.look.animations { SPINNER_FRAME } else { Duration::from_secs(1) };
    Some(turn.started + step * (frames(turn, now, step) + 1))
}

pub fn rows(core: &Core, screen: &Screen) -> Vec<Row> {
    let (agent, now) = (&core.agent, core.now);
    let (columns, height) = (screen.look.columns.into(), usize::from(screen.look.rows));
    let mut lines = shell(screen, height / 4);
    lines.extend(waiting(agent, screen, (height / 4).clamp(2, MAX_WAITING_ROWS)));
    if screen.dialog.is_none() {
        lines.extend(super::agents::tree::rows(core, screen));
    }
    let racing = core.tree.tournament.as_ref().and_then(|tournament| tournament.activity());
    lines.extend(agent.turn().filter(|_| screen.dialog.is_none()).map(|turn| {
        let frame = frames(turn, now, SPINNER_FRAME) as usize % SPINNER.len();
        let glyph = if screen.look.animations { SPINNER[frame] } else { '•' };
        let seconds = now.since(turn.started).as_secs();
        let racing = racing.filter(|_| !turn.is_stopping());
        let head = Styled::new(&format!("{glyph} "), screen.theme.accent)
            .with(racing.unwrap_or(&activity(agent, turn, now)), screen.theme.text);
        with_keys(head, &format!("  {seconds}s · "), screen)
    }));
    if screen.composer.shell_command().is_some() {
        let note = "Runs in your shell; the model sees the output";
        lines.push(Styled::new(note, screen.theme.warning));
    }
    let mut rows: Vec<_> = lines.into_iter().map(|line| line.truncated(columns).into()).collect();
    // An approval's choices have the keys.
    if screen.dialog.as_ref().is_none_or(|dialog| dialog.focus != Focus::Choices) {
        let height = (height / 3).clamp(1, MAX_POPUP_ROWS);
        rows.extend(popup(&screen.composer.popup, columns, height, &screen.theme));
    }
    rows
}

/// Adds what the user can do about the work that `head` names. The way to stop it gives way last.
fn with_keys(head: Styled, joint: &str, screen: &Screen) -> Styled {
    let (key, columns) = (|action| screen.keymap.label(action), usize::from(screen.look.columns));
    let interrupt = format!("{} interrupts", key(Action::Interrupt));
    let (steer, queue) = (key(Action::Submit), key(Action::Draft(Request::Advance)));
    let all = format!("{joint}{steer} steers · {queue} queues · {interrupt}");
    let fits = head.width().min(MIN_ACTIVITY_CELLS) + width(&all) <= columns;
    let keys =
        if fits && !screen.composer.is_empty() { all } else { format!("{joint}{interrupt}") };
    head.truncated(columns.saturating_sub(width(&keys))).with(&keys, screen.theme.dim)
}

/// The user's own command, and the last of its output.
fn shell(screen: &Screen, height: usize) -> Vec<Styled> {
    let Some(Task::Shell { command, output, .. }) = &screen.composer.outbox.task else {
        return Vec::new();
    };
    let theme = &screen.theme;
    let head = Styled::new("$ ", theme.accent).with(&one_line(command), theme.text);
    let head = with_keys(head, "  ", screen);
    let tail = output.lines().rev().take(height);
    let tail = tail.map(|line| Styled::new("  ", theme.dim).with(line, theme.dim));
    let mut lines: Vec<_> = tail.chain([head]).collect();
    lines.reverse();
    lines
}

/// In at most `height` rows, of which the last says how to change them.
fn waiting(agent: &Agent, screen: &Screen, height: usize) -> Vec<Styled> {
    let (theme, waiting) = (&screen.theme, || screen.composer.waiting(agent));
    let rows = waiting().take(height - 1).map(|(text, when)| {
        Styled::new(&format!("↳ {when}: "), theme.accent).with(&one_line(text), theme.dim)
    });
    let mut rows: Vec<_> = rows.collect();
    let more = match waiting().count() - rows.len() {
        _ if rows.is_empty() => return rows,
        0 => String::new(),
        count => format!("{count} more · "),
    };
    let key = screen.keymap.label(Action::Draft(Request::ShowQueue));
    rows.push(Styled::new(&format!("  {more}{key} edits"), theme.dim));
    rows
}

fn frames(turn: &Turn, now: Stamp, step: Duration) -> u32 {
    (now.since(turn.started).as_millis() / step.as_millis()) as u32
}

pub(super) fn activity(agent: &Agent, turn: &Turn, now: Stamp) -> String {
    match (&turn.phase, agent.memory().task()) {
        _ if turn.is_stopping() => "Stopping".into(),
        (Phase::Waiting(retry), _) => {
            format!("Retrying in {}s", retry.due.since(now).as_millis().div_ceil(1000))
        }
        _ if turn.is_waiting_for_hooks() => "Running hooks".into(),
        _ if turn.is_compacting() => "Compacting the conversation".into(),
        (_, Some(task)) => task.content.clone(),
        (Phase::Requesting(request), None) => match request.parts.last() {
            Some(Part::Text(_) | Part::Calling(_)) => "Writing".into(),
            _ => "Thinking".into(),
        },
        _ => "Working".into(),
    }
}
