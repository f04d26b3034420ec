//! Finds text anywhere in the conversation, folded or not, and marks it on screen.
//!
//! Matches are counted in the source and marked in the rows. A query without capitals matches
//! either case.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::style::Style;
use regex::{Regex, RegexBuilder};
use wych_widgets::text::{Row, Spot, row_holding};
use wych_widgets::theme::Theme;

use super::layout::{At, Layout};
use super::{Place, Transcript, live_parts};
use crate::agent::{Agent, Part};

/// Only the latest matches are kept.
pub(super) const MAX_MATCHES: usize = 10_000;
pub(super) const MAX_QUERY_BYTES: usize = 1000;
/// What Markdown may hide between the words of a phrase.
const MARKUP: &str = "[*_~`]*";

#[derive(Debug)]
pub(super) struct Search {
    pattern: Regex,
    /// Each an entry and a byte of its source, in order.
    matches: Vec<(usize, usize)>,
    current: usize,
}

impl Search {
    pub fn current(&self) -> Option<(usize, usize)> {
        self.matches.get(self.current).copied()
    }

    /// The current match, counted from the latest, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.matches.len() - self.current, self.matches.len())
    }
}

impl Transcript {
    /// Looks for `query` afresh, and goes `steps` matches on from the current one or the latest.
    pub(super) fn find(&mut self, query: &str, steps: isize, agent: &Agent) {
        let from = self.search.take().and_then(|search| search.current());
        let Some(pattern) = pattern(query) else { return };
        let matches = self.matches(&pattern, agent);
        let before = matches.partition_point(|found| from.is_none_or(|from| *found <= from));
        let current = (before as isize - 1 + steps).rem_euclid(matches.len().max(1) as isize);
        self.search = Some(Search { pattern, matches, current: current as usize });
        self.scroll.seeks_match = true;
    }

    /// What was unfolded to show the match stays so.
    pub(super) fn end_search(&mut self) {
        let found = self.search.take().and_then(|search| search.current());
        if let Some((entry, _)) = found.filter(|(entry, _)| !self.is_open(*entry)) {
            self.toggle(entry);
        }
    }

    fn matches(&self, pattern: &Regex, agent: &Agent) -> Vec<(usize, usize)> {
        let live: Vec<_> = live_parts(agent).collect();
        let mut matches = Vec::new();
        for entry in (0..self.entries.len() + live.len()).rev() {
            let text = match entry.checked_sub(self.entries.len()).map(|part| live[part]) {
                None => self.entries[entry].source().map(|(_, text)| text).unwrap_or_default(),
                Some(Part::Text(text)) => Cow::from(text),
                Some(_) => continue,
            };
            let first = matches.len();
            matches.extend(pattern.find_iter(&text).map(|found| (entry, found.start())));
            matches[first..].reverse();
            if matches.len() >= MAX_MATCHES {
                break;
            }
        }
        matches.truncate(MAX_MATCHES);
        matches.reverse();
        matches
    }
}

fn pattern(query: &str) -> Option<Regex> {
    let mut pattern = String::new();
    let mut previous = None;
    for c in query.chars() {
        if previous.is_some_and(|it: char| !it.is_alphanumeric() || !c.is_alphanumeric()) {
            pattern.push_str(MARKUP);
        }
        pattern.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
        previous = Some(c);
    }
    previous.filter(|_| query.len() <= MAX_QUERY_BYTES)?;
    RegexBuilder::new(&pattern).case_insensitive(!query.contains(char::is_uppercase)).build().ok()
}

impl Layout<'_> {
    /// Where the current match is shown. If the rows do not spell it, the start of its line.
    pub fn current_match(&mut self) -> Option<Range<Place>> {
        let search = self.transcript.search.as_ref()?;
        let (entry, byte) = search.current().filter(|(entry, _)| *entry < self.len())?;
        self.prepare(entry);
        let rows = self.rows(entry);
        let last = rows.get(row_holding(rows, Spot { line: byte, offset: usize::MAX }))?;
        let start = Spot { offset: 0, ..last.spot() };
        let earlier = search.matches[..search.current].iter().rev();
        let nth = earlier.take_while(|found| **found >= (entry, start.line)).count();
        let shown = shown_matches(rows, start.line, &search.pattern);
        let spots = shown.get(nth).or(shown.last()).cloned().unwrap_or(start..start);
        Some(Place { entry, spot: Some(spots.start) }..Place { entry, spot: Some(spots.end) })
    }

    /// The top row of a screen that shows `place`: `top` if that does, else with it in the middle.
    pub fn reveal(&mut self, place: Place, top: At, height: usize) -> At {
        let at = self.find(place);
        if (top..self.down(top, height)).contains(&at) { top } else { self.up(at, height / 2) }
    }

    pub fn mark_matches(
        &self,
        lines: &[At],
        current: Option<Range<Place>>,
        theme: &Theme,
        paint: &mut impl FnMut(usize, Range<usize>, Style),
    ) {
        let Some(search) = &self.transcript.search else { return };
        let (mut scanned, mut shown) = (None, Vec::new());
        for (line, &at) in lines.iter().enumerate() {
            let Some(row) = self.row(at) else { continue };
            let key = (at.entry, row.spot().line);
            if scanned.replace(key) != Some(key) {
                shown = shown_matches(self.rows(at.entry), key.1, &search.pattern);
            }
            let (start, end) = (row.spot(), row.spot_at(usize::MAX));
            let reaching = &shown[shown.partition_point(|spots| spots.end <= start)..];
            for spots in reaching.iter().take_while(|spots| spots.start < end) {
                let place = Place { entry: at.entry, spot: Some(spots.start) };
                let style = match current.as_ref().is_some_and(|it| it.start == place) {
                    true => theme.warning.reversed().bold().underlined(),
                    false => theme.selection,
                };
                paint(line, row.cell_from(spots.start)..row.cell_from(spots.end), style.not_dim());
            }
        }
    }
}

/// The matches in the rows that show the source's `line`, read across their wrapping.
fn shown_matches(rows: &[Row], line: usize, pattern: &Regex) -> Vec<Range<Spot>> {
    let first = row_holding(rows, Spot { line, offset: 0 });
    let mut text = String::new();
    for row in rows[first..].iter().take_while(|row| row.spot().line == line) {
        text.extend(std::iter::repeat_n(' ', row.spot().offset - text.len()));
        text.push_str(row.body());
    }
    let spot = |offset| Spot { line, offset };
    pattern.find_iter(&text).map(|found| spot(found.start())..spot(found.end())).collect()
}
