//! Text between quotes or brackets.

use super::Pick;
use crate::ui::vim::command::Way;
use crate::ui::vim::motion::Reach;
use crate::ui::vim::motion::pair::Scan;
use crate::ui::vim::region::Span;

pub fn quoted(pick: Pick, quote: char) -> Option<Span> {
    let Pick { text, at, .. } = pick;
    let line = text.line(at);
    let is_quote = |&at: &usize| text.char(at) == quote && !text.is_escaped(at);
    let quotes: Vec<usize> = text.within(line.clone()).filter(is_quote).collect();
    // On a quote, only counting from the start of the line tells whether it opens or closes.
    let index = match quotes.binary_search(&at) {
        Ok(index) => index - index % 2,
        Err(index) => index.saturating_sub(1),
    };
    let (open, close) = (*quotes.get(index)?, *quotes.get(index + 1)?);

    let inner = open + 1..close;
    let is_selected =
        pick.grows_from().is_some() && pick.ends() == (inner.start, text.previous(close));
    let range = match pick.object.around {
        true if text.is_blank(close + 1) => open..text.skip_blanks(close + 1),
        true => text.skip_blanks_back(open)..close + 1,
        false if pick.count > 1 || is_selected => open..close + 1,
        false if inner.is_empty() && pick.anchor.is_some() => open..close + 1,
        false => inner,
    };
    // A selection that has a quote in it grows only at its end.
    let (first, last) = pick.ends();
    let has_quote = first < last && text[first..text.next(last)].contains(quote);
    Some(Span::new(if has_quote { first } else { range.start }, range.end, Reach::Exact))
}

pub fn bracketed(pick: Pick, pair: (char, char)) -> Option<Span> {
    let text = pick.text;
    let scan = |way, skips_strings| Scan { text, pair, way, is_escaped: false, skips_strings };
    let outward = |at| scan(Way::Back, false).unmatched(at);
    let ahead = |at| scan(Way::Forward, false).unbalanced(at, pair.0);

    let (mut from, last) = pick.ends();
    if pick.grows_from().is_none() {
        if pair.0 == '{' {
            from = from.max(text.indent_end(from));
        }
        from += usize::from(text.char(from) == pair.0);
    }
    // Outside all brackets, the next ones are meant.
    let mut open = match outward(from) {
        Some(open) => (1..pick.count).try_fold(open, |at, _| outward(at))?,
        None => (0..pick.count).try_fold(from, |at, _| ahead(at))?,
    };
    loop {
        let close = scan(Way::Forward, true).unmatched(open)?;
        if pick.object.around {
            return Some(Span::new(open, close, Reach::Inclusive));
        }
        let span = inside(pick, open, close);
        if pick.anchor.is_some() && span.start == span.end {
            return None;
        }
        // A selection that already holds all of it grows to the next pair out.
        let end = text.rest(text.previous(span.end));
        if pick.anchor.is_none() || span.start < pick.ends().0 || end > last || span.start == end {
            return Some(span);
        }
        open = outward(open)?;
    }
}

/// Leaves out the line breaks and indent that only set the brackets on lines of their own.
fn inside(Pick { text, .. }: Pick, open: usize, close: usize) -> Span {
    let start = if text.ends_line(open + 1) { open + 2 } else { open + 1 };
    let end = if text.indent_end(close) == close { text.line_start(close) } else { close };
    Span::new(start, end.max(start), Reach::Exclusive)
}
