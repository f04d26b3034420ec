//! Which key does what. Help is generated from this table.

use super::composer::Edit;
use crate::domain::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Submit,
    Interrupt,
    /// Interrupts, else clears the draft, else quits.
    Cancel,
    /// Deletes forward, or quits from an empty draft.
    DeleteOrQuit,
    Suspend,
    CycleMode,
    ToggleDetail,
    PageUp,
    PageDown,
    Follow,
    Edit(Edit),
}

pub struct Binding {
    pub action: Action,
    /// As [`Key`] displays them.
    pub keys: &'static [&'static str],
    /// Empty for keys that need no telling.
    pub help: &'static str,
}

const fn bind(action: Action, keys: &'static [&'static str], help: &'static str) -> Binding {
    Binding { action, keys, help }
}

const fn edit(edit: Edit, keys: &'static [&'static str], help: &'static str) -> Binding {
    bind(Action::Edit(edit), keys, help)
}

pub const BINDINGS: &[Binding] = &[
    bind(Action::Submit, &["Enter"], "Send; while the agent works, steer it"),
    edit(Edit::Newline, &["Ctrl+J", "Shift+Enter", "Alt+Enter"], "New line"),
    bind(Action::Interrupt, &["Esc"], "Interrupt"),
    bind(Action::Cancel, &["Ctrl+C"], "Interrupt, clear the draft, or (twice) quit"),
    bind(Action::DeleteOrQuit, &["Ctrl+D"], "Quit, from an empty draft"),
    bind(Action::Suspend, &["Ctrl+Z"], "Suspend"),
    bind(Action::CycleMode, &["Shift+Tab"], "Next permission mode"),
    bind(Action::ToggleDetail, &["Ctrl+T"], "Show or fold tool output and reasoning"),
    bind(Action::PageUp, &["PageUp"], "Scroll up"),
    bind(Action::PageDown, &["PageDown"], "Scroll down"),
    bind(Action::Follow, &["Ctrl+End"], "Scroll to the end"),
    edit(Edit::Undo, &["Ctrl+_", "Ctrl+7", "Ctrl+/"], "Undo"),
    edit(Edit::Redo, &["Alt+_"], "Redo"),
    edit(Edit::Left, &["Left", "Ctrl+B"], ""),
    edit(Edit::Right, &["Right", "Ctrl+F"], ""),
    edit(Edit::Up, &["Up", "Ctrl+P"], ""),
    edit(Edit::Down, &["Down", "Ctrl+N"], ""),
    edit(Edit::WordLeft, &["Alt+B", "Ctrl+Left", "Alt+Left"], ""),
    edit(Edit::WordRight, &["Alt+F", "Ctrl+Right", "Alt+Right"], ""),
    edit(Edit::LineStart, &["Home", "Ctrl+A"], ""),
    edit(Edit::LineEnd, &["End", "Ctrl+E"], ""),
    edit(Edit::Backspace, &["Backspace", "Shift+Backspace", "Ctrl+H"], ""),
    edit(Edit::Delete, &["Delete"], ""),
    edit(Edit::KillWordLeft, &["Alt+Backspace", "Ctrl+Backspace"], ""),
    edit(Edit::KillToSpace, &["Ctrl+W"], ""),
    edit(Edit::KillWordRight, &["Alt+D"], ""),
    edit(Edit::KillToLineStart, &["Ctrl+U"], ""),
    edit(Edit::KillToLineEnd, &["Ctrl+K"], ""),
    edit(Edit::Yank, &["Ctrl+Y"], ""),
];

pub fn action(key: Key) -> Option<Action> {
    let name = key.to_string();
    let binding = BINDINGS.iter().find(|binding| binding.keys.contains(&name.as_str()))?;
    Some(binding.action)
}
