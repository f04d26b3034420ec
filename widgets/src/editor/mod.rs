//! The prompt's view over a borrowed draft. Its cost depends on what is visible.
//!
//! The caret is not painted: the caller puts the terminal's cursor where [`Editor::render`] says.

mod wrap;

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tui_textarea::{CursorRenderMode, TextArea};

use crate::text::{self, Styled};
use crate::theme::Theme;
use wrap::shown;
pub use wrap::{column, offset_in, row_at, rows_above, rows_from};

/// What to show. Offsets are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Editor<'a> {
    pub text: &'a str,
    pub caret: usize,
    pub selections: &'a [Range<usize>],
    /// Shown while the text is empty, unless there is ghost text.
    pub placeholder: &'a str,
    /// A suggestion, shown after the text while the caret is at its end.
    pub ghost: &'a str,
}

/// Where the view is scrolled to. Keep it between frames, so the view moves only when it must.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scroll {
    top: usize,
}

impl Editor<'_> {
    /// The rows that the text needs: at least one, and otherwise at most `max`.
    pub fn height(&self, width: u16, max: u16) -> u16 {
        let rows = (1..=max).zip(rows_from(self.text, 0, width.into()));
        rows.last().map_or(1, |(count, _)| count)
    }

    /// Draws the rows around the caret, and returns the caret's cell.
    pub fn render(
        &self,
        area: Rect,
        buffer: &mut Buffer,
        scroll: &mut Scroll,
        theme: &Theme,
    ) -> Position {
        let area = area.intersection(buffer.area);
        if area.is_empty() {
            return area.as_position();
        }
        let (rows, caret_row) = self.visible_rows(area, *scroll);
        scroll.top = rows[0].start;
        self.text_area(&rows, theme).render(area, buffer);

        let column =
            column(self.text, self.caret, area.width.into()).min(usize::from(area.width) - 1);
        let caret = Position::new(area.x + column as u16, area.y + caret_row as u16);
        let after_caret = Rect::new(caret.x, caret.y, area.right() - caret.x, 1);
        let hint = Styled::new(self.hint(), theme.dim).truncated(after_caret.width.into());
        text::Row::from(hint).paint(after_caret, buffer);
        caret
    }

    fn hint(&self) -> &str {
        match (self.text, self.ghost) {
            ("", "") => self.placeholder,
            (text, ghost) if self.caret >= text.len() => ghost,
            _ => "",
        }
    }

    /// The rows that fill `area`, and which of them has the caret.
    fn visible_rows(&self, area: Rect, scroll: Scroll) -> (Vec<Range<usize>>, usize) {
        let (width, height) = (area.width.into(), usize::from(area.height));
        let top = row_at(self.text, scroll.top, width).start;
        let below: Vec<_> = rows_from(self.text, self.caret, width).take(height).collect();
        let mut rows: Vec<_> = rows_above(self.text, self.caret, width)
            .take(height - 1)
            .enumerate()
            .take_while(|(taken, row)| row.start >= top || taken + below.len() < height)
            .map(|(_, row)| row)
            .collect();
        rows.reverse();
        let caret_row = rows.len();
        rows.extend(below);
        rows.truncate(height);
        (rows, caret_row)
    }

    fn text_area(&self, rows: &[Range<usize>], theme: &Theme) -> TextArea<'static> {
        // The space after each row is where a selected line ending shows.
        let lines = rows.iter().map(|row| format!("{} ", shown(&self.text[row.clone()])));
        let mut view = TextArea::new(lines.collect());
        view.set_style(theme.text);
        view.set_cursor_line_style(Style::new());
        view.set_cursor_render_mode(CursorRenderMode::Hidden);
        for (y, row) in rows.iter().enumerate() {
            let newline = usize::from(self.text[row.end..].starts_with('\n'));
            let shown_at = |offset: usize| {
                let inside = self.text.floor_char_boundary(offset.clamp(row.start, row.end));
                shown(&self.text[row.start..inside]).len()
                    + if offset > row.end { newline } else { 0 }
            };
            for selection in
                self.selections.iter().filter(|s| s.start <= row.end && s.end > row.start)
            {
                let (start, end) = (shown_at(selection.start), shown_at(selection.end));
                if start < end {
                    view.custom_highlight(((y, start), (y, end)), theme.selection, 0);
                }
            }
        }
        view
    }
}
