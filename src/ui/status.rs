//! The lines above the input box: what the agent is doing, and the prompts that wait for it.

use std::time::Duration;

use wych_widgets::text::{Row, Styled};

use super::Screen;
use crate::agent::{Agent, Part, Phase, Turn};
use crate::domain::{Stamp, TodoStatus};

const SPINNER: [char; 8] = ['⠋', '⠙', '⠸', '⢰', '⣠', '⣄', '⡆', '⠇'];
const SPINNER_FRAME: Duration = Duration::from_millis(125);
const MAX_WAITING_ROWS: usize = 3;

/// When the status line next changes by itself.
pub fn next_change(agent: &Agent, screen: &Screen, now: Stamp) -> Option<Stamp> {
    let turn = agent.turn().filter(|_| screen.dialog.is_none() && screen.plain.is_none())?;
    let step = if screen.look.animations { SPINNER_FRAME } else { Duration::from_secs(1) };
    Some(turn.started + step * (frames(turn, now, step) + 1))
}

pub fn rows(agent: &Agent, screen: &Screen, now: Stamp) -> Vec<Row> {
    let theme = &screen.theme;
    let waiting = agent.inbox().iter().rev().take(MAX_WAITING_ROWS).rev();
    let mut lines: Vec<_> = waiting
        .map(|prompt| Styled::new("↳ ", theme.accent).with(first_line(&prompt.text), theme.dim))
        .collect();
    if let Some(turn) = agent.turn().filter(|_| screen.dialog.is_none()) {
        let frame = frames(turn, now, SPINNER_FRAME) as usize % SPINNER.len();
        let glyph = if screen.look.animations { SPINNER[frame] } else { '•' };
        let seconds = now.since(turn.started).as_secs();
        let line = Styled::new(&format!("{glyph} "), theme.accent)
            .with(&activity(agent, turn, now), theme.text)
            .with(&format!("  {seconds}s · Esc interrupts"), theme.dim);
        lines.push(line);
    }
    lines.into_iter().map(|line| line.truncated(screen.look.columns.into()).into()).collect()
}

fn frames(turn: &Turn, now: Stamp, step: Duration) -> u32 {
    (now.since(turn.started).as_millis() / step.as_millis()) as u32
}

fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default()
}

fn activity(agent: &Agent, turn: &Turn, now: Stamp) -> String {
    let task = agent.memory().todos.iter().find(|todo| todo.status == TodoStatus::InProgress);
    match (&turn.phase, task) {
        _ if turn.is_stopping() => "Stopping".into(),
        (Phase::Waiting(retry), _) => {
            format!("Retrying in {}s", retry.due.since(now).as_millis().div_ceil(1000))
        }
        _ if turn.is_compacting() => "Compacting the conversation".into(),
        (_, Some(task)) => task.content.clone(),
        (Phase::Requesting(request), None) => match request.parts.last() {
            Some(Part::Text(_) | Part::Calling(_)) => "Writing".into(),
            _ => "Thinking".into(),
        },
        _ => "Working".into(),
    }
}
