//! `it` and `at`: an HTML or XML element.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::Pick;
use crate::ui::vim::motion::Reach;
use crate::ui::vim::region::Span;

struct Element {
    outer: Range<usize>,
    inner: Range<usize>,
}

pub fn pick(pick: Pick) -> Option<Span> {
    let text = pick.text;
    let (mut first, mut last) = pick.ends();
    let is_growing = pick.grows_from().is_some();
    if !is_growing {
        first = first.max(text.indent_end(first));
        // After a `<` that opens no tag, Vim looks from the next `>`.
        let before = &text[text.line_start(first)..text.next(first)];
        if before.rfind('<') > before.rfind('>') {
            first += text[first..].find('>').unwrap_or(0);
        }
        last = first;
    }
    let selected = first..text.next(last);
    let holds_selection = |Element { outer, .. }: &Element| {
        outer.contains(&first) && outer.contains(&last) && *outer != selected
    };
    // A tag that is never closed counts, but cannot be the one that is meant.
    let around = elements(&text, first).filter(|it| it.as_ref().is_none_or(holds_selection));
    let Element { outer, inner } = around.skip(pick.count - 1).flatten().next()?;
    let is_spent = pick.anchor.is_some() && (inner == selected || inner.is_empty());
    let range = if pick.object.around || is_spent { outer } else { inner };
    Some(Span::new(range.start, range.end, Reach::Exact))
}

/// The elements that are open at `at`, innermost first. `None` is one that is never closed.
fn elements(text: &str, at: usize) -> impl Iterator<Item = Option<Element>> {
    let mut closed: BTreeMap<Cow<str>, usize> = BTreeMap::new();
    // If a tag such as `<br>` is never closed, nor is an earlier one of its name.
    let mut unclosed = HashSet::new();
    let starts = memchr::memrchr_iter(b'<', &text.as_bytes()[..text.len().min(at + 1)]);
    starts.filter_map(|start| Tag::at(text, start)).filter_map(move |tag| {
        let depth = closed.entry(tag.folded_name()).or_default();
        if tag.closes || *depth > 0 {
            *depth =
                if tag.closes { *depth + usize::from(tag.range.end <= at) } else { *depth - 1 };
            return None;
        }
        if unclosed.contains(tag.name) {
            return Some(None);
        }
        let element = tag.element(text);
        unclosed.extend(element.is_none().then_some(tag.name));
        Some(element)
    })
}

struct Tag<'a> {
    range: Range<usize>,
    name: &'a str,
    closes: bool,
}

impl<'a> Tag<'a> {
    /// `None` also for one that closes itself.
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start + 1..];
        let length = rest.bytes().position(|byte| byte == b'<' || byte == b'>');
        let length = length.filter(|&at| rest[at..].starts_with('>'))?;
        let body = Some(&rest[..length]).filter(|body| !body.ends_with('/'))?;
        let name = body.trim_start_matches('/').split(char::is_whitespace).next()?;
        Some(Self { range: start..start + length + 2, name, closes: body.starts_with('/') })
    }

    fn folded_name(&self) -> Cow<'a, str> {
        let has_capital = self.name.bytes().any(|byte| byte.is_ascii_uppercase());
        if has_capital { self.name.to_ascii_lowercase().into() } else { self.name.into() }
    }

    /// The element that it opens.
    fn element(&self, text: &str) -> Option<Element> {
        let Range { start, end } = self.range;
        let later = text[end..].match_indices('<').filter_map(|(at, _)| Tag::at(text, end + at));
        let mut depth = 1;
        let close = later.filter(|tag| tag.name.eq_ignore_ascii_case(self.name)).find(|tag| {
            depth += if tag.closes { -1 } else { 1 };
            depth == 0
        })?;
        Some(Element { outer: start..close.range.end, inner: end..close.range.start })
    }
}
