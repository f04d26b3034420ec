//! Earlier prompts, and the drafts that are set aside while the user walks through them.

use std::mem;

use super::{Buffer, Composer};
use crate::domain::Stamp;
use crate::domain::composer::Draft;

/// A shorter draft matches too much to suggest anything.
const MIN_SUGGESTING_BYTES: usize = 3;
/// Ghost text has to be read before it is taken.
const MAX_SUGGESTED_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct History {
    /// From this run, oldest first.
    own: Vec<Draft>,
    /// From the file, newest first. `None` until it has been read.
    stored: Option<Vec<Draft>>,
    pub is_reading: bool,
    /// Steps back that wait for the file.
    pub owed: usize,
    /// What Down goes back through, as the user left it. The first is their own draft.
    newer: Vec<Buffer>,
    older: Vec<Buffer>,
}

/// How far what is unsent has been kept safe from a crash.
#[derive(Debug, Default)]
pub struct Saving {
    pub saved: Vec<String>,
    pub due: Option<Stamp>,
    /// Drafts from earlier runs have been looked for.
    pub has_recovered: bool,
    /// The user has been told of a failure.
    pub has_failed: bool,
}

impl History {
    /// Newest first.
    pub fn entries(&self) -> impl Iterator<Item = &Draft> {
        self.own.iter().rev().chain(self.stored.iter().flatten())
    }

    pub fn is_read(&self) -> bool {
        self.stored.is_some()
    }

    pub fn add(&mut self, draft: Draft) {
        for entries in [&mut self.own].into_iter().chain(&mut self.stored) {
            entries.retain(|entry| entry.text != draft.text);
        }
        self.own.push(draft);
    }

    pub fn load(&mut self, mut stored: Vec<Draft>) {
        stored.retain(|entry| self.own.iter().all(|own| own.text != entry.text));
        (self.stored, self.is_reading) = (Some(stored), false);
    }

    /// Whether an earlier prompt is in the place of the user's own draft.
    pub fn is_browsing(&self) -> bool {
        !self.newer.is_empty()
    }

    /// The user's own draft, while it is out of sight.
    pub fn set_aside(&self) -> Option<&str> {
        self.newer.first().map(Buffer::text)
    }

    /// The earlier prompts that the user has changed and then walked away from.
    pub fn changed(&self) -> impl Iterator<Item = &str> {
        let visited = self.newer.iter().skip(1).chain(&self.older).map(Buffer::text);
        visited.filter(|text| !text.is_empty() && self.entries().all(|it| it.text != *text))
    }

    /// The rest of the latest one-line prompt that starts with `typed`.
    pub fn continuation(&self, typed: &str) -> Option<&str> {
        let is_short = |entry: &&Draft| entry.text.len() <= MAX_SUGGESTED_BYTES;
        let entries = self.entries().filter(is_short).filter(|entry| entry.pastes.is_empty());
        let mut rests = entries.filter_map(|entry| entry.text.strip_prefix(typed));
        rests.find(|rest| !rest.contains('\n')).filter(|_| typed.len() >= MIN_SUGGESTING_BYTES)
    }

    /// Ends the walk, and returns the draft that it set aside.
    pub(super) fn leave(&mut self) -> Buffer {
        self.older.clear();
        mem::take(&mut self.newer).into_iter().next().unwrap_or_default()
    }
}

impl Composer {
    /// Steps back through the history.
    pub fn show_older(&mut self) {
        let history = &mut self.history;
        if let Some(buffer) = history.older.pop() {
            history.newer.push(mem::replace(&mut self.buffer, buffer));
            return;
        }
        let entry = history.entries().nth(history.newer.len()).cloned();
        match entry {
            Some(entry) => self.show(entry),
            None => history.owed += usize::from(!history.is_read()),
        }
    }

    pub fn show_newer(&mut self) {
        if let Some(buffer) = self.history.newer.pop() {
            self.history.older.push(mem::replace(&mut self.buffer, buffer));
        }
    }

    /// Puts `entry` in the box, and sets aside what was there.
    pub fn show(&mut self, entry: Draft) {
        let mut buffer = Buffer::default();
        buffer.replace(0..0, &self.pastes.unpack(entry));
        buffer.seal();
        self.history.newer.push(mem::replace(&mut self.buffer, buffer));
    }
}
