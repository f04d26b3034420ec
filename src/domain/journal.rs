//! A saved session: the entries of its journal, and what they add up to.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Message, SessionId};

/// The version of the session format that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    Meta(Meta),
    Message {
        message: Arc<Message>,
    },
    /// Drops the messages from `len` on.
    Truncate {
        len: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    pub format: u32,
    pub id: SessionId,
    /// Empty until the first prompt.
    pub title: String,
    /// `provider/model`.
    pub model: String,
    pub cwd: PathBuf,
    pub cost_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub meta: Meta,
    pub messages: Vec<Arc<Message>>,
}

impl Session {
    pub fn new(id: SessionId, cwd: PathBuf) -> Self {
        let (title, model) = Default::default();
        let meta = Meta { format: FORMAT, id, title, model, cwd, cost_usd: 0.0 };
        Self { meta, messages: Vec::new() }
    }

    pub fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Meta(meta) => self.meta = meta,
            Entry::Message { message } => self.messages.push(message),
            Entry::Truncate { len } => self.messages.truncate(len),
        }
    }
}
