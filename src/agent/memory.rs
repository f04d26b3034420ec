//! What an agent knows besides its history. All of it can be recalled from that history.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::window::size;
use crate::domain::{Fact, FileChange, Fingerprint, Message, Role, Todo, TodoStatus};

#[derive(Debug, Default)]
pub struct Memory {
    /// Where commands start and relative paths begin.
    pub dir: PathBuf,
    pub todos: Vec<Todo>,
    /// One for each file, without its diff, the latest last.
    pub changed: Vec<FileChange>,
    /// The provider's count for the latest reply that still has a true one.
    pub(super) counted_tokens: Option<u64>,
    /// An estimate for the messages after that reply.
    pub(super) uncounted_tokens: u64,
    seen: BTreeMap<PathBuf, Fingerprint>,
    /// Whether the task list is newer than the user's last words.
    are_todos_current: bool,
}

impl Memory {
    /// In `dir`, wherever the history says that the shell has been.
    pub(super) fn of(history: &[Arc<Message>], dir: PathBuf) -> Self {
        let mut memory = Self::default();
        history.iter().for_each(|message| memory.recall(message));
        Self { dir, ..memory }
    }

    /// The content that the model last read or wrote at `path`.
    pub fn seen(&self, path: &Path) -> Option<&Fingerprint> {
        self.seen.get(path)
    }

    /// What the model says it is working on, unless the user has spoken since.
    pub fn task(&self) -> Option<&Todo> {
        let task = self.todos.iter().find(|todo| todo.status == TodoStatus::InProgress);
        task.filter(|_| self.are_todos_current)
    }

    pub(super) fn recall(&mut self, message: &Message) {
        self.are_todos_current &= message.role != Role::User || message.text().is_empty();
        self.learn(&message.marks.facts);
        message.results().for_each(|result| self.learn(&result.outcome.facts));
        match message.origin.as_ref().map(|origin| origin.usage.total()) {
            Some(tokens @ 1..) if !message.marks.outdated => {
                (self.counted_tokens, self.uncounted_tokens) = (Some(tokens), 0);
            }
            _ => self.uncounted_tokens += size::message(message),
        }
    }

    /// Learning the same facts again in order changes nothing.
    pub(super) fn learn(&mut self, facts: &[Fact]) {
        for fact in facts {
            match fact {
                Fact::Saw { path, fingerprint } => {
                    self.seen.insert(path.clone(), fingerprint.clone());
                }
                Fact::Moved(dir) => self.dir.clone_from(dir),
                Fact::Todos(todos) => (self.todos, self.are_todos_current) = (todos.clone(), true),
                Fact::Changed(change) => self.note_change(change),
                Fact::Output(_) | Fact::Delegated(_) | Fact::Entered(_) => {}
            }
        }
    }

    fn note_change(&mut self, change: &FileChange) {
        let earlier = self.changed.iter().position(|it| it.path == change.path);
        let was_created = earlier.is_some_and(|at| self.changed.remove(at).created);
        let (path, created) = (change.path.clone(), change.created || was_created);
        self.changed.push(FileChange { path, created, diff: String::new(), ..*change });
    }
}
