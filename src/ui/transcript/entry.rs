//! How each kind of entry looks.

use std::path::Path;

use wych_widgets::markdown::Page;
use wych_widgets::text::{Controls, Row, Styled, Wrap};
use wych_widgets::theme::Theme;

use super::{Detail, Level};
use crate::ui::composer::view::MARK;

/// Rows of reasoning that are shown while it streams.
const LIVE_THINKING_ROWS: usize = 3;
/// A generous guess, colour codes included, for finding where the last rows of a text begin.
const BYTES_PER_CELL: usize = 16;

#[derive(Clone, Copy)]
pub struct Painter<'a> {
    pub theme: &'a Theme,
    pub width: usize,
    pub project: &'a Path,
    pub detail: Detail,
    /// What the user presses to see everything in full.
    pub unfold_key: &'a str,
}

impl Painter<'_> {
    pub fn header(&self) -> Vec<Row> {
        let title = Styled::new("wych", self.theme.accent.patch(self.theme.heading))
            .with(concat!(" ", env!("CARGO_PKG_VERSION"), "  "), self.theme.dim)
            .with(&self.project.to_string_lossy(), self.theme.dim);
        vec![title.truncated(self.width).into()]
    }

    pub fn prompt(&self, text: &str) -> Vec<Row> {
        let wrap = Wrap::words(self.width).hanging(Styled::new(MARK, self.theme.accent));
        wrap.text(text, self.theme.user, Controls::Strip).collect()
    }

    /// What answers are laid out on.
    pub fn page(&self) -> Page {
        Page { mark: Styled::new("◆ ", self.theme.accent), ..Page::new(self.width, self.theme) }
    }

    pub fn thinking(&self, text: &str) -> Vec<Row> {
        if self.detail == Detail::Full {
            return self.musing().text(text.trim_end(), self.theme.dim, Controls::Strip).collect();
        }
        let (first, rest) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
        let wrap = self.musing();
        let line = Styled::new(first, self.theme.dim)
            .with(if rest.is_empty() { "" } else { " …" }, self.theme.dim);
        wrap.line(line.truncated(self.width.saturating_sub(wrap.first.width()))).collect()
    }

    pub fn live_thinking(&self, text: &str) -> Vec<Row> {
        self.last_rows(text, &self.musing(), LIVE_THINKING_ROWS)
    }

    pub fn note(&self, level: Level, text: &str) -> Vec<Row> {
        let (mark, style) = match level {
            Level::Info => ("· ", self.theme.dim),
            Level::Warning => ("! ", self.theme.warning),
            Level::Error => ("✗ ", self.theme.error),
        };
        let wrap = Wrap::words(self.width).hanging(Styled::new(mark, style));
        wrap.text(text, style, Controls::Strip).collect()
    }

    /// The end of `text`, dimmed, at a cost that does not depend on its length.
    pub fn last_rows(&self, text: &str, wrap: &Wrap, count: usize) -> Vec<Row> {
        let text = text.trim_end();
        let window = text.len().saturating_sub(count * self.width * BYTES_PER_CELL);
        let tail = &text[text.ceil_char_boundary(window)..];
        let mut rows: Vec<_> = wrap.text(tail, self.theme.dim, Controls::Strip).collect();
        rows.split_off(rows.len().saturating_sub(count))
    }

    fn musing(&self) -> Wrap {
        Wrap::words(self.width).hanging(Styled::new("∴ ", self.theme.dim))
    }
}
