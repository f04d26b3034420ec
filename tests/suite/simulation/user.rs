//! A user who types at the worst moments.

use wych::app::{Front, Msg, Signal, State};
use wych::domain::Key;
use wych::ui::approval::Focus;

use super::Rng;
use crate::harness::key;

const KEYS: [&str; 14] = [
    "Enter",
    "Enter",
    "Enter",
    "1",
    "2",
    "3",
    "4",
    "Esc",
    "Ctrl+C",
    "Shift+Tab",
    "Down",
    "PageUp",
    "Ctrl+T",
    "Ctrl+U",
];

pub fn act(state: &State, rng: &mut Rng) -> Vec<Msg> {
    let is_idle = state.core.agent.is_idle();
    match rng.below(200) {
        0 => vec![Msg::Signal(*rng.pick(&[Signal::Interrupt, Signal::Terminate]))],
        1..4 => vec![Msg::Sessions(wych::domain::sessions::Done::NotSaving("disk full".into()))],
        4..12 => vec![Msg::Resize { columns: rng.below(100) as u16, rows: rng.below(30) as u16 }],
        12..20 => vec![Msg::Key(Key::char(*rng.pick(&['y', '日', ' '])))],
        20..32 => command(rng.pick::<&str>(&["/compact", "/context undo"]), ""),
        32..38 => command("/context", rng.pick::<&str>(&["Up D Esc", "S D Esc", "S P Esc"])),
        roll if is_idle || roll < 58 => vec![Msg::Paste("do it".into()), Msg::Key(key("Enter"))],
        _ if state.core.pending().next().is_none() && rng.chance(70) => Vec::new(),
        _ => vec![Msg::Key(key(rng.pick::<&str>(&KEYS)))],
    }
}

/// Runs a slash command, and then presses `keys`.
pub fn command(line: &str, keys: &str) -> Vec<Msg> {
    let keys = ["Enter"].into_iter().chain(keys.split_whitespace()).map(|it| Msg::Key(key(it)));
    [Msg::Key(key("Ctrl+U")), Msg::Paste(line.into())].into_iter().chain(keys).collect()
}

/// The key that gets a waiting approval out of the way, once there is nothing else to wait for.
pub fn comply(state: &State) -> Option<Msg> {
    let Front::Tui(screen) = &state.front else { return None };
    let dialog = screen.dialog.as_ref().filter(|dialog| dialog.deadline().is_none())?;
    let is_choosing = dialog.focus == Focus::Choices;
    Some(Msg::Key(key(if is_choosing && dialog.selected == 0 { "Enter" } else { "Esc" })))
}
