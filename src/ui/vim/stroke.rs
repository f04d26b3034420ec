//! Keys as characters, which is how a register holds a macro. Ctrl+A is U+0001, and keys that
//! have no character borrow Unicode's noncharacters.

use crate::domain::{Code, Key};

pub const BACKSPACE: char = '\x08';
pub const ENTER: char = '\r';
pub const ESC: char = '\x1b';
pub const DELETE: char = '\x7f';
pub const LEFT: char = '\u{fdd0}';
pub const RIGHT: char = '\u{fdd1}';
pub const UP: char = '\u{fdd2}';
pub const DOWN: char = '\u{fdd3}';
pub const HOME: char = '\u{fdd4}';
pub const END: char = '\u{fdd5}';

pub const CTRL_A: char = ctrl('a');
pub const CTRL_B: char = ctrl('b');
pub const CTRL_D: char = ctrl('d');
pub const CTRL_F: char = ctrl('f');
pub const CTRL_O: char = ctrl('o');
pub const CTRL_R: char = ctrl('r');
pub const CTRL_U: char = ctrl('u');
pub const CTRL_V: char = ctrl('v');
pub const CTRL_W: char = ctrl('w');
pub const CTRL_X: char = ctrl('x');

/// Each named key, with its name in Vim's `<Esc>` notation.
const NAMED: [(char, Code, &str); 13] = [
    (BACKSPACE, Code::Backspace, "BS"),
    (ENTER, Code::Enter, "CR"),
    (ESC, Code::Esc, "Esc"),
    (DELETE, Code::Delete, "Del"),
    (LEFT, Code::Left, "Left"),
    (RIGHT, Code::Right, "Right"),
    (UP, Code::Up, "Up"),
    (DOWN, Code::Down, "Down"),
    (HOME, Code::Home, "Home"),
    (END, Code::End, "End"),
    ('\t', Code::Tab, "Tab"),
    (' ', Code::Char(' '), "Space"),
    ('<', Code::Char('<'), "lt"),
];

const fn ctrl(letter: char) -> char {
    (letter as u8 & 0x1f) as char
}

/// `None` for a key that Vim has no character for.
pub fn of(key: Key) -> Option<char> {
    match key.code {
        _ if key.alt || key.shift => None,
        Code::Char(c @ ('a'..='z' | '[')) if key.ctrl => Some(ctrl(c)),
        _ if key.ctrl => None,
        Code::Char(c) => Some(c),
        code => NAMED.iter().find(|named| named.1 == code).map(|named| named.0),
    }
}

/// Whether the stroke stands for itself in text.
pub fn is_text(stroke: char) -> bool {
    stroke == '\t' || !(stroke.is_control() || (LEFT..=END).contains(&stroke))
}

/// Reads Vim's notation, such as `ciw<C-r>0<Esc>`. A `<` that opens no name is itself.
pub fn parse(mut notation: &str) -> String {
    let mut strokes = String::new();
    while let Some(first) = notation.chars().next() {
        let bracketed = notation.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        let (stroke, rest) = bracketed
            .and_then(|(name, rest)| Some((named(name)?, rest)))
            .unwrap_or((first, &notation[first.len_utf8()..]));
        strokes.push(stroke);
        notation = rest;
    }
    strokes
}

fn named(name: &str) -> Option<char> {
    match name.to_ascii_lowercase().as_bytes() {
        &[b'c', b'-', letter @ (b'a'..=b'z' | b'[')] => Some(ctrl(letter.into())),
        _ => NAMED.iter().find(|named| named.2.eq_ignore_ascii_case(name)).map(|named| named.0),
    }
}

/// As Vim shows keys that wait for more: `^W`.
pub fn shown(strokes: &str) -> String {
    let show = |stroke| match stroke {
        '\0'..' ' => format!("^{}", char::from(stroke as u8 + b'@')),
        _ => stroke.to_string(),
    };
    strokes.chars().map(show).collect()
}
