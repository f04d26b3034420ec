//! Which key does what. Help is generated from this table.

mod remap;

use super::composer::{Edit, Request};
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
    /// A key that types a character does this only in an empty draft.
    Help,
    CycleMode,
    Resume,
    ToggleDetail,
    PageUp,
    PageDown,
    Follow,
    Top,
    /// Searches, unless the caret has somewhere to go on its right.
    Find,
    Copy,
    Scrollback,
    Dictate,
    Edit(Edit),
    Draft(Request),
}

pub struct Binding {
    /// In `keybindings.json`, so it never changes.
    pub name: &'static str,
    pub action: Action,
    /// As [`Key`] displays them.
    pub keys: Keys,
    /// Empty for keys that need no telling.
    pub help: &'static str,
}

type Keys = &'static [&'static str];

const fn bind(name: &'static str, action: Action, keys: Keys, help: &'static str) -> Binding {
    Binding { name, action, keys, help }
}

const fn edit(name: &'static str, edit: Edit, keys: Keys, help: &'static str) -> Binding {
    bind(name, Action::Edit(edit), keys, help)
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    bind("submit", Action::Submit, &["Enter"], "Send; while the agent works, steer it"),
    edit("newline", Edit::Newline, &["Ctrl+J", "Shift+Enter", "Alt+Enter"], "New line"),
    bind("complete_or_queue", Action::Draft(Request::Advance), &["Tab"], "Complete; while the agent works, queue"),
    bind("show_queue", Action::Draft(Request::ShowQueue), &["Alt+Up", "Ctrl+Q"], "Edit or drop what waits to be sent"),
    bind("search_history", Action::Draft(Request::SearchHistory), &["Ctrl+R", "Ctrl+Up"], "Search earlier prompts"),
    bind("open_editor", Action::Draft(Request::OpenEditor), &["Ctrl+G"], "Edit the draft in $VISUAL or $EDITOR"),
    bind("paste", Action::Draft(Request::Paste), &["Ctrl+V"], "Paste an image, or text"),
    bind("expand_paste", Action::Draft(Request::Expand), &["Ctrl+X"], "Expand a folded paste"),
    bind("dictate", Action::Dictate, &["Alt+V", "Ctrl+Space"], "Start or stop dictating, after /voice"),
    bind("interrupt", Action::Interrupt, &["Esc"], "Interrupt"),
    bind("cancel", Action::Cancel, &["Ctrl+C"], "Interrupt, clear the draft, or (twice) quit"),
    bind("delete_or_quit", Action::DeleteOrQuit, &["Ctrl+D"], "Quit, from an empty draft"),
    bind("suspend", Action::Suspend, &["Ctrl+Z"], "Suspend"),
    bind("cycle_mode", Action::CycleMode, &["Shift+Tab"], "Next permission mode"),
    bind("resume", Action::Resume, &["Ctrl+S"], "Continue the last session, or list them"),
    bind("toggle_detail", Action::ToggleDetail, &["Ctrl+T"], "Show or fold tool output and reasoning"),
    bind("page_up", Action::PageUp, &["PageUp"], "Scroll up"),
    bind("page_down", Action::PageDown, &["PageDown"], "Scroll down"),
    bind("find", Action::Find, &["Ctrl+F"], "Search the conversation; inside the draft, move right"),
    bind("copy", Action::Copy, &["Ctrl+O"], "Copy a code block or a message"),
    bind("scrollback", Action::Scrollback, &["Alt+S"], "Print the conversation into the terminal's scrollback"),
    bind("top", Action::Top, &["Ctrl+Home"], "Scroll to the start"),
    bind("follow", Action::Follow, &["Ctrl+End"], "Scroll to the end"),
    bind("help", Action::Help, &["?"], "List the keys, from an empty draft"),
    edit("undo", Edit::Undo, &["Ctrl+_", "Ctrl+7", "Ctrl+/", "Ctrl+-"], "Undo"),
    edit("redo", Edit::Redo, &["Alt+_"], "Redo"),
    edit("left", Edit::Left, &["Left", "Ctrl+B"], ""),
    edit("right", Edit::Right, &["Right"], ""),
    edit("up", Edit::Up, &["Up", "Ctrl+P"], ""),
    edit("down", Edit::Down, &["Down", "Ctrl+N"], ""),
    edit("word_left", Edit::WordLeft, &["Alt+B", "Ctrl+Left", "Alt+Left"], ""),
    edit("word_right", Edit::WordRight, &["Alt+F", "Ctrl+Right", "Alt+Right"], ""),
    edit("line_start", Edit::LineStart, &["Home", "Ctrl+A"], ""),
    edit("line_end", Edit::LineEnd, &["End", "Ctrl+E"], ""),
    edit("backspace", Edit::Backspace, &["Backspace", "Shift+Backspace", "Ctrl+H"], ""),
    edit("delete", Edit::Delete, &["Delete"], ""),
    edit("kill_word_left", Edit::KillWordLeft, &["Alt+Backspace", "Ctrl+Backspace"], ""),
    edit("kill_to_space", Edit::KillToSpace, &["Ctrl+W"], ""),
    edit("kill_word_right", Edit::KillWordRight, &["Alt+D"], ""),
    edit("kill_to_line_start", Edit::KillToLineStart, &["Ctrl+U"], ""),
    edit("kill_to_line_end", Edit::KillToLineEnd, &["Ctrl+K"], ""),
    edit("yank", Edit::Yank, &["Ctrl+Y"], ""),
];

/// The table, as the user has changed it.
#[derive(Clone, Debug, Default)]
pub struct Keymap {
    /// These come before the table's. A key without an action does nothing.
    own: Vec<(String, Option<Action>)>,
    /// Whether Esc is kept for changing Vim's mode.
    pub is_modal: bool,
}

impl Keymap {
    pub fn action(&self, key: Key) -> Option<Action> {
        self.named(&key.to_string())
    }

    /// The keys that do `action`, the one to mention first.
    pub fn keys(&self, action: Action) -> Vec<&str> {
        if self.is_modal && action == Action::Interrupt {
            return self.keys(Action::Cancel);
        }
        let own = self.own.iter().filter(|(_, it)| *it == Some(action)).map(|(key, _)| &**key);
        let usual = BINDINGS.iter().filter(|it| it.action == action).flat_map(|it| it.keys);
        let is_free = |key: &&str| self.own.iter().all(|(taken, _)| taken != key);
        own.chain(usual.copied().filter(is_free)).collect()
    }

    /// The key to name in a hint.
    pub fn label(&self, action: Action) -> &str {
        self.keys(action).first().copied().unwrap_or("(no key)")
    }

    fn named(&self, key: &str) -> Option<Action> {
        match self.own.iter().find(|(own, _)| own == key) {
            Some((_, action)) => *action,
            None => BINDINGS.iter().find(|it| it.keys.contains(&key)).map(|it| it.action),
        }
    }
}
