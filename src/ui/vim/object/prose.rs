//! `is`, `as`, `ip` and `ap`. To the inner ones, the space between two is one too.

use std::ops::Range;

use super::Pick;
use crate::ui::vim::motion::Reach;
use crate::ui::vim::motion::prose::{
    next_sentence, past_indent, previous_sentence, starts_sentence,
};
use crate::ui::vim::region::Span;
use crate::ui::vim::text::Text;

pub fn sentence(pick: Pick) -> Span {
    let Pick { text, at, count, .. } = pick;
    let last_of = |range: Range<usize>| text.rest(text.previous(range.end)).max(range.start);
    let grown = || last_of(sentences(pick, resting_after(text, at)));
    let (anchor, end) = match pick.grows_from() {
        Some(anchor) if anchor > at => {
            (anchor, (0..count).try_fold(at, |at, _| previous_sentence(text, at)).unwrap_or(0))
        }
        Some(anchor) => (anchor, grown()),
        None => {
            let range = sentences(pick, past_indent(text, at));
            match (pick.anchor, last_of(range.clone())) {
                (None, _) => return Span::new(range.start, range.end, Reach::Exclusive),
                // A selection of one character could not be told from none, and so never grow.
                (Some(_), last) if last == range.start => (last, grown()),
                (Some(_), last) => (range.start, last),
            }
        }
    };
    Span::new(anchor, end, Reach::Inclusive)
}

/// From the start of the sentence or the gap at `at`, as many as are asked for.
fn sentences(Pick { text, count, object, .. }: Pick, at: usize) -> Range<usize> {
    let next = next_sentence(text, at).unwrap_or(text.len());
    let is_in_gap = gap_start(text, next) <= at && text.is_blank(at);
    let mut start = match at {
        _ if is_in_gap => gap_start(text, next),
        _ if starts_sentence(text, at) || text.is_empty_line(at) => at,
        _ => previous_sentence(text, at).unwrap_or(0),
    };
    // Sentences and the gaps between them take turns.
    let pieces = if object.around { count * 2 } else { count } + usize::from(is_in_gap);
    let last = (1..pieces.div_ceil(2)).try_fold(next, |at, _| next_sentence(text, at));
    let last = last.unwrap_or(text.len());
    let end = if pieces % 2 == 1 { gap_start(text, last) } else { last };
    if object.around && !is_in_gap && !text.is_blank(text.rest(text.previous(end))) {
        start = gap_start(text, start);
    }
    start..if end > start && !text.can_rest(end) { text.next(end) } else { end }
}

fn resting_after(text: Text, at: usize) -> usize {
    text.after(at).find(|&at| text.can_rest(at)).unwrap_or(at)
}

/// Where the blanks before `at` begin, which may be on an earlier line.
fn gap_start(text: Text, at: usize) -> usize {
    let earlier = text.before(at).filter(|&at| text.can_rest(at));
    earlier.take_while(|&at| text.is_blank(at)).last().unwrap_or(at)
}

pub fn paragraph(pick: Pick) -> Option<Span> {
    let Pick { text, count, .. } = pick;
    let around = pick.object.around;
    let line = text.line_start(pick.at);
    let anchor = pick.anchor.filter(|&anchor| text.line_start(anchor) != line);
    let is_upward = anchor.is_some_and(|anchor| anchor > line);
    let onward = Runs { text, is_upward };
    let backward = Runs { text, is_upward: true };

    let mut last = match anchor {
        Some(_) => onward.object(onward.neighbour(line)?, around)?,
        None => onward.object(line, around)?,
    };
    for _ in 1..count {
        last = onward.object(onward.neighbour(last)?, around)?;
    }
    let mut first = backward.end(line);
    // With no blank lines after it, `ap` takes those before.
    if around && !is_white(text, first) && !is_white(text, last) {
        first = backward.neighbour(first).map_or(first, |line| backward.end(line));
    }
    Some(Span::new(anchor.unwrap_or(first), last, Reach::Lines))
}

fn is_white(text: Text, line: usize) -> bool {
    text.ends_line(text.skip_blanks(line))
}

/// Walks over runs of lines that are all blank, or all not.
#[derive(Clone, Copy)]
struct Runs<'a> {
    text: Text<'a>,
    is_upward: bool,
}

impl Runs<'_> {
    fn neighbour(self, line: usize) -> Option<usize> {
        if self.is_upward { self.text.above(line).next() } else { self.text.below(line).next() }
    }

    fn end(self, line: usize) -> usize {
        let kind = is_white(self.text, line);
        let lines = std::iter::successors(Some(line), |&line| self.neighbour(line));
        lines.take_while(|&line| is_white(self.text, line) == kind).last().unwrap_or(line)
    }

    /// The far end of the object that begins at `line`. Blank lines alone are no paragraph.
    fn object(self, line: usize, around: bool) -> Option<usize> {
        let end = self.end(line);
        match self.neighbour(end) {
            Some(next) if around => Some(self.end(next)),
            None if around && is_white(self.text, line) => None,
            _ => Some(end),
        }
    }
}
