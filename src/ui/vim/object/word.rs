//! `iw` and `aw`. To `iw`, the blanks between two words are a word too.

use super::Pick;
use crate::ui::vim::motion::word::{Reached, Words};
use crate::ui::vim::motion::{Reach, Target};
use crate::ui::vim::region::Span;

pub fn pick(pick: Pick, words: Words) -> Result<Span, Span> {
    let Pick { text, at, count, .. } = pick;
    let around = pick.object.around;
    // A selection grows away from its anchor.
    let grow = |anchor: usize, from: usize, count: usize| {
        (0..count).try_fold(Reach::Inclusive.to(from), |Target { at, .. }, _| match pick.anchor {
            Some(_) if at < anchor => {
                take_previous(words, at, around).map(|at| Reach::Inclusive.to(at))
            }
            _ => take_next(words, at, around),
        })
    };
    if let Some(anchor) = pick.grows_from() {
        return grow(anchor, at, count)
            .map(|end| span_from(anchor)(end.at))
            .map_err(span_from(anchor));
    }

    let mut start = words.run_start(at);
    let first = if words.is_blank(start) == around {
        word_end(words, start).map_err(span_from(at))?
    } else {
        let next = words.next_start_in_line(start).unwrap_or_else(|end| end);
        text.rest(text.previous(next))
    };
    let Target { at: end, reach, .. } = grow(start, first, count - 1).map_err(span_from(start))?;

    // With no space after it, `aw` takes the space before, unless that is the indent.
    if around && !words.is_blank(start) && !words.is_blank(end) {
        start =
            Some(text.skip_blanks_back(start)).filter(|&at| !text.starts_line(at)).unwrap_or(start);
    }
    Ok(Span::new(start, end, if pick.anchor.is_some() { Reach::Inclusive } else { reach }))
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
fn take_next(words: Words, end: usize, around: bool) -> Result<Target, usize> {
    let text = words.0;
    let start = text.after(end).find(|&at| text.can_rest(at)).ok_or(text.len())?;
    if words.is_blank(start) == around {
        return word_end(words, start).map(|at| Reach::Inclusive.to(at));
    }
    let next = words.next_start_in_line(start).unwrap_or_else(|end| end);
    // An empty line is a word that is nothing but its break.
    Ok(if text.starts_line(next) {
        Reach::Exclusive.to(next)
    } else {
        Reach::Inclusive.to(text.previous(next))
    })
}

/// The first character of the object that comes before the one that starts at `start`.
fn take_previous(words: Words, start: usize, around: bool) -> Reached {
    let text = words.0;
    let end = text.before(start).find(|&at| text.can_rest(at)).ok_or(start)?;
    if end == 0 {
        return Err(0);
    }
    // Blanks reach back to the word before, which Vim takes the first character of all to be.
    let second = text.next(0);
    Ok(match (words.is_blank(end), around) {
        (true, true) => words.previous_start(end).unwrap_or(0),
        (true, false) => words.run_start(end).max(second),
        (false, true) => text.skip_blanks_back(words.run_start(end)).max(second),
        (false, false) => words.run_start(end),
    })
}
