//! What all overlays have in common on screen: a rule with a title, a body, and a line of keys.

use wych_widgets::text::{Row, Styled};
use wych_widgets::theme::Theme;

use crate::ui::Screen;
use crate::ui::keymap::Keymap;

/// On a screen with more rows than this, an overlay leaves some to the transcript.
const FULL_SCREEN_ROWS: usize = 20;

/// The room that an overlay has, and how things look there.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub width: usize,
    pub height: usize,
    pub theme: &'a Theme,
    pub keymap: &'a Keymap,
}

#[derive(Debug, Default)]
pub struct Panel {
    pub rows: Vec<Row>,
    /// The caret's row and column, if there is text to edit.
    pub caret: Option<(usize, usize)>,
}

impl<'a> Canvas<'a> {
    pub fn of(screen: &'a Screen) -> Self {
        let rows = usize::from(screen.look.rows);
        let height = rows.min((rows * 3 / 4).max(FULL_SCREEN_ROWS));
        let Screen { theme, keymap, .. } = screen;
        Self { width: screen.look.columns.into(), height, theme, keymap }
    }

    /// The rows between the title and the keys.
    pub fn body_height(self) -> usize {
        self.height.saturating_sub(2)
    }

    /// Whether a rule has room for all of `title`.
    pub fn fits_title(self, title: &str) -> bool {
        self.rule(title, "").text().contains(title)
    }

    /// A line across the screen, with `title` at its start and `note` at its end.
    pub fn rule(self, title: &str, note: &str) -> Row {
        let Theme { border, heading, dim, .. } = *self.theme;
        let start = Styled::new("─ ", border).with(title, heading).with(" ", border);
        let end = Styled::new(&format!(" {note} "), dim).with("─", border);
        let fits = !note.is_empty() && start.width() + end.width() < self.width;
        let end = if fits { end } else { Styled::default() };
        let fill = "─".repeat(self.width.saturating_sub(start.width() + end.width()));
        let mut line = start.with(&fill, border);
        line.append(&end);
        line.truncated(self.width).into()
    }

    /// Each key with what it does. Those that do not fit are left out, from the end.
    pub fn keys(self, keys: &[(&str, &str)]) -> Row {
        let mut line = Styled::default();
        for (key, does) in keys {
            let gap = if line.is_empty() { "" } else { " · " };
            let longer = line.clone().with(&format!("{gap}{key} {does}"), self.theme.dim);
            if longer.width() > self.width {
                break;
            }
            line = longer;
        }
        line.into()
    }

    /// Puts `body` between a title and a line of keys.
    pub fn frame(self, title: &str, note: &str, body: Panel, keys: &[(&str, &str)]) -> Panel {
        let mut rows = vec![self.rule(title, note)];
        rows.extend(body.rows.into_iter().take(self.body_height()));
        let caret = body.caret.map(|(row, column)| (row + 1, column));
        let caret = caret.filter(|&(row, column)| row < rows.len() && column < self.width);
        rows.push(self.keys(keys));
        rows.truncate(self.height);
        Panel { rows, caret }
    }
}
