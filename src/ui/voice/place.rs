//! Puts dictated text into the draft, and takes it out again.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::ui::composer::Composer;

/// The last run of dictated text, which the user may since have moved or changed.
#[derive(Debug, Default)]
pub struct Placed {
    start: usize,
    pub text: String,
}

impl Placed {
    /// In Vim's Normal mode the caret is `on` a character, and the text goes after that word.
    pub fn add(&mut self, text: &str, composer: &mut Composer, is_on: bool) {
        let mut at = composer.buffer.caret();
        if is_on {
            let rest = &composer.text()[at..];
            at += rest.find(char::is_whitespace).unwrap_or(rest.len());
            at = composer.token_at(at).filter(|token| token.start < at).map_or(at, |it| it.end);
        }
        if self.range(composer).is_none_or(|range| range.end != at) {
            *self = Self { start: at, text: String::new() };
        }
        let (before, after) = composer.text().split_at(at);
        // Nothing that was heard may make the draft a command.
        let sigil = |c: char| before.trim().is_empty() && "!/# ".contains(c);
        let text = text.trim_start_matches(sigil);
        if text.is_empty() {
            return;
        }
        // The engine ends a clip with a full stop, and only the next shows if the sentence goes on.
        let first = text.split([' ', ',']).next().unwrap_or_default();
        let goes_on = first.chars().all(char::is_lowercase) && self.text.ends_with('.');
        let kept = if goes_on { self.text.trim_end_matches('.').len() } else { self.text.len() };
        let from = self.start + kept;
        let new = format!("{}{text}", joint(&before[..from], text));
        let gap = if after.starts_with(char::is_alphanumeric) { joint(text, after) } else { "" };
        composer.replace(from..at, &format!("{new}{gap}"));
        // Normal mode rests on the last character, as it does after a put.
        let last = new.graphemes(true).next_back().filter(|_| is_on).map_or(0, str::len);
        composer.buffer.move_to(from + new.len() - last);
        self.text.replace_range(kept.., &new);
    }

    /// False if it is no longer there as it was put. One undo brings it back.
    pub fn remove(&self, composer: &mut Composer) -> bool {
        self.range(composer).map(|range| composer.replace(range, "")).is_some()
    }

    fn range(&self, composer: &Composer) -> Option<Range<usize>> {
        let range = self.start..self.start + self.text.len();
        (!range.is_empty() && composer.text().get(range.clone())? == self.text).then_some(range)
    }
}

/// The space between two texts, if they need one.
pub fn joint(before: &str, after: &str) -> &'static str {
    // Chinese and Japanese, with their punctuation.
    let is_unspaced = |c: char| matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    let is_open = |c: char| c.is_whitespace() || "([{".contains(c) || is_unspaced(c);
    let needs_one = before.ends_with(|c| !is_open(c)) && after.starts_with(|c| !is_unspaced(c));
    if needs_one { " " } else { "" }
}
