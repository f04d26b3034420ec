//! The transcript as the text that it was drawn from: no gutters, no wrapping, nothing folded.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use wych_widgets::markdown;
use wych_widgets::text::printable;

use super::{Entry, Transcript};
use crate::domain::{Block, Fact, Outcome, Role, ToolCall};
use crate::tools;

const BETWEEN_ENTRIES: &str = "\n\n";

/// The whole conversation as one printable text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub text: String,
    /// In order of their starts. A code block follows the answer that holds it.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: Kind,
    /// Bytes of [`Source::text`]. A code block's range leaves out its fences.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Prompt,
    Answer,
    Thinking,
    Tool,
    Note,
    Code,
}

impl Transcript {
    /// How many entries there are, and the text of those after the first `skipped`.
    pub fn sources_from(
        &self,
        skipped: usize,
    ) -> (usize, impl Iterator<Item = (Kind, Cow<'_, str>)>) {
        (self.entries.len(), self.entries.iter().skip(skipped).filter_map(Entry::source))
    }

    /// Costs time in proportion to the conversation, so make it once and keep it.
    pub fn source(&self) -> Source {
        let mut source = Source::default();
        for (kind, text) in self.entries.iter().filter_map(Entry::source) {
            if !source.text.is_empty() {
                source.text.push_str(BETWEEN_ENTRIES);
            }
            let (start, text) = (source.text.len(), printable(text.trim_end()));
            source.text.push_str(&text);
            source.spans.push(Span { kind, range: start..source.text.len() });
            if kind == Kind::Answer {
                source.spans.extend(markdown::code_blocks(&text).into_iter().map(|block| Span {
                    kind: Kind::Code,
                    range: start + block.body.start..start + block.body.end,
                }));
            }
        }
        source
    }
}

impl Entry {
    /// The text that the `source` of the entry's rows points into.
    pub(super) fn source(&self) -> Option<(Kind, Cow<'_, str>)> {
        match self {
            Self::Header => None,
            Self::Note(_, text) => Some((Kind::Note, text.into())),
            Self::Words(at) => match at.block() {
                Block::Text { text } if at.0.role == Role::User => {
                    Some((Kind::Prompt, text.into()))
                }
                Block::Text { text } => Some((Kind::Answer, text.into())),
                Block::Thinking { text, .. } => Some((Kind::Thinking, text.into())),
                _ => None,
            },
            Self::Tool { call, result } => {
                let Block::ToolCall(call) = call.block() else { return None };
                let outcome = result.as_ref().and_then(|result| match result.block() {
                    Block::ToolResult(result) => Some(&result.outcome),
                    _ => None,
                });
                Some((Kind::Tool, tool_source(call, outcome).into()))
            }
        }
    }
}

/// The call on its first lines, then its diffs if it has any, or else what the model was told.
fn tool_source(call: &ToolCall, outcome: Option<&Outcome>) -> String {
    let mut text = format!("{} {}\n", call.name, tools::subject(call));
    let start = text.len();
    for fact in outcome.iter().flat_map(|outcome| &outcome.facts) {
        if let Fact::Changed(change) = fact {
            text.push_str(&change.diff);
        }
    }
    if let Some(outcome) = outcome.filter(|_| text.len() == start) {
        text.push_str(&outcome.text);
    }
    text
}
