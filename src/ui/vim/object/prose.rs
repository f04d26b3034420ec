//! `is`, `as`, `ip` and `ap`. To the inner ones, the space between two is one too.

use std::ops::Range;

use super::Pick;
use crate::ui::vim::motion::Reach;
use crate::ui::vim::motion::prose::{next_sentence, past_blanks, past_indent, previous_sentence};
use crate::ui::vim::region::Span;
use crate::ui::vim::text::Text;

pub fn sentence(pick: Pick) -> Span {
    let Pick { text, at, .. } = pick;
    let (anchor, end) = match pick.grows_from() {
        Some(anchor) if anchor > at => (anchor, grow_back(pick)),
        Some(anchor) => (anchor, grow_forward(pick)),
        None => {
            let Range { start, end } = sentences(pick, past_indent(text, at));
            match resting_before(text, end) {
                last if pick.anchor.is_none() => return whole(text, start, last),
                // A selection of one character could not be told from none, so it goes on.
                last if last == start && start < at => (at, start),
                last if last == start => {
                    let is_ahead = start == resting_after(text, past_blanks(text, at));
                    (at, resting_before(text, reach(pick, start, !is_ahead)))
                }
                last => (start, last),
            }
        }
    };
    Span::new(anchor, end, Reach::Inclusive)
}

/// For an operator, a sentence that ends its line comes with the break.
fn whole(text: Text, start: usize, last: usize) -> Span {
    match text.after(last).find(|&at| text.can_rest(at)) {
        Some(end) => Span::new(start, end, Reach::Exclusive),
        None => Span::new(start, last, Reach::Inclusive),
    }
}

/// From the start of the sentence or the gap at `at`, as many as are asked for.
fn sentences(pick: Pick, at: usize) -> Range<usize> {
    let (text, around) = (pick.text, pick.object.around);
    if past_blanks(text, at) == boundary(text, at) {
        let end = reach(pick, at, true);
        // With the space before it, `as` takes none after, nor any before its last character.
        let last = resting_before(text, end);
        let gap = gap_start(text, last);
        let is_trimmed = around && gap < last && past_blanks(text, end) == end;
        return gap_start(text, at)..if is_trimmed { gap } else { end };
    }
    let start = start_of(text, at);
    let end = reach(pick, start, false);
    // With no space after it, `as` takes the space before.
    let lacks_gap = around && !text.is_blank(resting_before(text, end));
    (if lacks_gap { gap_start(text, start) } else { start })..end
}

/// Sentences and the gaps between them take turns.
fn pieces(pick: Pick) -> usize {
    if pick.object.around { pick.count * 2 } else { pick.count }
}

/// The end of as many pieces as are asked for, counting the one at `at`.
fn reach(pick: Pick, at: usize, is_in_gap: bool) -> usize {
    let (text, pieces) = (pick.text, pieces(pick) + usize::from(is_in_gap));
    let next = (0..pieces.div_ceil(2)).try_fold(at, |at, _| next_sentence(text, at));
    let next = next.unwrap_or(text.len());
    if pieces % 2 == 1 { gap_start(text, next) } else { next }
}

/// The last character of as many pieces after the cursor as are asked for.
fn grow_forward(pick: Pick) -> usize {
    let Pick { text, at, .. } = pick;
    let (from, next) = (resting_after(text, at), boundary(text, at));
    let is_in_gap = from != next && past_blanks(text, from) == next;
    resting_before(text, reach(pick, if from == next { from } else { at }, is_in_gap))
}

/// The start of as many pieces before the cursor as are asked for.
fn grow_back(pick: Pick) -> usize {
    let Pick { text, at, .. } = pick;
    let (from, first) = if start_of(text, at) == at { (at, 0) } else { (boundary(text, at), 1) };
    let step = |at, piece: usize| match gap_start(text, at) {
        gap if piece.is_multiple_of(2) && (pick.object.around || text.is_blank(gap)) => Some(gap),
        _ => previous_sentence(text, at),
    };
    (first..first + pieces(pick)).try_fold(from, step).unwrap_or(0)
}

/// Where the sentence at `at` ends, with the gap after it.
fn boundary(text: Text, at: usize) -> usize {
    next_sentence(text, at).unwrap_or(text.len())
}

/// Where the sentence at `at` starts, which is where `(` leads from its end.
fn start_of(text: Text, at: usize) -> usize {
    previous_sentence(text, boundary(text, at)).unwrap_or(0)
}

fn resting_before(text: Text, at: usize) -> usize {
    text.rest(text.previous(at))
}

fn resting_after(text: Text, at: usize) -> usize {
    text.after(at).find(|&at| text.can_rest(at)).unwrap_or(text.len())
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
