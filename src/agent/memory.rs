//! What an agent knows besides its history. All of it can be recalled from that history.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::domain::{Fact, Fingerprint, Message, Outcome, Todo};

#[derive(Debug, Default)]
pub struct Memory {
    /// Where commands start and relative paths begin.
    pub dir: PathBuf,
    pub todos: Vec<Todo>,
    /// Tokens in the window, as of the last reply.
    pub context_tokens: u64,
    seen: BTreeMap<PathBuf, Fingerprint>,
}

impl Memory {
    /// The content that the model last read or wrote at `path`.
    pub fn seen(&self, path: &Path) -> Option<&Fingerprint> {
        self.seen.get(path)
    }

    pub(super) fn recall(&mut self, message: &Message) {
        message.results().for_each(|result| self.learn(&result.outcome));
        if let Some(origin) = message.origin.as_ref().filter(|origin| origin.usage.total() > 0) {
            self.context_tokens = origin.usage.total();
        }
    }

    /// Learning the same outcomes again in order changes nothing.
    pub(super) fn learn(&mut self, outcome: &Outcome) {
        for fact in &outcome.facts {
            match fact {
                Fact::Saw { path, fingerprint } => {
                    self.seen.insert(path.clone(), fingerprint.clone());
                }
                Fact::Moved(dir) => self.dir.clone_from(dir),
                Fact::Todos(todos) => self.todos.clone_from(todos),
                Fact::Changed(_) | Fact::Output(_) => {}
            }
        }
    }
}
