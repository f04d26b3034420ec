//! Lets go of old tool output, so that a long session's memory levels off.

use super::{BlockRef, Entry, Level, Transcript};
use crate::agent::window::size;
use crate::domain::{Block, Fact, Outcome};
use crate::tools;

/// Of the latest tool calls and results, which stay open to scrolling and search.
const MAX_TOOL_BYTES: usize = 8 << 20;
const MAX_SUBJECT_CHARS: usize = 100;

impl Transcript {
    /// Puts one line in place of each tool call beyond the limit. Every entry keeps its index.
    pub fn shed(&mut self) {
        let mut bytes = 0;
        for entry in self.entries.iter_mut().rev() {
            let Entry::Tool { call: asked, result } = entry else { continue };
            let (Block::ToolCall(call), Some(Block::ToolResult(result))) =
                (asked.block(), result.as_ref().map(BlockRef::block))
            else {
                continue;
            };
            bytes += size::bytes(size::block(asked.block())) + weight(&result.outcome);
            if bytes > MAX_TOOL_BYTES {
                let subject = tools::subject(call);
                let subject = subject.chars().take_while(|c| *c != '\n').take(MAX_SUBJECT_CHARS);
                let line =
                    format!("{} {} (in the session's file)", call.name, String::from_iter(subject));
                *entry = Entry::Note(Level::Info, line);
            }
        }
    }
}

fn weight(outcome: &Outcome) -> usize {
    let images = outcome.images.iter().map(|image| image.data.len());
    let diffs = outcome.facts.iter().map(|fact| match fact {
        Fact::Changed(change) => change.diff.len(),
        _ => 0,
    });
    outcome.text.len() + images.chain(diffs).sum::<usize>()
}
