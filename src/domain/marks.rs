//! What compaction and the user have decided about a message. Its content stays as it was written,
//! so every decision can be taken back. Stored in session files.

use serde::{Deserialize, Serialize};

use super::{Fact, Stamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Each with the index of the block that it is on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<(usize, Mark)>,
    /// The history has been changed since this reply, which voids its reasoning's signature and
    /// its count of tokens.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outdated: bool,
    /// What wych learnt from the message's attachments, or from the messages that a summary replaces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
    /// When a prompt was sent, which ties it to its checkpoints. Each is later than the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// Outlives every compaction, word for word.
    Pinned,
    /// Left out of requests.
    Dropped,
    /// Only this many bytes are sent, from the start and the end.
    Trimmed(usize),
    /// The text that stands for the compacted messages.
    Summary,
    /// The user's own words, from a compacted message.
    Quoted,
    /// A call that the model made through the tool that stands for the occasional ones.
    Relayed,
}

impl Marks {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && !self.outdated && self.facts.is_empty() && self.sent.is_none()
    }

    pub fn on(&self, block: usize) -> impl Iterator<Item = Mark> {
        self.blocks.iter().filter(move |(index, _)| *index == block).map(|(_, mark)| *mark)
    }

    pub fn has(&self, block: usize, mark: Mark) -> bool {
        self.blocks.contains(&(block, mark))
    }

    /// The first block that has `mark`.
    pub fn find(&self, mark: Mark) -> Option<usize> {
        self.blocks.iter().find(|(_, it)| *it == mark).map(|(block, _)| *block)
    }

    pub fn set(&mut self, block: usize, mark: Mark, on: bool) {
        self.blocks.retain(|it| *it != (block, mark));
        self.blocks.extend(on.then_some((block, mark)));
    }
}
