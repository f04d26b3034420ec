//! `iw` and `aw`. To `iw`, the blanks between two words are a word too.

use super::Pick;
use crate::ui::vim::motion::Reach;
use crate::ui::vim::motion::word::{Reached, Words};
use crate::ui::vim::region::Span;

pub fn pick(pick: Pick, words: Words) -> Result<Span, Span> {
    let Pick { text, at, count, .. } = pick;
    let around = pick.object.around;
    if let Some(anchor) = pick.grows_from() {
        let step = if at < anchor { take_previous } else { take_next };
        let reached = (0..count).try_fold(at, |at, _| step(words, at, around));
        return reached.map(span_from(anchor)).map_err(span_from(anchor));
    }

    let mut start = words.run_start(at);
    let first = if words.is_blank(start) == around {
        word_end(words, start).map_err(span_from(at))?
    } else {
        let next = words.next_start_in_line(start).unwrap_or_else(|end| end);
        text.rest(text.previous(next))
    };
    let end = (1..count)
        .try_fold(first, |at, _| take_next(words, at, around))
        .map_err(span_from(start))?;
    // Having stepped onto an empty line, it has taken the line break after it.
    let is_past =
        count > 1 && text.starts_line(end) && text.is_empty_line(end.max(1) - 1) && !around;

    // With no space after it, `aw` takes the space before, unless that is the indent.
    if around && !words.is_blank(start) && !words.is_blank(end) {
        start =
            Some(text.skip_blanks_back(start)).filter(|&at| !text.starts_line(at)).unwrap_or(start);
    }
    let reach = if is_past && pick.anchor.is_none() { Reach::Exclusive } else { Reach::Inclusive };
    Ok(Span::new(start, end, reach))
}

fn span_from(start: usize) -> impl Fn(usize) -> Span {
    move |end| Span::new(start, end, Reach::Inclusive)
}

/// The end of the word at or after `from`, or an empty line before it.
fn word_end(words: Words, from: usize) -> Reached {
    let text = words.0;
    if words.is_end(from) {
        return Ok(from);
    }
    text.after(from).find(|&at| words.is_end(at) || text.is_empty_line(at)).ok_or(text.len())
}

/// The last character of the object that comes after the one that ends at `end`.
fn take_next(words: Words, end: usize, around: bool) -> Reached {
    let text = words.0;
    let start = text.after(end).find(|&at| text.can_rest(at)).ok_or(text.len())?;
    if words.is_blank(start) == around {
        return word_end(words, start);
    }
    let next = words.next_start_in_line(start).unwrap_or_else(|end| end);
    Ok(if text.starts_line(next) { next } else { text.previous(next) })
}

/// The first character of the object that comes before the one that starts at `start`.
fn take_previous(words: Words, start: usize, around: bool) -> Reached {
    let text = words.0;
    let end = text.before(start).find(|&at| text.can_rest(at)).ok_or(start)?;
    if end == 0 {
        return Err(0);
    }
    Ok(match (words.is_blank(end), around) {
        (true, true) => words.previous_start(end).unwrap_or(0),
        (false, true) => text.skip_blanks_back(words.run_start(end)),
        (_, false) => words.run_start(end),
    })
}
