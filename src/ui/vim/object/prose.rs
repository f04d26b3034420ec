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
    let grown = || text.rest(text.previous(sentences(pick, resting_after(text, at)).end));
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
    let end =
        if pieces % 2 == 1 && !(is_in_gap && last == next) { gap_start(text, last) } else { last };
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

pub fn paragraph(pick: Pick) -> Result<Span, Option<Span>> {
    let Pick { text, at, count, .. } = pick;
    let (around, line) = (pick.object.around, text.line_start(at));
    if let Some(anchor) = pick.anchor.filter(|&anchor| text.line_start(anchor) != line) {
        return grow(pick, anchor);
    }
    let (down, up) = (Runs { text, is_upward: false }, Runs { text, is_upward: true });
    let last = down.object(line, around).and_then(|last| down.after(last, count - 1, around).ok());
    let (mut first, last) = (up.end(line), last.ok_or(None)?);
    // With no blank lines after it, `ap` takes those before.
    if around && !is_white(text, first) && !is_white(text, last) {
        first = up.neighbour(first).map_or(first, |line| up.end(line));
    }
    // A selection of lines that starts where the paragraph does may be from the same keys.
    if pick.is_linewise && first == line {
        return grow(pick, pick.anchor.unwrap_or(at));
    }
    Ok(Span::new(first, last, Reach::Lines))
}

fn grow(Pick { text, at, count, object, .. }: Pick, anchor: usize) -> Result<Span, Option<Span>> {
    let runs = Runs { text, is_upward: anchor > text.line_end(at) };
    let span = |end| Span::new(anchor, end, Reach::Lines);
    runs.after(text.line_start(at), count, object.around).map(span).map_err(|end| Some(span(end)))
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

    /// The far end of `count` more objects past `line`. Fails with the end of those that there are.
    fn after(self, line: usize, count: usize, around: bool) -> Result<usize, usize> {
        (0..count).try_fold(line, |line, _| {
            let next = self.neighbour(line).ok_or(line)?;
            self.object(next, around).ok_or_else(|| self.end(next))
        })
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
