//! Text to read: by itself as a scrolling [`Page`], and as an introduction or a preview.

use wych_widgets::text::{Controls, Row, Styled, Wrap};
use wych_widgets::{diff, markdown};

use super::{Canvas, Input, Panel, Response, Wants, Widget};
use crate::domain::Key;

/// A generous guess, for finding how much of a text can be on screen.
const BYTES_PER_CELL: usize = 4;
const MAX_NAME_CELLS: usize = 28;

/// A `&str` or a `String` converts to `Plain`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Text {
    #[default]
    None,
    Plain(String),
    Markdown(String),
    Lines(Vec<Styled>),
    /// Names, each with what it means.
    Table(Vec<(String, String)>),
    /// In unified form. The path picks the highlighting.
    Diff {
        path: String,
        hunks: String,
    },
    /// With a blank row between them.
    Parts(Vec<Text>),
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Self::Plain(text.into())
    }
}

impl Text {
    /// The first `count` rows, at a cost that does not depend on what follows them.
    pub(super) fn head(&self, canvas: Canvas, count: usize) -> Vec<Row> {
        let Canvas { width, theme, .. } = canvas;
        let bytes = count.saturating_mul(width * BYTES_PER_CELL);
        let start = |text: &str| text.floor_char_boundary(bytes);
        let wrap = Wrap::words(width);
        let mut rows: Vec<_> = match self {
            Self::None => Vec::new(),
            Self::Plain(text) => {
                wrap.text(&text[..start(text)], theme.text, Controls::Strip).take(count).collect()
            }
            Self::Markdown(text) => markdown::render(&text[..start(text)], width, theme),
            Self::Lines(lines) => lines.iter().flat_map(|it| wrap.line(it)).take(count).collect(),
            Self::Table(entries) => table(entries, canvas),
            Self::Diff { path, hunks } => {
                diff::rows(path, hunks, width, theme).take(count).collect()
            }
            Self::Parts(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| part.head(canvas, count)).collect();
                parts.join(&Row::default())
            }
        };
        rows.truncate(count);
        rows
    }

    /// As lines without colour or decoration.
    pub fn spoken(&self) -> String {
        match self {
            Self::None => String::new(),
            Self::Plain(text) | Self::Markdown(text) | Self::Diff { hunks: text, .. } => {
                text.clone()
            }
            Self::Lines(styled) => lines(styled.iter().map(|line| undecorated(line.text()))),
            Self::Table(entries) => lines(entries.iter().map(|(name, meaning)| {
                if meaning.is_empty() { name.clone() } else { format!("{name}: {meaning}") }
            })),
            Self::Parts(parts) => lines(parts.iter().map(Self::spoken)),
        }
    }
}

/// Those that are not empty, one to a line.
pub(super) fn lines(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Without the rules and bars that a screen reader would spell out.
fn undecorated(line: &str) -> String {
    line.replace(|c| matches!(c, '\u{2500}'..='\u{259f}'), "").trim_end().into()
}

/// An entry without a meaning is a heading. A name too long for its column has a row to itself.
fn table(entries: &[(String, String)], Canvas { width, theme, .. }: Canvas) -> Vec<Row> {
    let names = entries.iter().filter(|(_, meaning)| !meaning.is_empty());
    let names = names.map(|(name, _)| Styled::new(name, theme.text).width() + 2);
    let column =
        names.filter(|cells| *cells <= MAX_NAME_CELLS.min(width * 2 / 5)).max().unwrap_or(2);
    let mut rows = Vec::new();
    for (name, meaning) in entries {
        let style = if meaning.is_empty() { theme.heading } else { theme.accent };
        let mut name = Styled::new(name, style);
        if meaning.is_empty() || name.width() + 2 > column {
            rows.extend(Wrap::words(width).line(std::mem::take(&mut name)));
        }
        name.push(&" ".repeat(column - name.width()), theme.text);
        rows.extend(Wrap::words(width).hanging(name).text(meaning, theme.text, Controls::Strip));
    }
    rows
}

/// `Page::new("Cost", Text::Markdown(report))`. Enter, Esc and `q` close it.
#[derive(Debug)]
pub struct Page {
    title: String,
    pub text: Text,
    top: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closed;

impl Page {
    pub fn new(title: impl Into<String>, text: impl Into<Text>) -> Self {
        Self { title: title.into(), text: text.into(), top: 0 }
    }

    /// All the rows, and the furthest that they can be scrolled.
    fn lay_out(&self, canvas: Canvas) -> (Vec<Row>, usize) {
        let rows = self.text.head(canvas, usize::MAX);
        let last = rows.len().saturating_sub(canvas.body_height());
        (rows, last)
    }
}

impl Widget for Page {
    type Outcome = Closed;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Closed> {
        if let Some(to) = input.as_move() {
            let (_, last) = self.lay_out(canvas);
            self.top = to.apply(self.top.min(last), last, canvas.body_height());
            return Response::Handled;
        }
        match input {
            Input::Accept | Input::Cancel => Response::Outcome(Closed),
            Input::Key(key) if *key == Key::char('q') => Response::Outcome(Closed),
            _ => Response::Ignored,
        }
    }

    fn view(&self, canvas: Canvas) -> Panel {
        let (mut rows, last) = self.lay_out(canvas);
        let top = self.top.min(last);
        let (note, keys): (_, &[_]) = match last {
            0 => ("", &[("Esc", "closes")]),
            _ if top < last => ("↓ more", &[("Esc", "closes"), ("↑↓", "scroll")]),
            _ => ("↑ more", &[("Esc", "closes"), ("↑↓", "scroll")]),
        };
        canvas.frame(&self.title, note, Panel { rows: rows.split_off(top), caret: None }, keys)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        (lines([self.title.clone(), self.text.spoken()]), Wants::Nothing)
    }
}
