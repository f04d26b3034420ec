//! Text that grows at its end while it is read, above a line to type in. Only what lies between
//! the end and the top of the view is laid out.

use wych_widgets::text::Row;

use super::page::lines;
use super::{Canvas, Input, Line, Move, Panel, Response, Text, Wants, Widget};

pub const STOP_KEY: &str = "Ctrl+X";

#[derive(Debug, Default)]
pub struct Feed {
    pub title: String,
    /// At the end of the title's rule.
    pub note: String,
    pub parts: Vec<Text>,
    /// What is on its way to becoming a part.
    pub tail: Text,
    /// `None` once there is nobody to write to.
    pub line: Option<Line>,
    /// While scrolled up, the view ends as it did then: with this many parts, and this tail.
    held: Option<(usize, Text)>,
    /// Rows between the view and that end.
    below: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fed {
    Line(String),
    Stop,
    Closed,
}

impl Feed {
    pub fn new(title: String, parts: Vec<Text>) -> Self {
        Self { title, parts, ..Self::default() }
    }

    fn height(&self, canvas: Canvas) -> usize {
        canvas.body_height().saturating_sub(self.line.iter().len())
    }

    /// The last `count` rows, or all if there are fewer.
    fn last_rows(&self, canvas: Canvas, count: usize) -> Vec<Row> {
        let (end, tail) = self.held.as_ref().map_or((usize::MAX, &self.tail), |it| (it.0, &it.1));
        let mut rows = Vec::new();
        for part in self.parts.iter().take(end).chain([tail]).rev() {
            if rows.len() >= count {
                break;
            }
            rows.extend(part.head(canvas, usize::MAX).into_iter().rev());
        }
        rows.truncate(count);
        rows.reverse();
        rows
    }

    fn scroll(&mut self, to: Move, canvas: Canvas) {
        self.held.get_or_insert_with(|| (self.parts.len(), self.tail.clone()));
        let height = self.height(canvas);
        let far = usize::MAX - height;
        let below = far - to.apply(far - self.below, far, height);
        self.below = self.last_rows(canvas, below + height).len().saturating_sub(height);
        self.held.take_if(|_| self.below == 0);
    }
}

impl Widget for Feed {
    type Outcome = Fed;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Fed> {
        let typed = self.line.as_ref().map_or("", |line| line.text().trim()).to_owned();
        match input {
            _ if let Some(to) = input.as_move().filter(|_| typed.is_empty()) => {
                self.scroll(to, canvas)
            }
            Input::Move(to) => self.scroll(*to, canvas),
            Input::Key(key) if key.to_string() == STOP_KEY => return Response::Outcome(Fed::Stop),
            Input::Accept if !typed.is_empty() => {
                self.line.iter_mut().for_each(Line::clear);
                (self.held, self.below) = (None, 0);
                return Response::Outcome(Fed::Line(typed));
            }
            Input::Accept | Input::Cancel => return Response::Outcome(Fed::Closed),
            _ if self.line.as_mut().is_some_and(|line| line.edit(input, canvas.keymap)) => {}
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn view(&self, canvas: Canvas) -> Panel {
        let (height, below) = (self.height(canvas), self.below);
        let mut rows = self.last_rows(canvas, below + height);
        rows.truncate(height);
        let mut keys = vec![("Esc", "closes"), ("↑↓", "scroll")];
        let caret = self.line.as_ref().map(|line| {
            // The line stays where it is as the text grows.
            rows.resize(height, Row::default());
            keys.extend([("Enter", "steers"), (STOP_KEY, "stops it")]);
            let (row, column) = line.view(canvas);
            rows.push(row);
            (height, column)
        });
        let note = if below > 0 { "↓ more" } else { &self.note };
        canvas.frame(&self.title, note, Panel { rows, caret }, &keys)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        let head = [self.title.clone(), self.note.clone()];
        (lines(head.into_iter().chain(self.parts.iter().map(Text::spoken))), Wants::Nothing)
    }
}
