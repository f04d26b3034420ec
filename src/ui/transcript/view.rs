//! Draws the visible part of the transcript. Only entries on or near the screen are laid out, so
//! a frame costs the same however long the conversation is.

use std::ops::Range;
use std::path::Path;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use wych_widgets::text::Row;
use wych_widgets::theme::Theme;

pub use super::layout::Cache;
use super::layout::{At, Layout};
use super::links::Hyperlink;
use super::tool::Progress;
use super::{Entry, Found, Released, Scroll, Transcript};
use crate::agent::{Agent, Core};
use crate::ui::Screen;
use crate::ui::keymap::Action;

/// Printing highlights this many lines at the end of this many entries, so that it is instant
/// however much there is to print.
const PRINT_HIGHLIGHTS: (usize, usize) = (200, 20);

pub struct View<'a> {
    pub(super) transcript: &'a Transcript,
    pub(super) agent: &'a Agent,
    pub(super) project: &'a Path,
    pub(super) theme: &'a Theme,
    pub(super) unfold_key: &'a str,
}

impl<'a> View<'a> {
    pub fn of(core: &'a Core, screen: &'a Screen) -> Self {
        Self {
            transcript: &screen.transcript,
            agent: &core.agent,
            project: &core.record.meta.cwd,
            theme: &screen.theme,
            unfold_key: screen.keymap.keys(Action::ToggleDetail).first().unwrap_or(&"A click"),
        }
    }

    pub fn draw(
        &self,
        cache: &mut Cache,
        area: Rect,
        buffer: &mut Buffer,
    ) -> (Found, Vec<Hyperlink>) {
        let height = usize::from(area.height);
        let asked = self.transcript.scroll;
        let is_at_end = asked == Scroll::default() && self.transcript.search.is_none();
        let mut layout = Layout::new(self, cache, area.width.into(), height, is_at_end);
        let end = layout.up(At { entry: layout.len(), row: 0 }, height);
        let start = asked.anchor.map_or(end, |anchor| layout.find(anchor).min(end));
        let current = layout.current_match();
        let from = match current.as_ref().filter(|_| asked.seeks_match) {
            Some(found) => layout.reveal(found.start, start, height),
            None => start,
        };
        let nudge = asked.nudge.saturating_add(layout.edge_pull(from, area));
        let rows = nudge.unsigned_abs();
        let top = if nudge < 0 { layout.up(from, rows) } else { layout.down(from, rows) }.min(end);

        let lines = layout.screen(top, height);
        let mut links = Vec::new();
        for (line, row) in area.rows().zip(&lines).filter_map(|(y, at)| Some((y, layout.row(*at)?)))
        {
            row.paint(line, buffer);
            links.extend(Hyperlink::all(row, line, self.project));
        }
        let (selection, released) = layout.select(&lines, area);
        let mut paint = |line: usize, cells: Range<usize>, style: Style| {
            let (x, y) = (area.x + cells.start as u16, area.y + line as u16);
            buffer.set_style(Rect::new(x, y, cells.len() as u16, 1), style);
        };
        layout.mark_matches(&lines, current, self.theme, &mut paint);
        layout.mark_selection(&lines, selection, self.theme, &mut paint);

        // Text stays still under a drag, and under a click that unfolds it.
        let is_pinned = selection.is_some_and(|it| it.is_dragging())
            || matches!(released, Some(Released::Click(_)));
        // An anchor that has not moved is kept, or every resize would round it to a row's start.
        let unmoved = asked.anchor.filter(|_| top == start && top < end);
        let anchor = (top < end || is_pinned).then(|| unmoved.unwrap_or(layout.place(top, 0)));
        layout.forget_all_but_near([top.entry, end.entry]);
        let scroll = Scroll { anchor, nudge: 0, seeks_match: false, selection };
        cache.drawn = Some((area, scroll, self.transcript.entries.len()));
        (Found { scroll, released }, links)
    }

    /// Whether the last frame's cells can stand in for a moment: nothing has moved or been added.
    pub fn is_in_place(&self, cache: &Cache, area: Rect) -> bool {
        cache.drawn == Some((area, self.transcript.scroll, self.transcript.entries.len()))
    }

    /// Hands out the rows of the finished entries that have not been handed out before.
    pub fn print(&self, cache: &mut Cache, width: usize, mut each: impl FnMut(&Row)) {
        let mut layout = Layout::new(self, cache, width, 0, false);
        let entries = &self.transcript.entries;
        let is_changing = |entry: &Entry| match (entry, entry.work()) {
            (Entry::Tool { call: at, .. }, Some((call, None))) => {
                !matches!(layout.progress(at, call), Progress::Lost)
            }
            _ => false,
        };
        let start = layout.cache.printed;
        let end = start + entries.iter().skip(start).take_while(|it| !is_changing(it)).count();
        if !entries.iter().any(|entry| matches!(entry, Entry::Words(_))) {
            return;
        }
        let (lines, latest) = PRINT_HIGHLIGHTS;
        for entry in start..end {
            layout.reach = if end - entry <= latest { lines } else { 0 };
            (0..layout.gap(entry)).for_each(|_| each(&Row::default()));
            layout.read(entry, |rows| rows.iter().for_each(&mut each));
        }
        layout.cache.printed = end;
    }
}
