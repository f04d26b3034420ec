//! Presses the keys that give a symbol. One that the layout lacks is lent an unused key.

use std::thread::sleep;
use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask};

use super::Failure;
use super::x11::Display;
use crate::domain::desktop::{CAPS_LOCK, SHIFT, Symbol};

/// A window looks a key up only when it gets round to the press, so a loan must outlast that.
const LOAN_TIME: Duration = Duration::from_millis(300);
const BETWEEN_KEYS: Duration = Duration::from_millis(5);
/// The bits of the keyboard's state that number the layout in use.
const LAYOUT_BITS: u16 = 0x6000;
/// The symbols of modifiers and other keys that are the same in every layout.
const FUNCTIONS: std::ops::RangeInclusive<Symbol> = 0xff00..=0xffff;

/// Dropping it leaves the keyboard as it was found.
pub struct Keyboard<'a> {
    display: &'a Display,
    /// Each key's code, and its symbols in the first layout without and with Shift.
    keys: Vec<(u8, [Symbol; 2])>,
    unused: Vec<u8>,
    /// For the first of the unused keys.
    lent: Vec<Symbol>,
    is_first_layout: bool,
    had_caps_lock: bool,
}

impl<'a> Keyboard<'a> {
    pub fn of(display: &'a Display) -> Result<Self, Failure> {
        let (connection, setup) = (&display.connection, display.connection.setup());
        let (first, last) = (setup.min_keycode, setup.max_keycode);
        let map = connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let rows = (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()));
        let state = connection.query_pointer(display.screen.root)?.reply()?.mask;
        let mut this = Self {
            display,
            keys: rows
                .clone()
                .map(|(code, row)| (code, [row[0], *row.get(1).unwrap_or(&0)]))
                .collect(),
            unused: rows
                .filter(|(_, row)| row.iter().all(|it| *it == 0))
                .map(|row| row.0)
                .collect(),
            lent: Vec::new(),
            is_first_layout: u16::from(state) & LAYOUT_BITS == 0,
            had_caps_lock: state.contains(KeyButMask::LOCK),
        };
        if this.had_caps_lock {
            this.press(&[CAPS_LOCK])?;
        }
        Ok(this)
    }

    /// Holds them down in order, and lets go in the opposite order.
    pub fn press(&mut self, symbols: &[Symbol]) -> Result<(), Failure> {
        let mut codes = Vec::new();
        for &symbol in symbols {
            codes.extend(match self.find(symbol, 0) {
                Some(code) => vec![code],
                None => match self.find(SHIFT, 0).zip(self.find(symbol, 1)) {
                    Some((shift, code)) => vec![shift, code],
                    None => vec![self.lend(symbol)?],
                },
            });
        }
        let pressed = codes.iter().try_for_each(|it| self.display.switch(KEY_PRESS_EVENT, *it));
        let released =
            codes.iter().rev().try_for_each(|it| self.display.switch(KEY_RELEASE_EVENT, *it));
        sleep(BETWEEN_KEYS);
        pressed.and(released)
    }

    fn find(&self, symbol: Symbol, level: usize) -> Option<u8> {
        let key = self.keys.iter().find(|(_, symbols)| symbols[level] == symbol);
        key.filter(|_| self.is_first_layout || FUNCTIONS.contains(&symbol)).map(|key| key.0)
    }

    fn lend(&mut self, symbol: Symbol) -> Result<u8, Failure> {
        if let Some(at) = self.lent.iter().position(|it| *it == symbol) {
            return Ok(self.unused[at]);
        }
        if self.lent.len() == self.unused.len() {
            self.take_back()?;
        }
        let code = *self.unused.get(self.lent.len()).ok_or("the keyboard has no key to spare")?;
        self.lent.push(symbol);
        self.assign(code, symbol).map(|()| code)
    }

    fn take_back(&mut self) -> Result<(), Failure> {
        let count = self.lent.drain(..).count();
        if count > 0 {
            sleep(LOAN_TIME);
        }
        self.unused[..count].iter().try_for_each(|code| self.assign(*code, 0))
    }

    fn assign(&self, code: u8, symbol: Symbol) -> Result<(), Failure> {
        Ok(self.display.connection.change_keyboard_mapping(1, code, 2, &[symbol; 2])?.check()?)
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        if self.had_caps_lock {
            _ = self.press(&[CAPS_LOCK]);
        }
        _ = self.take_back();
    }
}
