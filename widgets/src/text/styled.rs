//! One line of printable text with its styles and links, before it is wrapped.

use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;

use super::measure::{ELLIPSIS, fitting, width};
use super::safe::{Controls, printable, visible};

/// Cells from one tab stop to the next.
pub const TAB_WIDTH: usize = 4;

/// What a run gives to the clipboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Copies {
    Text,
    /// A tab for each space: the first cell of an expanded tab.
    Tab,
    Nothing,
}

/// A stretch of text in one style. It starts where the run before it ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub end: usize,
    pub style: Style,
    pub link: Option<Arc<str>>,
    pub copies: Copies,
}

/// A line of styled text. Anything may be pushed: controls are dealt with, tabs are expanded and
/// newlines become spaces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Styled {
    pub(super) text: String,
    pub(super) runs: Vec<Run>,
    /// Where the last tab ended, so that the next is measured from there.
    tab_stop: usize,
}

impl Styled {
    pub fn new(text: &str, style: Style) -> Self {
        Self::default().with(text, style)
    }

    /// [`push`](Self::push), for chaining.
    #[must_use]
    pub fn with(mut self, text: &str, style: Style) -> Self {
        self.push(text, style);
        self
    }

    /// Appends `text` without its control characters.
    pub fn push(&mut self, text: &str, style: Style) {
        self.push_as(text, style, Controls::Strip);
    }

    pub fn push_as(&mut self, text: &str, style: Style, controls: Controls) {
        let safe = match controls {
            Controls::Strip => printable(text),
            Controls::Show => visible(text),
        };
        self.push_safe(&safe, style, None);
    }

    /// Appends `text` as a link to the URL `target`.
    pub fn push_link(&mut self, text: &str, style: Style, target: &str) {
        let target = printable(target).replace(['\n', '\t'], "");
        self.push_safe(&printable(text), style, Some(&target.into()));
    }

    pub fn append(&mut self, other: &Styled) {
        self.append_slice(other, 0..other.text.len());
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn width(&self) -> usize {
        width(&self.text)
    }

    /// Each stretch of text with its style and the target that it links to.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Style, Option<&str>)> {
        let runs = self.runs_in(0..self.text.len());
        runs.map(|(bytes, run)| (&self.text[bytes], run.style, run.link.as_deref()))
    }

    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.pieces().map(|(text, style, _)| (text, style))
    }

    /// Fits the line in `cells`, ending it with `…` if it was cut.
    #[must_use]
    pub fn truncated(self, cells: usize) -> Self {
        if fitting(&self.text, cells) == self.text.len() {
            return self;
        }
        let mut cut = Self::default();
        if let Some(room) = cells.checked_sub(1) {
            let end = fitting(&self.text, room);
            cut.append_slice(&self, 0..end);
            cut.push(ELLIPSIS, self.runs[self.run_at(end)].style);
        }
        cut
    }

    /// Makes each of `ranges`, which are in order, a link to its own text, unless it is one already.
    pub(crate) fn linked(self, ranges: &[Range<usize>]) -> Self {
        if ranges.is_empty() {
            return self;
        }
        let (mut line, mut done) = (Self::default(), 0);
        for range in ranges {
            line.append_slice(&self, done..range.start);
            let target = Arc::from(&self.text[range.clone()]);
            for (bytes, run) in self.runs_in(range.clone()) {
                let link = run.link.as_ref().or(Some(&target));
                line.push_run(&self.text[bytes], run.style, link, run.copies);
            }
            done = range.end;
        }
        line.append_slice(&self, done..self.text.len());
        line
    }

    pub(super) fn append_slice(&mut self, other: &Styled, bytes: Range<usize>) {
        self.text.reserve(bytes.len());
        for (bytes, run) in other.runs_in(bytes) {
            self.push_run(&other.text[bytes], run.style, run.link.as_ref(), run.copies);
        }
    }

    /// The runs that `bytes` touches, each with its share of `bytes`.
    pub(super) fn runs_in(
        &self,
        bytes: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, &Run)> {
        let mut start = bytes.start;
        self.runs[self.run_at(start)..].iter().map_while(move |run| {
            let share = start..run.end.min(bytes.end);
            start = run.end;
            (!share.is_empty()).then_some((share, run))
        })
    }

    fn run_at(&self, byte: usize) -> usize {
        self.runs.partition_point(|run| run.end <= byte)
    }

    fn push_safe(&mut self, mut text: &str, style: Style, link: Option<&Arc<str>>) {
        while let Some(at) = text.bytes().position(|b| b == b'\t' || b == b'\n') {
            self.push_run(&text[..at], style, link, Copies::Text);
            if text.as_bytes()[at] == b'\t' {
                let cells = TAB_WIDTH - width(&self.text[self.tab_stop..]) % TAB_WIDTH;
                self.push_run(" ", style, link, Copies::Tab);
                self.push_run(&" ".repeat(cells - 1), style, link, Copies::Nothing);
                self.tab_stop = self.text.len();
            } else {
                self.push_run(" ", style, link, Copies::Text);
            }
            text = &text[at + 1..];
        }
        self.push_run(text, style, link, Copies::Text);
    }

    fn push_run(&mut self, text: &str, style: Style, link: Option<&Arc<str>>, copies: Copies) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let end = self.text.len();
        match self.runs.last_mut() {
            Some(last)
                if (last.style, last.link.as_ref(), last.copies) == (style, link, copies) =>
            {
                last.end = end;
            }
            _ => self.runs.push(Run { end, style, link: link.cloned(), copies }),
        }
    }
}
