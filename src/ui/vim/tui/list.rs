//! Vim's keys for pickers and pages.

use std::mem;

use crate::ui::overlay::{Input, Move};
use crate::ui::vim::parse::MAX_COUNT;
use crate::ui::vim::stroke::{CTRL_B, CTRL_D, CTRL_F, CTRL_U};

#[derive(Debug, Default)]
pub struct ListKeys {
    /// Whether Esc has left the overlay's line of text.
    pub is_normal: bool,
    count: usize,
    is_after_g: bool,
}

impl ListKeys {
    /// What the stroke means in Normal mode, if it completes anything.
    pub fn press(&mut self, stroke: char) -> Option<Input> {
        let (count, is_after_g) = (mem::take(&mut self.count), mem::take(&mut self.is_after_g));
        let times = count.max(1) as isize;
        match stroke {
            'j' => return Some(Input::Move(Move::Rows(times))),
            'k' => return Some(Input::Move(Move::Rows(-times))),
            CTRL_D | CTRL_F => return Some(Input::Move(Move::Pages(times))),
            CTRL_U | CTRL_B => return Some(Input::Move(Move::Pages(-times))),
            'g' if is_after_g => return Some(Input::Move(Move::First)),
            'G' => return Some(Input::Move(Move::Last)),
            'q' => return Some(Input::Cancel),
            'g' => self.is_after_g = true,
            'i' | 'a' | 'I' | 'A' | '/' => self.is_normal = false,
            _ => {
                self.count =
                    stroke.to_digit(10).map_or(0, |it| MAX_COUNT.min(count * 10 + it as usize))
            }
        }
        None
    }
}
