//! Places in a document from which rendering can resume, because nothing appended to the document
//! changes the rows above them.

use std::borrow::Cow;

use crate::highlight::Highlighter;

#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoint {
    /// The start of a line that opens a top-level block or list item.
    pub block: usize,
    /// How many rows are final.
    pub rows: usize,
    pub within: Within,
    pub fence: Option<OpenFence>,
}

/// What the block at a checkpoint carries on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Within {
    #[default]
    Document,
    /// A list, with the next item's number if it is ordered.
    List(Option<u64>),
    Paragraph,
}

/// A fence somewhere in the checkpoint's block, whose lines from `body` to `next_line` are done.
#[derive(Clone, Debug)]
pub(super) struct OpenFence {
    pub body: usize,
    pub next_line: usize,
    pub highlighter: Highlighter,
}

impl Checkpoint {
    /// Where the source that has no final rows starts.
    pub fn position(&self) -> usize {
        self.fence.as_ref().map_or(self.block, |fence| fence.next_line)
    }

    /// What is left to parse. A fence keeps all that leads up to it, so that the parser is inside
    /// the same lists and quotes, and loses the lines that are done.
    pub fn remainder<'a>(&self, source: &'a str) -> Cow<'a, str> {
        match &self.fence {
            None => source[self.block..].into(),
            Some(fence) => {
                [&source[self.block..fence.body], &source[fence.next_line..]].concat().into()
            }
        }
    }

    /// Turns an offset in the remainder into one in the source.
    pub fn locate(&self, offset: usize) -> usize {
        let at = self.block + offset;
        match &self.fence {
            Some(fence) if at >= fence.body => at + (fence.next_line - fence.body),
            _ => at,
        }
    }
}
