//! The conversation as the user reads it: a list of entries and a place in it.

mod entry;
pub mod source;
mod tool;
pub mod view;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::domain::{Block, Message};

#[derive(Debug, Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    pub scroll: Scroll,
    /// Whether tool output and reasoning are shown in full.
    pub is_expanded: bool,
}

#[derive(Debug)]
enum Entry {
    Header,
    /// A prompt, an answer or reasoning.
    Words(BlockRef),
    Tool {
        call: BlockRef,
        result: Option<BlockRef>,
    },
    Note(Level, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// One block of a message that is shared with the history.
#[derive(Debug)]
struct BlockRef(Arc<Message>, usize);

impl BlockRef {
    fn block(&self) -> &Block {
        &self.0.content[self.1]
    }
}

/// The reducer does not know how tall entries are. It asks for a move with `nudge`, and the view
/// answers with the anchor where that lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scroll {
    /// The top row on screen. Without one, the view follows the end.
    pub anchor: Option<Anchor>,
    pub nudge: isize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Anchor {
    entry: usize,
    row: usize,
}

impl Transcript {
    pub fn new(history: &[Arc<Message>]) -> Self {
        let mut transcript = Self { entries: vec![Entry::Header], ..Self::default() };
        history.iter().for_each(|message| transcript.append(message));
        transcript
    }

    pub fn append(&mut self, message: &Arc<Message>) {
        for (index, block) in message.content.iter().enumerate() {
            let at = BlockRef(Arc::clone(message), index);
            match block {
                Block::Text { text } | Block::Thinking { text, .. } if !text.trim().is_empty() => {
                    self.entries.push(Entry::Words(at));
                }
                Block::ToolCall(_) => self.entries.push(Entry::Tool { call: at, result: None }),
                Block::ToolResult(result) => self.settle(&result.call_id, at),
                _ => {}
            }
        }
    }

    pub fn note(&mut self, level: Level, text: impl Into<String>) {
        self.entries.push(Entry::Note(level, text.into()));
    }

    fn settle(&mut self, call_id: &str, result: BlockRef) {
        let slot = self.entries.iter_mut().rev().find_map(|entry| match entry {
            Entry::Tool { call, result } => {
                matches!(call.block(), Block::ToolCall(call) if call.id == call_id)
                    .then_some(result)
            }
            _ => None,
        });
        if let Some(slot) = slot {
            *slot = Some(result);
        }
    }
}

/// `path` without the project's folder in front.
pub fn short_path<'a>(path: &'a str, project: &Path) -> &'a str {
    let inside = Path::new(path).strip_prefix(project).ok().and_then(Path::to_str);
    inside.filter(|inside| !inside.is_empty()).unwrap_or(path)
}
