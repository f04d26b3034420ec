//! What a mouse selection covers, on screen and as text.

use std::mem;
use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use wych_widgets::text::{Row, copy_rows, row_holding};
use wych_widgets::theme::Theme;

use super::layout::{At, Layout};
use super::place::{End, Hold, Selection};
use super::{Entry, Place, Released};

impl Selection {
    pub fn is_dragging(self) -> bool {
        self.hold == Hold::Down && self.from != self.to
    }

    /// The first and the last character, once the view has placed them.
    fn span(self) -> Option<(Place, Place)> {
        match (self.from, self.to) {
            (End::At(from), End::At(to)) if from != to => Some((from.min(to), from.max(to))),
            _ => None,
        }
    }
}

impl Layout<'_> {
    /// The rows to scroll by for a drag that has reached the top or passed the bottom.
    pub fn edge_pull(&mut self, top: At, area: Rect) -> isize {
        let selection = self.transcript.scroll.selection;
        let Some(Selection { from: End::At(from), to: End::Cell { row, .. }, .. }) = selection
        else {
            return 0;
        };
        isize::from(row >= area.bottom()) - isize::from(row <= area.y && self.find(from) > top)
    }

    /// Turns the selection's cells into places and, if it has just ended, says what it came to.
    pub fn select(&mut self, lines: &[At], area: Rect) -> (Option<Selection>, Option<Released>) {
        let Some(mut selection) = self.placed(lines, area) else { return (None, None) };
        if selection.hold != Hold::Released {
            return (Some(selection), None);
        }
        selection.hold = Hold::Done;
        match (selection.span(), selection.from) {
            (Some(span), _) => (Some(selection), Some(Released::Drag(self.text(span)))),
            (None, End::At(Place { entry, spot: Some(_) })) => {
                let folds = self.transcript.entries.get(entry).is_some_and(Entry::folds);
                (None, folds.then_some(Released::Click(entry)))
            }
            (None, _) => (None, None),
        }
    }

    pub fn mark_selection(
        &self,
        lines: &[At],
        selection: Option<Selection>,
        theme: &Theme,
        paint: &mut impl FnMut(usize, Range<usize>, Style),
    ) {
        let Some((first, last)) = selection.and_then(Selection::span) else { return };
        for (line, at) in lines.iter().enumerate() {
            if let Some(row) = self.row(*at) {
                paint(line, cells(row, at.entry, first, last), theme.selection);
            }
        }
    }

    /// `None` if the press was not on the transcript.
    fn placed(&self, lines: &[At], area: Rect) -> Option<Selection> {
        let selection = self.transcript.scroll.selection?;
        let place = |end: End| match end {
            End::At(_) => Some(end),
            End::Cell { column, row } => {
                Some(End::At(match lines.get(usize::from(row.saturating_sub(area.y))) {
                    Some(at) => self.place(*at, column.saturating_sub(area.x).into()),
                    None => self.place(*lines.last()?, usize::MAX),
                }))
            }
        };
        let is_below = matches!(selection.from, End::Cell { row, .. } if row >= area.bottom());
        let (from, to) = (place(selection.from)?, place(selection.to)?);
        (!is_below).then_some(Selection { from, to, ..selection })
    }

    fn text(&mut self, (first, last): (Place, Place)) -> String {
        // Colours are most of the cost of a layout, and no use here.
        let reach = mem::take(&mut self.reach);
        let mut text = String::new();
        for entry in (first.entry..=last.entry).take(self.len().saturating_sub(first.entry)) {
            let piece = self.read(entry, |rows| copy(rows, entry, first, last));
            if !text.is_empty() && !piece.is_empty() {
                text.push_str(&"\n".repeat(1 + self.gap(entry)));
            }
            text.push_str(&piece);
        }
        self.reach = reach;
        text
    }
}

fn copy(rows: &[Row], entry: usize, first: Place, last: Place) -> String {
    let holding = |place: Place| place.spot.map(|spot| row_holding(rows, spot));
    let start = if entry == first.entry { holding(first).unwrap_or(0) } else { 0 };
    let end = if entry == last.entry { holding(last).map_or(0, |row| row + 1) } else { rows.len() };
    let rows = rows.get(start..end).unwrap_or_default();
    let Some((top, bottom)) = rows.first().zip(rows.last()) else { return String::new() };
    copy_rows(rows, cells(top, entry, first, last).start, cells(bottom, entry, first, last).end)
}

/// The cells of a row of `entry` that lie from `first` to `last`.
fn cells(row: &Row, entry: usize, first: Place, last: Place) -> Range<usize> {
    if !(first.entry..=last.entry).contains(&entry) {
        return 0..0;
    }
    let start = first.spot.filter(|_| entry == first.entry).unwrap_or_default();
    let end = match last.spot {
        _ if entry < last.entry => row.width(),
        Some(spot) => row.cell_past(spot),
        None => 0,
    };
    row.cell_from(start)..end
}
