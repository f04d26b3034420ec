//! Changes to the history other than appending. Each is a journal entry, applied here by the code
//! that also applies it when the session is loaded.

use std::mem;

use crate::agent::{Agent, Context, Event, Memory};
use crate::domain::{Entry, Mark};

/// What the user can do to the context.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets or clears [`Mark::Pinned`] or [`Mark::Dropped`], of which a block has at most one.
    Toggle {
        message: usize,
        block: usize,
        mark: Mark,
    },
    Summary(String),
    UndoCompaction,
}

impl Agent {
    pub fn edit(&mut self, edit: Edit, cx: &mut Context) -> Result<(), String> {
        self.require_idle()?;
        let has_summary = self.history.first().is_some_and(|first| first.summary().is_some());
        match edit {
            Edit::Toggle { message, block, mark } => {
                let marks = self.history.get(message).ok_or("That item is gone.")?.marks.clone();
                let other = if mark == Mark::Pinned { Mark::Dropped } else { Mark::Pinned };
                if marks.has(block, other) {
                    self.commit(Entry::Mark { message, block, mark: other, on: false }, cx);
                }
                self.commit(Entry::Mark { message, block, mark, on: !marks.has(block, mark) }, cx);
            }
            _ if !has_summary => return Err("This conversation has not been compacted.".into()),
            Edit::Summary(text) => self.commit(Entry::Summary { text }, cx),
            Edit::UndoCompaction if self.compactions.is_empty() => {
                return Err("Only the latest compaction can be undone.".into());
            }
            Edit::UndoCompaction => self.commit(Entry::UndoCompaction, cx),
        }
        Ok(())
    }

    pub(super) fn require_idle(&self) -> Result<(), String> {
        self.is_idle()
            .then_some(())
            .ok_or_else(|| "Wait for the turn to end, or interrupt it.".into())
    }

    pub(super) fn commit(&mut self, entry: Entry, cx: &mut Context) {
        if !matches!(entry, Entry::Mark { mark: Mark::Pinned, .. }) {
            self.cache.note_edit();
        }
        entry.clone().edit(&mut self.history, &mut self.compactions);
        self.compactions.drain(..self.compactions.len().saturating_sub(1));
        self.memory = Memory::of(&self.history, mem::take(&mut self.memory.dir));
        cx.emit(Event::Edited(entry));
    }
}
