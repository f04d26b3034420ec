//! The rows of a list with one entry selected, as pickers and completion pop-ups show it.
//!
//! [`window`] says which entries fit, and [`rows`] draws only those, so a frame costs the same for
//! a list of any length.

use std::ops::Range;

use ratatui::style::{Modifier, Style};

use crate::text::{Row, Styled, width};
use crate::theme::Theme;

const GAP: usize = 2;
/// A detail with less room than this is left out.
const MIN_DETAIL_CELLS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Entry<'a> {
    /// Goes before the label: a number, or a tick.
    pub lead: String,
    pub label: &'a str,
    /// Dimmed, in a column after the labels.
    pub detail: &'a str,
    /// The indices of the label's `char`s that matched a query, in order.
    pub matched: Vec<u32>,
    pub is_selected: bool,
}

/// The entries to show of `len`, keeping `selected` near the middle.
pub fn window(len: usize, selected: usize, height: usize) -> Range<usize> {
    let top = selected.saturating_sub(height / 2).min(len.saturating_sub(height));
    top..len.min(top + height)
}

/// One row for each entry.
pub fn rows(entries: &[Entry], cells: usize, theme: &Theme) -> Vec<Row> {
    let labels: Vec<_> = entries.iter().map(|entry| label(entry, cells, theme)).collect();
    let detailed = labels.iter().zip(entries).filter(|(_, entry)| !entry.detail.is_empty());
    let widest = detailed.map(|(label, _)| label.width()).max().unwrap_or(0);
    let longest = entries.iter().map(|entry| width(start(entry.detail, cells))).max().unwrap_or(0);
    // Long labels give way to the details, but keep at least half of the row.
    let column = widest.min(cells.saturating_sub(longest + GAP).max(cells / 2));
    let rows = labels.into_iter().zip(entries).map(|(label, entry)| {
        if entry.detail.is_empty() || cells < column + GAP + MIN_DETAIL_CELLS.min(longest) {
            return label.truncated(cells).into();
        }
        let label = label.truncated(column);
        let gap = " ".repeat(column + GAP - label.width());
        let line = label.with(&gap, theme.text).with(start(entry.detail, cells), theme.dim);
        line.truncated(cells).into()
    });
    rows.collect()
}

fn label(entry: &Entry, cells: usize, theme: &Theme) -> Styled {
    let (mark, style) = if entry.is_selected { ("❯ ", theme.accent) } else { ("  ", theme.text) };
    let mut line = Styled::new(mark, style).with(&entry.lead, style);
    let text = start(entry.label, cells);
    let matched = style.patch(Style::new().add_modifier(Modifier::BOLD | Modifier::UNDERLINED));
    let mut done = 0;
    for (index, (at, c)) in (0..).zip(text.char_indices()) {
        if entry.matched.binary_search(&index).is_ok() {
            line.push(&text[done..at], style);
            done = at + c.len_utf8();
            line.push(&text[at..done], matched);
        }
    }
    line.with(&text[done..], style)
}

/// More than enough of `text` to fill `cells`.
fn start(text: &str, cells: usize) -> &str {
    const BYTES_PER_CELL: usize = 16;
    &text[..text.floor_char_boundary(cells * BYTES_PER_CELL)]
}
