//! The input box.

mod buffer;
pub mod view;

use std::mem;
use std::ops::Range;

pub use buffer::Buffer;
use wych_widgets::editor;
use wych_widgets::text::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Left,
    Right,
    Up,
    Down,
    WordLeft,
    WordRight,
    LineStart,
    LineEnd,
    Newline,
    Backspace,
    Delete,
    KillWordLeft,
    KillToSpace,
    KillWordRight,
    KillToLineStart,
    KillToLineEnd,
    Yank,
    Undo,
    Redo,
}

#[derive(Debug, Default)]
pub struct Composer {
    pub buffer: Buffer,
    killed: String,
    /// The column that a run of ups and downs aims for.
    goal: Option<usize>,
}

impl Composer {
    pub fn text(&self) -> &str {
        self.buffer.text()
    }

    pub fn is_empty(&self) -> bool {
        self.text().is_empty()
    }

    pub fn type_char(&mut self, c: char) {
        if c.is_whitespace() {
            self.buffer.seal();
        }
        self.insert(c.encode_utf8(&mut [0; 4]));
    }

    pub fn paste(&mut self, text: &str) {
        // Terminals send a pasted line break as a carriage return.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.replace(self.buffer.caret()..self.buffer.caret(), &printable(&text));
    }

    /// Empties the box. One undo brings the text back.
    pub fn clear(&mut self) {
        self.set("");
    }

    /// Puts `text` in the draft's place. One undo brings the draft back.
    pub fn set(&mut self, text: &str) {
        self.replace(0..self.text().len(), text);
    }

    /// Takes the text out to be sent, and starts afresh.
    pub fn take(&mut self) -> String {
        mem::take(&mut self.buffer).text().trim_end().to_owned()
    }

    /// Puts prompts that were never sent in front of the draft.
    pub fn restore(&mut self, prompts: &[String]) {
        if !prompts.is_empty() {
            let gap = if self.is_empty() { "" } else { "\n\n" };
            self.replace(0..0, &(prompts.join("\n\n") + gap));
            self.buffer.move_to(self.text().len());
        }
    }

    /// `columns` is the screen's width, on which up and down depend.
    pub fn edit(&mut self, edit: Edit, columns: u16) {
        let goal = self.goal.take();
        let buffer = &mut self.buffer;
        let caret = buffer.caret();
        let in_word = char::is_alphanumeric;
        match edit {
            Edit::Left => buffer.move_to(buffer.grapheme_before()),
            Edit::Right => buffer.move_to(buffer.grapheme_after()),
            Edit::Up | Edit::Down => self.move_by_row(edit == Edit::Up, goal, columns),
            Edit::WordLeft => buffer.move_to(buffer.word_before(in_word)),
            Edit::WordRight => buffer.move_to(buffer.word_after(in_word)),
            Edit::LineStart => buffer.move_to(buffer.line_start()),
            Edit::LineEnd => buffer.move_to(buffer.line_end()),
            Edit::Newline => self.type_char('\n'),
            Edit::Backspace => buffer.replace(buffer.grapheme_before()..caret, ""),
            Edit::Delete => buffer.replace(caret..buffer.grapheme_after(), ""),
            Edit::KillWordLeft => self.kill(self.buffer.word_before(in_word)..caret),
            Edit::KillToSpace => self.kill(self.buffer.word_before(|c| !c.is_whitespace())..caret),
            Edit::KillWordRight => self.kill(caret..self.buffer.word_after(in_word)),
            // At the edge of a line, these two take the line break.
            Edit::KillToLineStart => {
                self.kill(self.buffer.line_start().min(self.buffer.grapheme_before())..caret);
            }
            Edit::KillToLineEnd => {
                self.kill(caret..self.buffer.line_end().max(self.buffer.grapheme_after()));
            }
            Edit::Yank => self.replace(caret..caret, &self.killed.clone()),
            Edit::Undo => buffer.undo(),
            Edit::Redo => buffer.redo(),
        }
    }

    fn move_by_row(&mut self, up: bool, goal: Option<usize>, columns: u16) {
        let (text, caret) = (self.buffer.text(), self.buffer.caret());
        let width = view::text_width(columns).into();
        let column = goal.unwrap_or_else(|| editor::column(text, caret, width));
        let row = if up {
            editor::rows_above(text, caret, width).next()
        } else {
            editor::rows_from(text, caret, width).nth(1)
        };
        let edge = if up { 0 } else { text.len() };
        self.buffer.move_to(row.map_or(edge, |row| editor::offset_in(text, row, column, width)));
        self.goal = Some(column);
    }

    fn insert(&mut self, text: &str) {
        self.goal = None;
        self.buffer.replace(self.buffer.caret()..self.buffer.caret(), text);
    }

    fn kill(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.killed = self.text()[range.clone()].to_owned();
            self.replace(range, "");
        }
    }

    /// A change that is one unit of undo.
    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.goal = None;
        self.buffer.seal();
        self.buffer.replace(range, text);
        self.buffer.seal();
    }
}
