//! How a draft wraps into screen rows, as pure functions of its text and a width.
//!
//! A row is a byte range without its newline. Only the text near the offset asked about is wrapped.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use crate::text::{self, Breaks, TAB_WIDTH, grapheme_width, graphemes, row_end};

/// A line is wrapped in pieces of about this size, each starting a row, so that a huge line costs
/// no more than a long one.
const PIECE_BYTES: usize = 8 * 1024;

/// The row on which a caret at `offset` stands.
pub fn row_at(text: &str, offset: usize, width: usize) -> Range<usize> {
    let offset = text.floor_char_boundary(offset);
    let mut rows = rows_of(text, piece_at(text, offset), width);
    rows.swap_remove(rows.partition_point(|row| row.start <= offset) - 1)
}

/// The rows from the one at `offset` to the end of the text.
pub fn rows_from(text: &str, offset: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let first = row_at(text, offset, width).start;
    let pieces = std::iter::successors(Some(piece_at(text, first)), |piece| {
        let rest = text.as_bytes().get(piece.end)?;
        Some(piece_at(text, piece.end + usize::from(*rest == b'\n')))
    });
    pieces
        .flat_map(move |piece| rows_of(text, piece, width))
        .skip_while(move |row| row.start < first)
}

/// The rows above the one at `offset`, nearest first.
pub fn rows_above(text: &str, offset: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let first = row_at(text, offset, width).start;
    let pieces = std::iter::successors(Some(piece_at(text, first)), |piece| {
        Some(piece_at(text, text.floor_char_boundary(piece.start.checked_sub(1)?)))
    });
    pieces
        .flat_map(move |piece| rows_of(text, piece, width).into_iter().rev())
        .skip_while(move |row| row.start >= first)
}

/// The cell of its row in which a caret at `offset` stands.
pub fn column(text: &str, offset: usize, width: usize) -> usize {
    let before = &text[row_at(text, offset, width).start..text.floor_char_boundary(offset)];
    graphemes(before).map(|(_, grapheme)| cells(grapheme)).sum()
}

/// The offset that puts the caret on `row`, at `column` or as near before it as it can be.
pub fn offset_in(text: &str, row: Range<usize>, column: usize, width: usize) -> usize {
    let (mut used, mut last) = (0, row.start);
    for (at, grapheme) in graphemes(&text[row.clone()]) {
        last = row.start + at;
        used += cells(grapheme);
        if used > column {
            return last;
        }
    }
    // The end of a wrapped row is the start of the next.
    if row_at(text, row.end, width) == row { row.end } else { last }
}

/// A draft is what will be sent, so its control characters are shown.
pub(super) fn shown(text: &str) -> Cow<'_, str> {
    match text::visible(text) {
        shown if shown.contains('\t') => shown.replace('\t', &" ".repeat(TAB_WIDTH)).into(),
        shown => shown,
    }
}

fn cells(grapheme: &str) -> usize {
    match grapheme.as_bytes() {
        [b' '..=b'~'] => grapheme_width(grapheme),
        _ => text::width(&shown(grapheme)),
    }
}

/// The piece of a line that holds `offset`.
fn piece_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let end = text[offset..].find('\n').map_or(text.len(), |at| offset + at);
    let line = &text[start..end];
    let bound = |index: usize| start + grapheme_boundary(line, index * PIECE_BYTES);
    let mut index = (offset - start) / PIECE_BYTES;
    while index > 0 && (bound(index) > offset || bound(index) == end) {
        index -= 1;
    }
    bound(index)..bound(index + 1)
}

/// The first boundary at or after `at`.
fn grapheme_boundary(line: &str, at: usize) -> usize {
    let at = line.ceil_char_boundary(at);
    let mut cursor = GraphemeCursor::new(at, line.len(), true);
    match cursor.is_boundary(line, 0) {
        Ok(true) => at,
        _ => cursor.next_boundary(line, 0).ok().flatten().unwrap_or(line.len()),
    }
}

/// The last cell of a row is kept for the caret, or for the space at which the row breaks.
fn rows_of(text: &str, piece: Range<usize>, width: usize) -> Vec<Range<usize>> {
    let ends_line = text.as_bytes().get(piece.end).is_none_or(|&byte| byte == b'\n');
    let mut rows = Vec::new();
    let mut start = piece.start;
    loop {
        let rest = &text[start..piece.end];
        let length = row_end(rest, width.saturating_sub(1), Breaks::Words, cells);
        let hanging = matches!(graphemes(&rest[length..]).next(), Some((_, " ")));
        let end = start + length + usize::from(hanging);
        rows.push(start..end);
        start = end;
        if end == piece.end && !(hanging && ends_line) {
            return rows;
        }
    }
}
