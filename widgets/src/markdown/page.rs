//! What a document is laid out on.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};
use ratatui::style::Style;

use super::OPTIONS;
use super::blocks::Renderer;
use super::checkpoint::Checkpoint;
use crate::text::{Controls, Row, Styled, Wrap, printable};
use crate::theme::Theme;

/// The rules around code stop here, which is enough to mark it and quieter than a full line.
const RULE_CELLS: usize = 40;
/// Source lines that are highlighted above those asked for, so that a comment or string which
/// starts there is known.
const LEAD_IN_LINES: usize = 100;

#[derive(Clone, Debug)]
pub struct Page {
    pub width: usize,
    pub theme: Theme,
    /// Starts the first row, and prose hangs from it. Code stays at the left edge, so that even
    /// the terminal's own selection copies it without a margin.
    pub mark: Styled,
}

impl Page {
    pub fn new(width: usize, theme: &Theme) -> Self {
        Self { width, theme: theme.clone(), mark: Styled::default() }
    }

    /// Highlighting is most of the cost, so only the code in the `highlighted` bytes gets it.
    pub fn render(&self, source: &str, highlighted: Range<usize>) -> Vec<Row> {
        self.render_from(0, source, highlighted)
    }

    /// The last rows of [`render`](Self::render), from the block in which `highlighted` starts.
    /// The first of them is set as a document's first.
    pub fn render_end(&self, source: &str, highlighted: Range<usize>) -> Vec<Row> {
        self.render_from(block_holding(source, highlighted.start), source, highlighted)
    }

    fn render_from(&self, block: usize, source: &str, highlighted: Range<usize>) -> Vec<Row> {
        let mut rows = Vec::new();
        Renderer::new(source, &Checkpoint { block, ..Checkpoint::default() }, &mut rows, self)
            .highlighting(with_lead_in(source, highlighted))
            .run();
        rows
    }

    /// `text` framed as a code block is.
    pub fn boxed(&self, label: &str, text: &str) -> Vec<Row> {
        let (wrap, text) = (Wrap::anywhere(self.width), printable(text));
        let mut rows = vec![self.opening(label, true, 0)];
        rows.extend(wrap.text(&text, self.theme.text, Controls::Strip));
        rows.push(self.closing(text.len()));
        rows
    }

    /// What goes before a row of prose.
    pub fn margin(&self, is_first: bool) -> Styled {
        match is_first {
            true => self.mark.clone(),
            false => Styled::new(&" ".repeat(self.mark.width()), Style::new()),
        }
    }

    pub(super) fn opening(&self, label: &str, is_first: bool, at: usize) -> Row {
        let start = if is_first { self.mark.clone() } else { Styled::default() };
        let mut line = start.with("┌─", self.theme.border);
        if !label.is_empty() {
            line.push(&format!(" {label} "), self.theme.dim);
        }
        self.rule(line, at)
    }

    pub(super) fn closing(&self, at: usize) -> Row {
        self.rule(Styled::new("└─", self.theme.border), at)
    }

    fn rule(&self, start: Styled, at: usize) -> Row {
        let rest = "─".repeat(RULE_CELLS.min(self.width).saturating_sub(start.width()));
        Row::frame(start.with(&rest, self.theme.border).truncated(self.width), at)
    }
}

/// The bytes from `lines` lines before `at` to twice as many after it: a screen that starts at
/// `at`, with one to spare on either side.
pub fn around(source: &str, at: usize, lines: usize) -> Range<usize> {
    let at = source.floor_char_boundary(at);
    let end = source[at..].match_indices('\n').nth(lines.saturating_mul(2));
    lines_before(source, at, lines)..end.map_or(source.len(), |(length, _)| at + length)
}

/// The start of the line that opens the top-level block around `at`, if the rest of the document
/// means the same without what is above it. Otherwise 0.
fn block_holding(source: &str, at: usize) -> usize {
    let events = Parser::new_ext(source, OPTIONS).into_offset_iter();
    if events.reference_definitions().iter().next().is_some() {
        return 0;
    }
    let (mut depth, mut start) = (0, 0);
    for (event, range) in events {
        match event {
            Event::Start(_) if depth == 0 && range.start > at => break,
            Event::Start(_) if depth == 0 => (depth, start) = (1, range.start),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    // The parser may start a block within the white space before it.
    let start = source.len() - source[start..].trim_start_matches([' ', '\t', '\r', '\n']).len();
    let before = source[..start].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') { before.len() } else { 0 }
}

pub(super) fn with_lead_in(source: &str, bytes: Range<usize>) -> Range<usize> {
    match bytes.is_empty() {
        true => 0..0,
        false => lines_before(source, bytes.start, LEAD_IN_LINES)..bytes.end,
    }
}

fn lines_before(source: &str, at: usize, lines: usize) -> usize {
    let before = &source[..source.floor_char_boundary(at)];
    before.rmatch_indices('\n').nth(lines).map_or(0, |(at, _)| at)
}
