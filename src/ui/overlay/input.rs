//! What an overlay is told of the keyboard and the wheel.

use crate::domain::{Code, Key};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// Whatever keys a layer above turns into a move, such as vim's `j` or `gg`, arrive as one.
    Move(Move),
    Accept,
    Cancel,
    Key(Key),
    Paste(String),
    /// A whole line, in plain mode.
    Line(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Up is negative.
    Rows(isize),
    Pages(isize),
    First,
    Last,
}

impl From<Key> for Input {
    fn from(key: Key) -> Self {
        match (key.code, key.ctrl) {
            _ if key.alt || key.shift => Self::Key(key),
            (Code::Up, false) | (Code::Char('p'), true) => Self::Move(Move::Rows(-1)),
            (Code::Down, false) | (Code::Char('n'), true) => Self::Move(Move::Rows(1)),
            (Code::PageUp, _) => Self::Move(Move::Pages(-1)),
            (Code::PageDown, _) => Self::Move(Move::Pages(1)),
            (Code::Home, true) => Self::Move(Move::First),
            (Code::End, true) => Self::Move(Move::Last),
            (Code::Enter, false) => Self::Accept,
            (Code::Esc, _) | (Code::Char('c'), true) => Self::Cancel,
            _ => Self::Key(key),
        }
    }
}

impl Input {
    /// As a move, counting Home and End, for a widget that has no text to edit.
    pub fn as_move(&self) -> Option<Move> {
        match self {
            Self::Move(to) => Some(*to),
            Self::Key(Key { code: Code::Home, .. }) => Some(Move::First),
            Self::Key(Key { code: Code::End, .. }) => Some(Move::Last),
            _ => None,
        }
    }
}

impl Move {
    /// Where this lands from `from`, within `0..=last`.
    pub fn apply(self, from: usize, last: usize, page: usize) -> usize {
        let to = match self {
            Self::Rows(rows) => from.saturating_add_signed(rows),
            Self::Pages(pages) => from.saturating_add_signed(pages * page.max(1) as isize),
            Self::First => 0,
            Self::Last => last,
        };
        to.min(last)
    }
}
