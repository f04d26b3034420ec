//! Fuzzy matching, in which each word of the query must occur in order, whatever its case.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// Only the start of a longer text is searched.
const MAX_TEXT_BYTES: usize = 4096;

pub struct Query {
    pattern: Pattern,
    matcher: Matcher,
    chars: Vec<char>,
}

impl Query {
    pub fn new(query: &str) -> Self {
        let mut config = Config::DEFAULT;
        config.prefer_prefix = true;
        let pattern =
            Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        Self { pattern, matcher: Matcher::new(config), chars: Vec::new() }
    }

    /// Higher is better; `None` is no match.
    pub fn score(&mut self, text: &str) -> Option<u32> {
        self.pattern.score(haystack(text, &mut self.chars), &mut self.matcher)
    }

    /// The positions in `texts` of those that match, best first, and in their own order when equal.
    pub fn rank<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let scored = texts.into_iter().enumerate();
        let scored = scored.filter_map(|(at, text)| Some((Reverse(self.score(text)?), at)));
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable();
        scored.into_iter().map(|(_, at)| at).collect()
    }

    /// The indices of the `char`s of `text` that match, in order.
    pub fn matched(&mut self, text: &str) -> Vec<u32> {
        let mut indices = Vec::new();
        let text = haystack(text, &mut self.chars);
        if self.pattern.indices(text, &mut self.matcher, &mut indices).is_none() {
            indices.clear();
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

/// `Utf32Str::new` would count graphemes in some texts and bytes in others.
fn haystack<'a>(text: &'a str, chars: &'a mut Vec<char>) -> Utf32Str<'a> {
    let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    if text.is_ascii() {
        return Utf32Str::Ascii(text.as_bytes());
    }
    chars.clear();
    chars.extend(text.chars());
    Utf32Str::Unicode(chars)
}
