//! Text with a caret and an undo history. Offsets are bytes, always on a character boundary.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

#[derive(Debug, Default)]
pub struct Buffer {
    text: String,
    caret: usize,
    done: Vec<Unit>,
    undone: Vec<Unit>,
    /// Whether the next change joins the last unit.
    is_open: bool,
}

/// The changes that one undo takes back, and where the caret was before them.
#[derive(Debug)]
struct Unit {
    changes: Vec<Change>,
    caret: usize,
}

/// `len` bytes at `start` took the place of `removed`.
#[derive(Debug)]
struct Change {
    start: usize,
    len: usize,
    removed: String,
}

impl Buffer {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn caret(&self) -> usize {
        self.caret
    }

    pub fn move_to(&mut self, offset: usize) {
        self.caret = offset;
        self.seal();
    }

    /// Ends the current unit of undo.
    pub fn seal(&mut self) {
        self.is_open = false;
    }

    /// Leaves the caret after the new text.
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        if range.is_empty() && text.is_empty() {
            return;
        }
        let caret = self.caret;
        self.caret = range.start + text.len();
        let change = self.splice(range, text);
        match self.done.last_mut().filter(|_| self.is_open) {
            Some(unit) => unit.changes.push(change),
            None => self.done.push(Unit { changes: vec![change], caret }),
        }
        self.is_open = true;
        self.undone.clear();
    }

    pub fn undo(&mut self) {
        let inverse = self.done.pop().map(|unit| self.revert(unit));
        self.undone.extend(inverse);
    }

    pub fn redo(&mut self) {
        let inverse = self.undone.pop().map(|unit| self.revert(unit));
        self.done.extend(inverse);
    }

    /// Takes a unit back, and returns the unit that takes that back.
    fn revert(&mut self, unit: Unit) -> Unit {
        let inverse = unit
            .changes
            .into_iter()
            .rev()
            .map(|Change { start, len, removed }| self.splice(start..start + len, &removed));
        let inverse = Unit { changes: inverse.collect(), caret: self.caret };
        self.move_to(unit.caret);
        inverse
    }

    fn splice(&mut self, range: Range<usize>, text: &str) -> Change {
        let removed = self.text[range.clone()].to_owned();
        self.text.replace_range(range.clone(), text);
        Change { start: range.start, len: text.len(), removed }
    }

    pub fn grapheme_before(&self) -> usize {
        self.before().grapheme_indices(true).next_back().map_or(0, |(start, _)| start)
    }

    pub fn grapheme_after(&self) -> usize {
        self.caret + self.after().graphemes(true).next().map_or(0, str::len)
    }

    pub fn line_start(&self) -> usize {
        self.before().rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub fn line_end(&self) -> usize {
        self.after().find('\n').map_or(self.text.len(), |newline| self.caret + newline)
    }

    /// The start of the word that the caret is in or after.
    pub fn word_before(&self, in_word: fn(char) -> bool) -> usize {
        self.caret - word_length(self.before().graphemes(true).rev(), in_word)
    }

    /// The end of the word that the caret is in or before.
    pub fn word_after(&self, in_word: fn(char) -> bool) -> usize {
        self.caret + word_length(self.after().graphemes(true), in_word)
    }

    fn before(&self) -> &str {
        &self.text[..self.caret]
    }

    fn after(&self) -> &str {
        &self.text[self.caret..]
    }
}

/// The bytes up to the far end of the first word.
fn word_length<'a>(graphemes: impl Iterator<Item = &'a str>, in_word: fn(char) -> bool) -> usize {
    let mut found = false;
    let span = graphemes.take_while(|grapheme| {
        let inside = grapheme.starts_with(in_word);
        found |= inside;
        inside || !found
    });
    span.map(str::len).sum()
}
