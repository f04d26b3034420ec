//! Turns entries into rows, only as they are needed, and moves about in them.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::Rect;
use wych_widgets::highlight;
use wych_widgets::markdown::{Stream, around};
use wych_widgets::text::{Row, locate_rows, row_holding};
use wych_widgets::theme::Theme;

use super::entry::Painter;
use super::tool::Progress;
use super::view::View;
use super::{BlockRef, Detail, Entry, Place, Scroll, Transcript, live_parts};
use crate::agent::{Agent, Part, Stage};
use crate::domain::{Block, OpId, Role, ToolCall};

/// Entries on either side of the screen that keep their rows.
const CACHED_ENTRIES: usize = 100;
/// Of a longer answer, only the end is laid out until the user moves.
const LONG_ANSWER_BYTES: usize = 32 << 10;

/// Rows that can be thrown away and made again.
#[derive(Default)]
pub struct Cache {
    owner: Arc<()>,
    /// The width, theme and loaded syntaxes that the rows were made with.
    look: Option<(usize, Theme, usize)>,
    laid: BTreeMap<usize, Laid>,
    /// The text parts of the latest reply, by their place in it.
    streams: BTreeMap<usize, Streamed>,
    streaming: Option<OpId>,
    /// The area, position and number of entries of the last frame.
    pub(super) drawn: Option<(Rect, Scroll, usize)>,
    /// How many entries have gone to the terminal's scrollback.
    pub(super) printed: usize,
}

struct Laid {
    rows: Vec<Row>,
    /// `None` while the entry still changes, and is laid out for each frame.
    detail: Option<Detail>,
    /// For an answer, the bytes in which code has its colours.
    highlighted: Option<Range<usize>>,
    /// Whether these are only an answer's last rows, more than a screen of them.
    is_partial: bool,
}

struct Streamed {
    source: String,
    stream: Stream,
}

/// A row of an entry. The blank row above an entry counts as its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct At {
    pub entry: usize,
    pub row: usize,
}

/// The saved entries, followed by the parts of the reply that is streaming.
pub(super) struct Layout<'a> {
    pub transcript: &'a Transcript,
    pub cache: &'a mut Cache,
    /// How many lines at the end of an answer are highlighted when it is first laid out.
    pub reach: usize,
    /// Whether nothing but the last screen will be asked for.
    is_at_end: bool,
    live: Vec<&'a Part>,
    agent: &'a Agent,
    painter: Painter<'a>,
}

impl<'a> Layout<'a> {
    pub fn new(
        view: &View<'a>,
        cache: &'a mut Cache,
        width: usize,
        reach: usize,
        is_at_end: bool,
    ) -> Self {
        let &View { transcript, agent, project, theme, unfold_key } = view;
        if !Arc::ptr_eq(&cache.owner, &transcript.identity) {
            *cache = Cache { owner: Arc::clone(&transcript.identity), ..Cache::default() };
        }
        let look = Some((width, theme.clone(), highlight::generation()));
        if cache.look != look {
            (cache.look, cache.laid, cache.streams) = (look, BTreeMap::new(), BTreeMap::new());
        }
        cache.laid.retain(|&entry, laid| {
            laid.detail == Some(transcript.detail(entry)) && (is_at_end || !laid.is_partial)
        });
        let op = agent.request().map(|request| request.op);
        let painter = Painter { theme, project, width, unfold_key, detail: Detail::Line };
        let live: Vec<_> = live_parts(agent).collect();
        if !live.is_empty() && mem::replace(&mut cache.streaming, op) != op {
            cache.streams.clear();
        }
        Self { transcript, cache, reach, is_at_end, live, agent, painter }
    }

    pub fn len(&self) -> usize {
        self.transcript.entries.len() + self.live.len()
    }

    pub fn up(&mut self, mut at: At, mut rows: usize) -> At {
        while rows > at.row && at.entry > 0 {
            rows -= at.row;
            at = At { entry: at.entry - 1, row: self.height(at.entry - 1) };
        }
        At { row: at.row.saturating_sub(rows), ..at }
    }

    pub fn down(&mut self, mut at: At, rows: usize) -> At {
        at.row = at.row.saturating_add(rows);
        while at.entry < self.len() && at.row >= self.height(at.entry) {
            at = At { entry: at.entry + 1, row: at.row - self.height(at.entry) };
        }
        at
    }

    pub fn find(&mut self, Place { entry, spot }: Place) -> At {
        let Some(spot) = spot.filter(|_| entry < self.len()) else {
            return At { entry: entry.min(self.len()), row: 0 };
        };
        self.prepare(entry);
        let row = self.gap(entry) + row_holding(self.rows(entry), spot);
        self.down(At { entry, row }, 0)
    }

    pub fn place(&self, at: At, cell: usize) -> Place {
        Place { entry: at.entry, spot: self.row(at).map(|row| row.spot_at(cell)) }
    }

    /// The rows of a screen that starts at `top`, with their code highlighted.
    pub fn screen(&mut self, top: At, height: usize) -> Vec<At> {
        let mut lines = Vec::with_capacity(height);
        for entry in top.entry..self.len() {
            let first = if entry == top.entry { top.row } else { 0 };
            let rows = first..self.height(entry).min(first + height - lines.len());
            self.highlight(entry, &rows);
            lines.extend(rows.map(|row| At { entry, row }));
            if lines.len() == height {
                break;
            }
        }
        lines
    }

    /// `None` for a blank row, and for an entry that has not been prepared.
    pub fn row(&self, at: At) -> Option<&Row> {
        self.rows(at.entry).get(at.row.checked_sub(self.gap(at.entry))?)
    }

    /// Empty until the entry has been prepared.
    pub fn rows(&self, entry: usize) -> &[Row] {
        let part = entry.checked_sub(self.transcript.entries.len());
        match self.cache.laid.get(&entry) {
            Some(laid) => &laid.rows,
            None => {
                part.and_then(|it| self.cache.streams.get(&it)).map_or(&[], |it| it.stream.rows())
            }
        }
    }

    /// A run of tool lines is set solid; everything else gets a blank row above it.
    pub fn gap(&self, entry: usize) -> usize {
        let entries = &self.transcript.entries;
        let is_tool = |entry: usize| match entries.get(entry) {
            Some(entry) => matches!(entry, Entry::Tool { .. }) && entry.presented().is_none(),
            None => matches!(self.live.get(entry - entries.len()), Some(Part::Calling(_))),
        };
        usize::from(entry > 0 && !(is_tool(entry) && is_tool(entry - 1)))
    }

    pub fn forget_all_but_near(&mut self, kept: [usize; 2]) {
        let is_near = |entry: usize| kept.iter().any(|it| it.abs_diff(entry) <= CACHED_ENTRIES);
        self.cache.laid.retain(|&entry, _| is_near(entry));
    }

    /// Lays an entry out to be read once, without keeping it.
    pub fn read<T>(&mut self, entry: usize, read: impl FnOnce(&[Row]) -> T) -> T {
        let was_laid = self.cache.laid.contains_key(&entry);
        self.prepare(entry);
        let result = read(self.rows(entry));
        if !was_laid {
            self.cache.laid.remove(&entry);
        }
        result
    }

    pub fn prepare(&mut self, entry: usize) {
        if self.cache.laid.contains_key(&entry) {
            return;
        }
        let mut laid = match entry.checked_sub(self.transcript.entries.len()) {
            None => self.lay_out(entry),
            Some(part) => match self.live[part] {
                Part::Text(text) => return self.stream(part, text),
                Part::Thinking(text) => Laid::new(self.painter.live_thinking(text), None),
                Part::Calling(name) => Laid::new(self.painter.calling(name), None),
            },
        };
        if laid.highlighted.is_none() {
            locate_rows(&mut laid.rows, 0);
        }
        self.cache.laid.insert(entry, laid);
    }

    fn height(&mut self, entry: usize) -> usize {
        self.prepare(entry);
        self.gap(entry) + self.rows(entry).len()
    }

    fn stream(&mut self, part: usize, text: &str) {
        let Streamed { source, stream } = self.cache.streams.entry(part).or_insert_with(|| {
            let highlight_from = around(text, text.len(), self.reach).start;
            let stream = Stream::new(self.painter.page(), highlight_from);
            Streamed { source: String::new(), stream }
        });
        if source.len() < text.len() {
            source.push_str(&text[source.len()..]);
            stream.update(text);
        }
    }

    /// Lays an answer out again if `rows` of it are outside the part that has colours.
    fn highlight(&mut self, entry: usize, rows: &Range<usize>) {
        let start = |row: usize| self.row(At { entry, row }).map_or(0, |row| row.source.start);
        let (first, last) = (start(rows.start), start(rows.end.saturating_sub(1)));
        if let Some(Laid { rows, highlighted: Some(bytes), is_partial: false, .. }) =
            self.cache.laid.get_mut(&entry)
            && (first < bytes.start || last > bytes.end)
            && let Some((_, text)) = self.transcript.entries[entry].source()
        {
            let near = around(&text, first, self.reach);
            *bytes = near.start..near.end.max(last);
            *rows = self.painter.page().render(&text, bytes.clone());
        }
    }

    fn lay_out(&mut self, index: usize) -> Laid {
        let detail = self.transcript.detail(index);
        let painter = Painter { detail, ..self.painter };
        let rows = match &self.transcript.entries[index] {
            Entry::Header => painter.header(),
            Entry::Note(level, text) => painter.note(*level, text),
            Entry::Words(at) => match at.block() {
                Block::Thinking { text, .. } => painter.thinking(text),
                Block::Text { text } if at.0.role == Role::User => painter.prompt(text),
                Block::Text { text } => return self.answer(text, detail),
                _ => unreachable!("an entry of words"),
            },
            entry @ Entry::Tool { call: at, .. } => match entry.work() {
                Some((call, Some(outcome))) => painter.tool(call, &Progress::Done(outcome)),
                Some((call, None)) => {
                    return Laid::new(painter.tool(call, &self.progress(at, call)), None);
                }
                None => unreachable!("a tool entry"),
            },
        };
        Laid::new(rows, Some(detail))
    }

    fn answer(&mut self, text: &str, detail: Detail) -> Laid {
        // An answer that has just been streamed keeps the rows that it already has.
        let is_over = self.live.is_empty();
        let is_own = |_: &usize, it: &mut Streamed| is_over && text.starts_with(&it.source);
        let (bytes, rows) = match self.cache.streams.extract_if(.., is_own).next() {
            Some((_, Streamed { stream, .. })) => {
                (stream.highlight_from()..text.len(), stream.finish(text))
            }
            None => {
                let bytes =
                    if self.reach > 0 { around(text, text.len(), self.reach) } else { 0..0 };
                let (page, highlighted) = (self.painter.page(), Some(bytes.clone()));
                let end = (self.is_at_end && text.len() > LONG_ANSWER_BYTES).then(|| {
                    page.render_end(text, around(text, bytes.start, self.reach).start..bytes.end)
                });
                if let Some(rows) = end.filter(|rows| rows.len() > self.reach) {
                    return Laid { rows, detail: Some(detail), highlighted, is_partial: true };
                }
                (bytes.clone(), page.render(text, bytes))
            }
        };
        Laid { rows, detail: Some(detail), highlighted: Some(bytes), is_partial: false }
    }

    /// For a call with no result in the history. Ids can recur, so its message must be the latest.
    pub fn progress(&self, at: &BlockRef, call: &ToolCall) -> Progress<'a> {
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

impl Laid {
    fn new(rows: Vec<Row>, detail: Option<Detail>) -> Self {
        Self { rows, detail, highlighted: None, is_partial: false }
    }
}
