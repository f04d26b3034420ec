//! A saved session: the entries of its journal, and what they add up to.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Block, Goal, Mark, Message, SessionId, Stamp};

/// The version of the session format that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    Meta(Meta),
    System(System),
    Message {
        message: Arc<Message>,
    },
    /// Drops the messages from `len` on.
    Truncate {
        len: usize,
    },
    /// Replaces all but the last `messages_after - 1` messages with `summary`.
    Compaction {
        record: Compaction,
        summary: Arc<Message>,
    },
    /// Puts the messages that the last compaction replaced back in place of its summary.
    UndoCompaction,
    /// Forgets the compactions from `keep` on, and leaves the messages as they are.
    DropCompactions {
        keep: usize,
    },
    /// Sets or clears a mark on one block of one message.
    Mark {
        message: usize,
        block: usize,
        mark: Mark,
        on: bool,
    },
    /// The user's own text for the summary.
    Summary {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub at: Stamp,
    pub trigger: Trigger,
    pub summary_uuid: String,
    pub messages_before: usize,
    /// With the summary.
    pub messages_after: usize,
    pub tokens_before: u64,
    pub tokens_after: u64,
    /// False if no model wrote a summary, and only what wych carries over itself is left.
    pub summarised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Threshold,
    /// The provider refused a request as too long.
    Overflow,
    Manual,
}

/// A compaction that has been applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compacted {
    pub record: Compaction,
    /// Starts with the summary of the compaction before, if there was one.
    pub replaced: Vec<Arc<Message>>,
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
    /// When this was written.
    #[serde(default)]
    pub updated: Stamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Box<Goal>>,
}

/// The system prompt, kept so that a resumed conversation starts with the same bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct System {
    pub text: Arc<str>,
    /// The paths of the instruction files in it.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub meta: Meta,
    #[serde(default)]
    pub system: Option<System>,
    /// From the latest summary on.
    pub messages: Vec<Arc<Message>>,
    /// Oldest first.
    #[serde(default)]
    pub compactions: Vec<Compacted>,
}

impl Session {
    pub fn new(id: SessionId, cwd: PathBuf) -> Self {
        let (title, model, updated) = Default::default();
        let meta =
            Meta { format: FORMAT, id, title, model, cwd, cost_usd: 0.0, updated, goal: None };
        Self { meta, system: None, messages: Vec::new(), compactions: Vec::new() }
    }

    pub fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Meta(meta) => self.meta = meta,
            Entry::System(system) => self.system = Some(system),
            entry => entry.edit(&mut self.messages, &mut self.compactions),
        }
    }

    /// Every message in the order said, with the compacted ones in place of their summaries.
    pub fn unabridged(&self) -> impl Iterator<Item = &Arc<Message>> {
        let stretches = self.stretches().enumerate();
        stretches.flat_map(|(at, stretch)| stretch.iter().skip(usize::from(at > 0)))
    }

    /// Entries that add up to this session, whatever came before them. None if it is empty.
    pub fn entries(&self) -> Vec<Entry> {
        if self.messages.is_empty() {
            return Vec::new();
        }
        let meta = Entry::Meta(self.meta.clone());
        let mut entries = vec![meta.clone(), Entry::Truncate { len: 0 }];
        entries.push(Entry::DropCompactions { keep: 0 });
        entries.extend(self.system.clone().map(Entry::System));
        let say = |message: &Arc<Message>| Entry::Message { message: Arc::clone(message) };
        let (mut unsaid, mut len) = (self.unabridged(), 0);
        for (compacted, next) in self.compactions.iter().zip(self.stretches().skip(1)) {
            let Some(summary) = next.first().cloned() else { continue };
            let head = compacted.replaced.len();
            let wanted = (head + compacted.record.messages_after).saturating_sub(len + 1);
            let said: Vec<_> = unsaid.by_ref().take(wanted).map(say).collect();
            len = (len + said.len() + 1).saturating_sub(head);
            entries.extend(said);
            let record = Compaction { messages_after: len, ..compacted.record.clone() };
            entries.push(Entry::Compaction { record, summary });
        }
        entries.extend(unsaid.map(say).chain([meta]));
        entries
    }

    /// What each compaction replaced, then the messages. All but the first start with a summary.
    fn stretches(&self) -> impl Iterator<Item = &Vec<Arc<Message>>> {
        self.compactions.iter().map(|compacted| &compacted.replaced).chain([&self.messages])
    }
}

impl Entry {
    /// Changes a history, alike in a running agent and in a session being loaded. What does not fit
    /// the history, as after a damaged line of the journal, is left undone.
    pub fn edit(self, messages: &mut Vec<Arc<Message>>, compactions: &mut Vec<Compacted>) {
        match self {
            Self::Meta(_) | Self::System(_) => {}
            Self::Message { message } => messages.push(message),
            Self::Truncate { len } => messages.truncate(len),
            Self::DropCompactions { keep } => compactions.truncate(keep),
            Self::Compaction { record, summary } => {
                // Counted from the end, so that a lost line cannot take a kept message with it.
                let head = messages.len().saturating_sub(record.messages_after.saturating_sub(1));
                let replaced = messages.splice(..head, [summary]).collect();
                compactions.push(Compacted { record, replaced });
                outdate(messages);
            }
            Self::UndoCompaction => {
                let has_summary = messages.first().is_some_and(|first| first.summary().is_some());
                if let Some(Compacted { replaced, .. }) = compactions.pop_if(|_| has_summary) {
                    messages.splice(..1, replaced);
                    outdate(messages);
                }
            }
            Self::Mark { message, block, mark, on } => {
                let Some(message) = messages.get_mut(message) else { return };
                Arc::make_mut(message).marks.set(block, mark, on);
                if mark != Mark::Pinned {
                    outdate(messages);
                }
            }
            Self::Summary { text } => {
                let Some(first) = messages.first_mut() else { return };
                let Some(at) = first.marks.find(Mark::Summary) else { return };
                if let Some(block) = Arc::make_mut(first).content.get_mut(at) {
                    *block = Block::notice(text);
                    outdate(messages);
                }
            }
        }
    }
}

/// Marks every reply, as providers refuse a history in which only some reasoning is missing.
fn outdate(messages: &mut [Arc<Message>]) {
    for reply in messages.iter_mut().filter(|it| it.origin.is_some() && !it.marks.outdated) {
        Arc::make_mut(reply).marks.outdated = true;
    }
}
