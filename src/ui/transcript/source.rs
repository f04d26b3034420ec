//! The transcript as the text that it was drawn from: no gutters, no wrapping, nothing folded.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use wych_widgets::markdown;
use wych_widgets::text::printable;

use super::{Entry, Transcript};
use crate::agent::prompt::without_advice;
use crate::domain::{Block, Fact, FileChange, Outcome, Role, Todo, ToolCall};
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
            Self::Tool { .. } => {
                let (call, outcome) = self.work()?;
                let bodies = outcome.into_iter().flat_map(|outcome| bodies(call, outcome));
                let text = bodies.fold(headline(call), |text, body| text + &body.text());
                Some((Kind::Tool, text.into()))
            }
        }
    }
}

/// What stands below a finished call.
pub(super) enum Body<'a> {
    Diff(&'a FileChange),
    Todos(&'a [Todo]),
    /// A label, and the text for the user to copy.
    Presented(&'a str, &'a str),
    /// What the model was told, where there is nothing better to show.
    Output(&'a str),
}

impl<'a> Body<'a> {
    pub fn text(&self) -> Cow<'a, str> {
        match *self {
            Self::Diff(change) => Cow::from(&change.diff),
            Self::Todos(todos) => todos.iter().flat_map(|todo| [&todo.content, "\n"]).collect(),
            Self::Presented(_, text) | Self::Output(text) => text.into(),
        }
    }
}

pub(super) fn headline(call: &ToolCall) -> String {
    format!("{} {}\n", call.name, tools::subject(call))
}

pub(super) fn bodies<'a>(call: &'a ToolCall, outcome: &'a Outcome) -> Vec<Body<'a>> {
    if let Some((label, text)) = tools::presented(call).filter(|_| !outcome.is_error) {
        return vec![Body::Presented(label, text)];
    }
    let shown = outcome.facts.iter().filter_map(|fact| match fact {
        Fact::Changed(change) => Some(Body::Diff(change)),
        Fact::Todos(todos) => Some(Body::Todos(todos)),
        _ => None,
    });
    let shown: Vec<_> = shown.collect();
    let text = if outcome.is_error { without_advice(&outcome.text) } else { &outcome.text };
    if shown.is_empty() { vec![Body::Output(text)] } else { shown }
}
