//! Draws the visible part of the transcript. Only entries on or near the screen are laid out, so
//! a frame costs the same however long the conversation is.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use wych_widgets::markdown::Stream;
use wych_widgets::text::Row;
use wych_widgets::theme::Theme;

use super::entry::Painter;
use super::tool::Progress;
use super::{Anchor, BlockRef, Entry, Scroll, Transcript};
use crate::agent::{Agent, Part, Stage};
use crate::domain::{Block, OpId, Role, ToolCall};

/// Entries on either side of the screen that keep their rows.
const CACHED_ENTRIES: usize = 100;

/// Rows that can be thrown away and made again.
#[derive(Default)]
pub struct Cache {
    /// The width and folding that the rows were made for.
    shape: (usize, bool),
    finished: BTreeMap<usize, Vec<Row>>,
    /// Entries that still change, laid out for this frame alone.
    changing: BTreeMap<usize, Vec<Row>>,
    /// The text parts of the latest reply, by their place in it.
    streams: BTreeMap<usize, Streamed>,
    streaming: Option<OpId>,
}

struct Streamed {
    source: String,
    stream: Stream,
}

pub struct View<'a> {
    pub transcript: &'a Transcript,
    pub agent: &'a Agent,
    pub project: &'a Path,
    pub theme: &'a Theme,
}

impl View<'_> {
    /// Draws, and returns the scroll position with its nudge applied.
    pub fn draw(self, cache: &mut Cache, area: Rect, buffer: &mut Buffer) -> Scroll {
        let Self { transcript, agent, project, theme } = self;
        let is_expanded = transcript.is_expanded;
        let painter = Painter { theme, project, width: area.width.into(), is_expanded };
        if cache.shape != (painter.width, is_expanded) {
            *cache = Cache { shape: (painter.width, is_expanded), ..Cache::default() };
        }
        cache.changing.clear();
        let live = agent.request().map_or(&[][..], |request| &request.parts);
        let mut page = Page { entries: &transcript.entries, live, agent, painter, cache };

        let end = page.up(Anchor { entry: page.len(), row: 0 }, area.height.into());
        let Scroll { anchor, nudge } = transcript.scroll;
        let from = anchor.map_or(end, |anchor| page.down(anchor.min(end), 0));
        let rows = nudge.unsigned_abs();
        let top = if nudge < 0 { page.up(from, rows) } else { page.down(from, rows).min(end) };
        page.paint(top, area, buffer);

        let near = |entry: usize, anchor: Anchor| entry.abs_diff(anchor.entry) <= CACHED_ENTRIES;
        cache.finished.retain(|&entry, _| near(entry, top) || near(entry, end));
        Scroll { anchor: (top < end).then_some(top), nudge: 0 }
    }
}

/// The saved entries, followed by the parts of the reply that is streaming.
struct Page<'a> {
    entries: &'a [Entry],
    live: &'a [Part],
    agent: &'a Agent,
    painter: Painter<'a>,
    cache: &'a mut Cache,
}

impl<'a> Page<'a> {
    fn len(&self) -> usize {
        self.entries.len() + self.live.len()
    }

    fn up(&mut self, mut at: Anchor, mut rows: usize) -> Anchor {
        while rows > at.row && at.entry > 0 {
            rows -= at.row;
            at = Anchor { entry: at.entry - 1, row: self.height(at.entry - 1) };
        }
        Anchor { row: at.row.saturating_sub(rows), ..at }
    }

    fn down(&mut self, mut at: Anchor, rows: usize) -> Anchor {
        if at.entry < self.len() {
            // The entry may have become shorter since the anchor was set.
            at.row = at.row.min(self.height(at.entry).saturating_sub(1)).saturating_add(rows);
        }
        while at.entry < self.len() && at.row >= self.height(at.entry) {
            at = Anchor { entry: at.entry + 1, row: at.row - self.height(at.entry) };
        }
        at
    }

    fn paint(&mut self, top: Anchor, area: Rect, buffer: &mut Buffer) {
        let mut lines = area.rows();
        for entry in top.entry..self.len() {
            let gap = self.gap_above(entry).then_some(None);
            let rows = gap.into_iter().chain(self.rows(entry).iter().map(Some));
            for row in rows.skip(if entry == top.entry { top.row } else { 0 }) {
                let Some(line) = lines.next() else { return };
                row.inspect(|row| row.paint(line, buffer));
            }
        }
    }

    fn height(&mut self, entry: usize) -> usize {
        usize::from(self.gap_above(entry)) + self.rows(entry).len()
    }

    /// A run of tool calls is set solid; everything else gets air.
    fn gap_above(&self, entry: usize) -> bool {
        let is_tool = |entry: usize| match entry.checked_sub(self.entries.len()) {
            None => matches!(self.entries[entry], Entry::Tool { .. }),
            Some(part) => matches!(self.live[part], Part::Calling(_)),
        };
        entry > 0 && !(is_tool(entry) && is_tool(entry - 1))
    }

    fn rows(&mut self, index: usize) -> &[Row] {
        if let Some(part) = index.checked_sub(self.entries.len()) {
            return self.live_rows(index, part);
        }
        if !self.cache.finished.contains_key(&index) && !self.cache.changing.contains_key(&index) {
            self.lay_out(index);
        }
        self.cache.finished.get(&index).unwrap_or_else(|| &self.cache.changing[&index])
    }

    fn live_rows(&mut self, index: usize, part: usize) -> &[Row] {
        let painter = self.painter;
        let slot = self.cache.changing.entry(index);
        let text = match &self.live[part] {
            Part::Thinking(text) => return slot.or_insert_with(|| painter.live_thinking(text)),
            Part::Calling(name) => return slot.or_insert_with(|| painter.calling(name)),
            Part::Text(text) => text,
        };
        let op = self.agent.request().map(|request| request.op);
        if mem::replace(&mut self.cache.streaming, op) != op {
            self.cache.streams.clear();
        }
        let Streamed { source, stream } = self.cache.streams.entry(part).or_insert_with(|| {
            Streamed { source: String::new(), stream: Stream::new(painter.width, painter.theme) }
        });
        if source.len() < text.len() {
            source.push_str(&text[source.len()..]);
            stream.update(text);
        }
        stream.rows()
    }

    fn lay_out(&mut self, index: usize) {
        let painter = self.painter;
        let rows = match &self.entries[index] {
            Entry::Header => painter.header(),
            Entry::Note(level, text) => painter.note(*level, text),
            Entry::Words(at) => self.words(at),
            Entry::Tool { call: at, result } => {
                let Block::ToolCall(call) = at.block() else { unreachable!("a tool entry") };
                let Some(Block::ToolResult(result)) = result.as_ref().map(BlockRef::block) else {
                    let rows = painter.tool(call, &self.progress(at, call));
                    self.cache.changing.insert(index, rows);
                    return;
                };
                painter.tool(call, &Progress::Done(&result.outcome))
            }
        };
        self.cache.finished.insert(index, rows);
    }

    fn words(&mut self, at: &BlockRef) -> Vec<Row> {
        match at.block() {
            Block::Thinking { text, .. } => self.painter.thinking(text),
            Block::Text { text } if at.0.role == Role::User => self.painter.prompt(text),
            Block::Text { text } => {
                // An answer that has just been streamed keeps the rows that it already has.
                let is_over = self.live.is_empty();
                let is_own = |_: &usize, it: &mut Streamed| is_over && text.starts_with(&it.source);
                match self.cache.streams.extract_if(.., is_own).next() {
                    Some((_, streamed)) => streamed.stream.finish(text),
                    None => self.painter.answer(text),
                }
            }
            _ => unreachable!("an entry of words"),
        }
    }

    /// For a call with no result in the history. Ids can recur, so its message must be the latest.
    fn progress(&self, at: &BlockRef, call: &ToolCall) -> Progress<'a> {
        let is_latest = self.agent.history().last().is_some_and(|last| Arc::ptr_eq(last, &at.0));
        let live = self.agent.calls().iter().find(|live| is_latest && live.call.id == call.id);
        match live.map(|live| &live.stage) {
            Some(Stage::Running { output, .. }) => Progress::Running(output),
            Some(Stage::Done(outcome)) => Progress::Done(outcome),
            Some(_) => Progress::Waiting,
            None => Progress::Lost,
        }
    }
}
