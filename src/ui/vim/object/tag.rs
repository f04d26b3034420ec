//! `it` and `at`: an HTML or XML element.

use std::collections::HashMap;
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
        last = first;
    }
    let selected = first..text.next(last);
    let holds_selection = |Element { outer, .. }: &Element| {
        outer.contains(&first) && outer.contains(&last) && *outer != selected
    };
    let Element { outer, inner } = elements(&text).filter(holds_selection).nth(pick.count - 1)?;
    let is_spent = pick.anchor.is_some() && (inner == selected || inner.is_empty());
    let range = if pick.object.around || is_spent { outer } else { inner };
    Some(Span::new(range.start, range.end, Reach::Exact))
}

/// In the order in which they end, so an element comes before those around it.
fn elements(text: &str) -> impl Iterator<Item = Element> {
    let mut open: HashMap<String, Vec<Range<usize>>> = HashMap::new();
    text.match_indices('<').filter_map(move |(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.find(['<', '>']).filter(|&at| rest[at..].starts_with('>'))?;
        let (tag, body) = (start..start + length + 2, &rest[..length]);
        if let Some(name) = body.strip_prefix('/') {
            let opening = open.get_mut(&name.to_lowercase())?.pop()?;
            return Some(Element { outer: opening.start..tag.end, inner: opening.end..tag.start });
        }
        let name = body.split(char::is_whitespace).next().filter(|_| !body.ends_with('/'))?;
        open.entry(name.to_lowercase()).or_default().push(tag);
        None
    })
}
