//! One screen row: what every widget lays text out into, how it is painted and how it is copied.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::measure::{fitting, grapheme_width, graphemes, width};
use super::spot::Spot;
use super::styled::{Copies, Styled};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub(super) line: Styled,
    /// Bytes at the start of `line` that are decoration.
    pub(super) gutter: usize,
    /// On a row that continues the one above, the number of spaces that the break replaced.
    pub(super) wrapped: Option<usize>,
    /// A rule around other rows, which a copy leaves out.
    pub(super) is_frame: bool,
    pub(super) spot: Spot,
    /// The bytes of the source that hold the line which this row shows all or part of.
    pub source: Range<usize>,
    /// The style of the cells after the text.
    pub fill: Style,
}

/// A hyperlink on a row. Its target holds no control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link<'a> {
    pub cells: Range<usize>,
    pub target: &'a str,
}

impl From<Styled> for Row {
    fn from(line: Styled) -> Self {
        Self { line, ..Self::default() }
    }
}

impl Row {
    /// A row of decoration alone, standing at `at` in the source.
    pub(crate) fn gap(line: Styled, at: usize) -> Self {
        Self { gutter: line.text().len(), source: at..at, ..line.into() }
    }

    /// Like a gap, but it adds no line to a copy.
    pub fn frame(line: Styled, at: usize) -> Self {
        Self { is_frame: true, ..Self::gap(line, at) }
    }

    /// With `margin` in front of its gutter.
    #[must_use]
    pub fn indented(self, margin: &Styled) -> Self {
        let mut line = margin.clone();
        line.append(&self.line);
        Self { line, gutter: self.gutter + margin.text().len(), ..self }
    }

    /// The text without the gutter.
    pub fn body(&self) -> &str {
        &self.text()[self.gutter..]
    }

    /// Everything on the row, gutter included.
    pub fn text(&self) -> &str {
        self.line.text()
    }

    pub fn styled(&self) -> &Styled {
        &self.line
    }

    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.line.spans()
    }

    pub fn width(&self) -> usize {
        self.line.width()
    }

    /// The cells of decoration before the text, such as line numbers or a hanging indent.
    pub fn gutter_width(&self) -> usize {
        width(&self.text()[..self.gutter])
    }

    /// Whether only wrapping separates this row from the one above.
    pub fn continues(&self) -> bool {
        self.wrapped.is_some()
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let text = self.text();
        self.line.runs_in(0..text.len()).filter_map(|(bytes, run)| {
            Some(Link {
                target: run.link.as_deref()?,
                cells: width(&text[..bytes.start])..width(&text[..bytes.end]),
            })
        })
    }

    /// Paints the row on the first line of `area`, clipped to it and to the buffer.
    pub fn paint(&self, area: Rect, buffer: &mut Buffer) {
        let area = area.intersection(buffer.area);
        if area.is_empty() {
            return;
        }
        let first = buffer.index_of(area.x, area.y);
        let cells = &mut buffer.content[first..first + usize::from(area.width)];
        let (mut column, mut run) = (0, 0);
        for (at, grapheme) in graphemes(self.text()) {
            while self.line.runs[run].end <= at {
                run += 1;
            }
            let end = column + grapheme_width(grapheme);
            let Some(covered) = cells.get_mut(column..end) else {
                break;
            };
            if let [cell, hidden @ ..] = covered {
                cell.set_symbol(grapheme).set_style(self.line.runs[run].style);
                hidden.iter_mut().for_each(|cell| cell.reset());
            }
            column = end;
        }
        if self.fill != Style::new() {
            for cell in &mut cells[column..] {
                cell.set_style(self.fill);
            }
        }
    }

    /// Makes the gutter after `margin` part of the text, for a prefix that is worth copying.
    pub(crate) fn copy_gutter(&mut self, margin: &Styled) {
        self.gutter = self.gutter.min(margin.text().len());
    }

    fn copy(&self, cells: Range<usize>, out: &mut String) {
        let text = self.text();
        let bytes = fitting(text, cells.start).max(self.gutter)..fitting(text, cells.end);
        for (bytes, run) in self.line.runs_in(bytes) {
            match run.copies {
                Copies::Text => out.push_str(&text[bytes]),
                Copies::Tab => out.extend(bytes.map(|_| '\t')),
                Copies::Nothing => {}
            }
        }
    }
}

/// Paints rows from the top of `area` until either runs out.
pub fn paint_rows<'a>(rows: impl IntoIterator<Item = &'a Row>, area: Rect, buffer: &mut Buffer) {
    for (line, row) in area.rows().zip(rows) {
        row.paint(line, buffer);
    }
}

/// The text from cell `start` of the first row to just before cell `end` of the last, with its
/// tabs, and without gutters or the breaks that wrapping made.
pub fn copy_rows<'a>(rows: impl IntoIterator<Item = &'a Row>, start: usize, end: usize) -> String {
    let mut out = String::new();
    let mut rows = rows.into_iter().peekable();
    let (mut from, mut is_first) = (start, true);
    while let Some(row) = rows.next() {
        if !row.is_frame {
            match row.wrapped {
                _ if is_first => is_first = false,
                Some(spaces) => out.push_str(&" ".repeat(spaces)),
                None => out.push('\n'),
            }
            row.copy(from..rows.peek().map_or(end, |_| usize::MAX), &mut out);
        }
        from = 0;
    }
    out
}
