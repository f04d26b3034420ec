//! The list of what the command or `@` path before the caret could become.

use super::{Composer, mentions};
use crate::domain::Stamp;

/// A longer line is no longer a command that is being looked for.
const MAX_COMMAND_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub text: String,
    pub help: String,
}

impl Completion {
    pub fn new(text: impl Into<String>, help: impl Into<String>) -> Self {
        Self { text: text.into(), help: help.into() }
    }
}

/// What is being completed. It ends at the caret.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// The whole draft.
    Command(String),
    /// The path so far of the mention that starts at this byte.
    File(usize, String),
}

#[derive(Debug, Default)]
pub struct Popup {
    pub target: Option<Target>,
    pub items: Vec<Completion>,
    /// Where an item goes in the draft.
    pub start: usize,
    /// What Enter takes. With none it sends the draft as it is, and Tab takes the first.
    pub selected: Option<usize>,
    /// The items are not yet those for the target.
    pub is_stale: bool,
    /// Tab was pressed while they were stale.
    pub is_owed: bool,
    pub is_dismissed: bool,
}

/// What is known of the executor's index of files.
#[derive(Debug, Default)]
pub struct Files {
    pub has_index: bool,
    pub is_indexing: bool,
    /// When it was last asked for.
    pub indexed: Stamp,
    /// The one search under way, so that fast typing piles up no others.
    pub asked: Option<String>,
}

impl Popup {
    pub fn is_open(&self) -> bool {
        !self.is_dismissed && (self.is_stale || !self.items.is_empty())
    }

    pub fn step(&mut self, is_up: bool) {
        let count = self.items.len().max(1);
        self.selected = Some(match (self.selected, is_up) {
            (None, false) => 0,
            (None | Some(0), true) => count - 1,
            (Some(at), true) => at - 1,
            (Some(at), false) => (at + 1) % count,
        });
    }

    /// The part of the target that items are matched against.
    pub fn typed(&self) -> &str {
        match &self.target {
            Some(Target::Command(line)) => &line[self.start..],
            Some(Target::File(_, path)) => path,
            None => "",
        }
    }
}

impl Composer {
    pub fn target(&self) -> Option<Target> {
        let (before, after) = self.text().split_at(self.buffer.caret());
        if after.starts_with(|c: char| !c.is_whitespace()) || self.shell_command().is_some() {
            return None;
        }
        if before.starts_with('/') && after.is_empty() && before.len() <= MAX_COMMAND_BYTES {
            let is_prose = before.contains(['\n', '@']);
            if !is_prose {
                return Some(Target::Command(before.into()));
            }
        }
        mentions::unfinished(before).map(|(start, path)| Target::File(start, path.into()))
    }

    /// Puts `text` in the target's place.
    pub fn complete(&mut self, text: &str) {
        self.replace(self.popup.start..self.buffer.caret(), text);
    }
}
