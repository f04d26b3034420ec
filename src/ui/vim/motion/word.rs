//! Words: where they start and end.
//!
//! A motion that runs out of text fails with the position that it got to.

use crate::ui::vim::command::Word;
use crate::ui::vim::text::Text;

/// A word is a run of characters of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Blank,
    Punctuation,
    Letter,
    Emoji,
    Hiragana,
    Katakana,
    Han,
    Hangul,
}

impl Class {
    pub fn of(c: char) -> Self {
        match c {
            _ if c.is_whitespace() => Self::Blank,
            '\u{3040}'..='\u{309f}' => Self::Hiragana,
            '\u{30a0}'..='\u{30ff}' => Self::Katakana,
            '\u{3300}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}' => {
                Self::Han
            }
            '\u{ac00}'..='\u{d7a3}' => Self::Hangul,
            '\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f000}'..='\u{1faff}' => Self::Emoji,
            _ if c == '_' || c.is_alphanumeric() => Self::Letter,
            _ => Self::Punctuation,
        }
    }

    pub fn is_keyword(self) -> bool {
        !matches!(self, Self::Blank | Self::Punctuation)
    }
}

/// A text, read as words of one size.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub Text<'a>, pub Word);

pub type Reached = Result<usize, usize>;

impl Words<'_> {
    pub fn class(self, at: usize) -> Class {
        match (Class::of(self.0.char(at)), self.1) {
            (class @ Class::Blank, _) | (class, Word::Small) => class,
            (_, Word::Big) => Class::Letter,
        }
    }

    pub fn is_blank(self, at: usize) -> bool {
        self.class(at) == Class::Blank
    }

    pub fn is_start(self, at: usize) -> bool {
        !self.is_blank(at) && (at == 0 || self.class(self.0.previous(at)) != self.class(at))
    }

    pub fn is_end(self, at: usize) -> bool {
        !self.is_blank(at) && self.class(self.0.next(at)) != self.class(at)
    }

    /// The start of the word, or of the blanks, at `at`.
    pub fn run_start(self, at: usize) -> usize {
        let (text, class) = (self.0, self.class(at));
        let run = text.before(at).take_while(|&at| !text.ends_line(at) && self.class(at) == class);
        run.last().unwrap_or(at)
    }

    /// `w`. An empty line counts as a word.
    pub fn next_start(self, at: usize) -> Reached {
        let text = self.0;
        if text.next(at) == text.len() && (at == text.len() || !text.ends_line(at)) {
            return Err(text.len());
        }
        let found = text.after(at).find(|&at| self.is_start(at) || text.is_empty_line(at));
        Ok(found.unwrap_or(text.len()))
    }

    /// `w` as an operator's last step, which takes no more than the rest of the line.
    pub fn next_start_in_line(self, at: usize) -> Reached {
        let limit = if self.0.ends_line(at) { self.0.next(at) } else { self.0.line_end(at) };
        self.next_start(at).map(|found| found.min(limit))
    }

    /// `e`
    pub fn next_end(self, at: usize) -> Reached {
        self.0.after(at).find(|&at| self.is_end(at)).ok_or(self.0.len())
    }

    /// `b`. The first word of the text counts as running into its start.
    pub fn previous_start(self, at: usize) -> Option<usize> {
        self.0.before(at).find(|&at| (at > 0 && self.is_start(at)) || self.0.is_empty_line(at))
    }

    /// `ge`
    pub fn previous_end(self, at: usize) -> Option<usize> {
        self.0.before(at).find(|&at| self.is_end(at) || self.0.is_empty_line(at))
    }
}

/// Steps back `count` times. Running into the start is a failure only for a step that begins there.
pub fn retreat(from: usize, count: usize, step: impl Fn(usize) -> Option<usize>) -> Reached {
    let mut at = from;
    for _ in 0..count {
        match step(at) {
            Some(found) => at = found,
            None if at == 0 => return Err(0),
            None => return Ok(0),
        }
    }
    Ok(at)
}
