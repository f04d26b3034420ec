//! Cell widths and truncation of printable text, counted as the terminal buffer counts them.

use std::borrow::Cow;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

pub(super) const ELLIPSIS: &str = "…";

/// Graphemes with their byte offsets. Runs of ASCII skip the Unicode tables.
pub(crate) fn graphemes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let rest = &text[start..];
        let grapheme = match rest.as_bytes() {
            [b' '..=b'~'] | [b' '..=b'~', 0..=0x7f, ..] => &rest[..1],
            _ => rest.graphemes(true).next()?,
        };
        next += grapheme.len();
        Some((start, grapheme))
    })
}

pub(crate) fn grapheme_width(grapheme: &str) -> usize {
    match grapheme.len() {
        1 => 1,
        _ => grapheme.cell_width().into(),
    }
}

/// The cells that one line of printable text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    graphemes(text).map(|(_, g)| grapheme_width(g)).sum()
}

/// The length in bytes of the longest start of `text` that fits in `cells`.
pub(super) fn fitting(text: &str, cells: usize) -> usize {
    let mut used = 0;
    graphemes(text)
        .find(|(_, grapheme)| {
            used += grapheme_width(grapheme);
            used > cells
        })
        .map_or(text.len(), |(at, _)| at)
}

/// Fits one line of printable text in `cells`, ending it with `…` if it was cut.
pub fn truncate(text: &str, cells: usize) -> Cow<'_, str> {
    if fitting(text, cells) == text.len() {
        return text.into();
    }
    match cells.checked_sub(1) {
        Some(room) => format!("{}{ELLIPSIS}", &text[..fitting(text, room)]).into(),
        None => "".into(),
    }
}

/// Like [`truncate`], but keeps the end, which is what matters in a path.
pub fn truncate_start(text: &str, cells: usize) -> Cow<'_, str> {
    if fitting(text, cells) == text.len() {
        return text.into();
    }
    if cells == 0 {
        return "".into();
    }
    let mut used = 0;
    let kept = text.grapheme_indices(true).rev().take_while(|(_, g)| {
        used += grapheme_width(g);
        used < cells
    });
    let start = kept.last().map_or(text.len(), |(at, _)| at);
    format!("{ELLIPSIS}{}", &text[start..]).into()
}
