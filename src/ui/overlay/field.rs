//! One line of text to type: by itself as a [`Field`], and as a picker's query.

use std::fmt;

use unicode_segmentation::UnicodeSegmentation;
use wych_widgets::text::{Row, Styled, Wrap, printable, truncate_start};

use super::{Canvas, Input, Panel, Response, Text, Wants, Widget};
use crate::ui::composer::{Buffer, Edit};
use crate::ui::keymap::{Action, Keymap};

const MARK: &str = "› ";

/// Asks for one line: `Field::new("API key").intro("Paste it here.").masked()`.
#[derive(Debug, Default)]
pub struct Field {
    title: String,
    intro: Text,
    line: Line,
    /// Shown until the text next changes: why it was refused, say.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entered {
    /// Trimmed, and perhaps empty.
    Text(String),
    Cancelled,
}

impl Field {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// What is said above the line.
    pub fn intro(self, intro: impl Into<Text>) -> Self {
        Self { intro: intro.into(), ..self }
    }

    /// What the line holds at first.
    pub fn text(mut self, text: &str) -> Self {
        self.line.insert(text);
        self
    }

    pub fn placeholder(mut self, placeholder: impl Into<String>) -> Self {
        self.line.placeholder = placeholder.into();
        self
    }

    /// Shows a dot for each character.
    pub fn masked(mut self) -> Self {
        self.line.is_masked = true;
        self
    }
}

impl Widget for Field {
    type Outcome = Entered;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Entered> {
        match input {
            Input::Accept => Response::Outcome(Entered::Text(self.line.text().trim().into())),
            Input::Line(line) => {
                let line = if line.is_empty() { self.line.text() } else { line };
                Response::Outcome(Entered::Text(line.trim().into()))
            }
            Input::Cancel => Response::Outcome(Entered::Cancelled),
            _ if self.line.edit(input, canvas.keymap) => {
                self.error = None;
                Response::Handled
            }
            _ => Response::Ignored,
        }
    }

    fn view(&self, canvas: Canvas) -> Panel {
        let error = self.error.as_ref().map(|error| Styled::new(error, canvas.theme.error));
        let wrap = Wrap::words(canvas.width);
        let error: Vec<_> = error.iter().flat_map(|error| wrap.line(error)).collect();
        let mut rows =
            self.intro.head(canvas, canvas.body_height().saturating_sub(error.len() + 1));
        let (line, column) = self.line.view(canvas);
        let caret = Some((rows.len(), column));
        rows.push(line);
        rows.extend(error);
        let keys = [("Enter", "accepts"), ("Esc", "cancels")];
        canvas.frame(&self.title, "", Panel { rows, caret }, &keys)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        let how = match self.line.text() {
            _ if self.line.is_masked => "Type it unseen. Ctrl+C cancels.".into(),
            "" => "Type it. Ctrl+C cancels.".into(),
            text => format!("Type it, or nothing for {text}. Ctrl+C cancels."),
        };
        let error = self.error.clone().unwrap_or_default();
        let wants = if self.line.is_masked { Wants::Secret } else { Wants::Line };
        (super::page::lines([error, self.title.clone(), self.intro.spoken(), how]), wants)
    }
}

#[derive(Default)]
pub struct Line {
    buffer: Buffer,
    pub placeholder: String,
    is_masked: bool,
}

/// The text may be a secret.
impl fmt::Debug for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Line").field(&self.shown(self.text())).finish()
    }
}

impl Line {
    pub fn text(&self) -> &str {
        self.buffer.text()
    }

    pub fn clear(&mut self) {
        self.buffer = Buffer::default();
    }

    pub fn insert(&mut self, text: &str) {
        let text = text.trim_matches(['\r', '\n']).replace(['\r', '\n', '\t'], " ");
        self.buffer.replace(self.buffer.caret()..self.buffer.caret(), &printable(&text));
    }

    /// False if `input` is not about text.
    pub fn edit(&mut self, input: &Input, keymap: &Keymap) -> bool {
        match input {
            Input::Paste(text) => self.insert(text),
            Input::Key(key) => match (key.typed(), keymap.action(*key)) {
                (Some(c), _) => self.insert(c.encode_utf8(&mut [0; 4])),
                (_, Some(Action::Edit(edit))) => self.apply(edit),
                (_, Some(Action::Find)) => self.apply(Edit::Right),
                (_, Some(Action::DeleteOrQuit)) => self.apply(Edit::Delete),
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    fn apply(&mut self, edit: Edit) {
        let buffer = &mut self.buffer;
        let (caret, in_word) = (buffer.caret(), char::is_alphanumeric);
        let (to, deletes) = match edit {
            Edit::Left | Edit::Backspace => (buffer.grapheme_before(), edit != Edit::Left),
            Edit::Right | Edit::Delete => (buffer.grapheme_after(), edit != Edit::Right),
            Edit::WordLeft | Edit::KillWordLeft | Edit::KillToSpace => {
                (buffer.word_before(in_word), edit != Edit::WordLeft)
            }
            Edit::WordRight | Edit::KillWordRight => {
                (buffer.word_after(in_word), edit != Edit::WordRight)
            }
            Edit::LineStart | Edit::KillToLineStart => (0, edit != Edit::LineStart),
            Edit::LineEnd | Edit::KillToLineEnd => (buffer.text().len(), edit != Edit::LineEnd),
            _ => return,
        };
        if deletes { buffer.replace(caret.min(to)..caret.max(to), "") } else { buffer.move_to(to) }
    }

    /// The row, scrolled so that the caret shows, and the caret's column.
    pub fn view(&self, canvas: Canvas) -> (Row, usize) {
        let theme = canvas.theme;
        let mark = Styled::new(MARK, theme.accent);
        let room = canvas.width.saturating_sub(mark.width() + 1);
        let (before, after) = self.text().split_at(self.buffer.caret());
        let line = mark.with(&truncate_start(&self.shown(before), room), theme.text);
        let column = line.width();
        let line = match self.text() {
            "" => line.with(&self.placeholder, theme.dim),
            _ => line.with(&self.shown(after), theme.text),
        };
        (line.truncated(canvas.width).into(), column)
    }

    fn shown(&self, text: &str) -> String {
        if self.is_masked { "•".repeat(text.graphemes(true).count()) } else { text.into() }
    }
}
