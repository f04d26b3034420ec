//! The registers, and which of them a yank or a delete fills.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::command::Shape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    /// Whole lines each end with a break.
    pub text: Arc<str>,
    pub shape: Shape,
    /// The columns of a block.
    pub width: usize,
}

impl Register {
    pub fn new(text: &str, shape: Shape) -> Self {
        Self { text: text.into(), shape, width: 0 }
    }

    fn followed_by(&self, more: &Self) -> Self {
        let shape = if more.shape == Shape::Lines { Shape::Lines } else { self.shape };
        let text = match shape {
            Shape::Chars => format!("{}{}", self.text, more.text),
            Shape::Lines => format!("{}\n{}\n", self.body(), more.body()),
            Shape::Block => format!("{}\n{}", self.text, more.text),
        };
        Self { text: text.into(), shape, width: self.width }
    }

    /// The text without the break that ends whole lines.
    pub fn body(&self) -> &str {
        &self.text[..self.text.len() - usize::from(self.shape == Shape::Lines)]
    }
}

#[derive(Debug, Default)]
pub struct Registers {
    held: BTreeMap<char, Register>,
    /// The one that was last yanked or deleted to, which the unnamed register stands for.
    last: Option<char>,
}

pub const UNNAMED: char = '"';
pub const CLIPBOARD: char = '+';
pub const BLACK_HOLE: char = '_';

pub fn is_name(name: char) -> bool {
    is_writable(name) || matches!(name, '.' | ':' | '/')
}

pub fn is_writable(name: char) -> bool {
    name.is_ascii_alphanumeric() || matches!(name, UNNAMED | CLIPBOARD | BLACK_HOLE | '*' | '-')
}

/// The register that a name stands for.
pub fn slot(name: char) -> char {
    if name == '*' { CLIPBOARD } else { name.to_ascii_lowercase() }
}

impl Registers {
    pub fn get(&self, name: char) -> Option<&Register> {
        self.held.get(&slot(if name == UNNAMED { self.last? } else { name }))
    }

    /// A capital adds to what the register holds.
    pub fn set(&mut self, name: char, new: Register) {
        let held = self.get(name).filter(|_| name.is_ascii_uppercase());
        let register = held.map(|held| held.followed_by(&new)).unwrap_or(new);
        self.held.insert(slot(name), register);
    }

    pub fn yank(&mut self, name: Option<char>, yanked: Register) {
        if name != Some(BLACK_HOLE) {
            let name = name.filter(|&name| name != UNNAMED).unwrap_or('0');
            self.set(name, yanked);
            self.last = Some(name);
        }
    }

    /// `is_far` sends even a part of one line to register 1.
    pub fn delete(&mut self, name: Option<char>, deleted: Register, is_far: bool) {
        if name == Some(BLACK_HOLE) {
            return;
        }
        let is_small = !deleted.text.contains('\n');
        if name.is_some() || is_small {
            self.yank(name.or(Some('-')), deleted.clone());
        }
        if is_far || !is_small {
            let mut moving = Some(deleted);
            for digit in '1'..='9' {
                moving = match moving {
                    Some(register) => self.held.insert(digit, register),
                    None => self.held.remove(&digit),
                };
            }
            if !name.is_some_and(|name| name.is_ascii_uppercase()) {
                self.last = Some('1');
            }
        }
    }
}
