//! Picks lines from a task's output, and reports them no faster than a model should hear them.

use std::mem;
use std::time::Duration;

use regex::Regex;
use tokio::time::Instant;
use wych_widgets::text::printable;

use crate::domain::tasks::{MonitorId, News};

const INTERVAL: Duration = Duration::from_secs(5);
const MAX_REPORTS: usize = 20;
const MAX_LINES_A_REPORT: usize = 10;
/// How much of a line is searched, and how much of it is reported.
const MAX_LINE_BYTES: usize = 8192;
const MAX_SHOWN_BYTES: usize = 400;

pub struct Watch {
    pub pattern: Regex,
    pub max_matches: Option<usize>,
}

pub struct Monitor {
    pub id: MonitorId,
    watch: Watch,
    /// The line that has begun.
    line: Vec<u8>,
    found: Vec<String>,
    left_out: usize,
    matches: usize,
    reports: usize,
    quiet_until: Instant,
}

impl Monitor {
    pub fn new(id: MonitorId, watch: Watch, quiet_until: Instant) -> Self {
        let (line, found, left_out, matches, reports) = Default::default();
        Self { id, watch, line, found, left_out, matches, reports, quiet_until }
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece.iter().take(MAX_LINE_BYTES - self.line.len()));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let bytes = mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        // Colours must not part the words of a pattern.
        let line = printable(line.trim_end_matches(['\n', '\r']));
        if self.has_enough() || line.is_empty() || !self.watch.pattern.is_match(&line) {
            return;
        }
        self.matches += 1;
        match self.found.len() < MAX_LINES_A_REPORT {
            true => self.found.push(line[..line.floor_char_boundary(MAX_SHOWN_BYTES)].into()),
            false => self.left_out += 1,
        }
    }

    /// When it next has something to report.
    pub fn due(&self) -> Option<Instant> {
        (!self.found.is_empty()).then_some(self.quiet_until)
    }

    /// With no `now`, the output has ended, and nothing is held back.
    pub fn report(&mut self, now: Option<Instant>) -> Option<News> {
        if now.is_none() {
            self.end_line();
        }
        self.due().filter(|due| now.is_none_or(|now| now >= *due))?;
        self.quiet_until = now.unwrap_or(self.quiet_until) + INTERVAL;
        self.reports += 1;
        let (lines, left_out) = (mem::take(&mut self.found), mem::take(&mut self.left_out));
        Some(News::Matched { monitor: self.id, lines, left_out, is_last: self.is_spent() })
    }

    pub fn is_spent(&self) -> bool {
        self.reports == MAX_REPORTS || (self.has_enough() && self.found.is_empty())
    }

    fn has_enough(&self) -> bool {
        self.watch.max_matches == Some(self.matches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn monitor(max_matches: Option<usize>, at: Instant) -> Monitor {
        Monitor::new(
            MonitorId(1),
            Watch { pattern: Regex::new("an error$").unwrap(), max_matches },
            at,
        )
    }

    #[test]
    fn a_line_matches_across_pieces_and_colours_until_there_are_enough() {
        let at = Instant::now();
        let mut monitor = monitor(Some(2), at);
        for piece in ["fine\nan \x1b[31mer", "ror\x1b[0m\r\n2: an error\n3: an error\n"] {
            monitor.hear(piece.as_bytes());
        }
        let lines = vec!["an error".into(), "2: an error".into()];
        let news = News::Matched { monitor: MonitorId(1), lines, left_out: 0, is_last: true };
        assert_eq!(monitor.report(Some(at)), Some(news));
    }

    #[test]
    fn a_flood_is_reported_seldom_briefly_and_not_for_ever() {
        let start = Instant::now();
        let (mut monitor, mut reported) = (monitor(None, start), Vec::new());
        for second in 0..1000 {
            monitor.hear("an error\n".repeat(20).as_bytes());
            let now = start + Duration::from_secs(second);
            if let Some(News::Matched { lines, left_out, .. }) = monitor.report(Some(now)) {
                reported.push((second, lines.len(), left_out));
            }
            if monitor.is_spent() {
                break;
            }
        }
        assert_eq!(reported[..2], [(0, 10, 10), (5, 10, 90)]);
        assert_eq!(reported.len(), MAX_REPORTS);
    }
}
