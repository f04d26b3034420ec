//! Styled text as the bytes that a terminal takes.

use std::io::Write;

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier, Style};

const MODIFIERS: [(Modifier, u8); 6] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
    (Modifier::CROSSED_OUT, 9),
];
/// In the order of the terminal's palette.
#[rustfmt::skip]
const NAMED: [Color; 16] = [
    Color::Black, Color::Red, Color::Green, Color::Yellow,
    Color::Blue, Color::Magenta, Color::Cyan, Color::Gray,
    Color::DarkGray, Color::LightRed, Color::LightGreen, Color::LightYellow,
    Color::LightBlue, Color::LightMagenta, Color::LightCyan, Color::White,
];
const FOREGROUND: usize = 30;
const BACKGROUND: usize = 40;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Ink {
    foreground: Color,
    background: Color,
    modifier: Modifier,
}

/// Starts with the terminal's defaults, and writes a sequence only where something changes.
#[derive(Default)]
pub struct Pen {
    ink: Ink,
    link: Option<String>,
}

impl From<&Cell> for Ink {
    fn from(cell: &Cell) -> Self {
        Self { foreground: cell.fg, background: cell.bg, modifier: cell.modifier }
    }
}

impl From<Style> for Ink {
    fn from(style: Style) -> Self {
        Self::from(&*Cell::default().set_style(style))
    }
}

impl Pen {
    /// `link` must hold no control character.
    pub fn write(&mut self, text: &str, ink: Ink, link: Option<&str>, out: &mut Vec<u8>) {
        if link != self.link.as_deref() {
            self.link = link.map(String::from);
            put(out, format_args!("\x1b]8;;{}\x1b\\", link.unwrap_or_default()));
        }
        if ink != self.ink {
            self.dip(ink, out);
        }
        match text.as_bytes() {
            [byte] => out.push(*byte),
            bytes => out.extend_from_slice(bytes),
        }
    }

    /// Leaves the terminal with its defaults.
    pub fn lift(mut self, out: &mut Vec<u8>) {
        self.write("", Ink::default(), None, out);
    }

    fn dip(&mut self, ink: Ink, out: &mut Vec<u8>) {
        self.ink = ink;
        out.extend_from_slice(b"\x1b[0");
        for (_, code) in MODIFIERS.iter().filter(|(it, _)| ink.modifier.contains(*it)) {
            out.extend([b';', b'0' + code]);
        }
        color(ink.foreground, FOREGROUND, out);
        color(ink.background, BACKGROUND, out);
        out.push(b'm');
    }
}

fn color(color: Color, base: usize, out: &mut Vec<u8>) {
    match (color, NAMED.iter().position(|named| *named == color)) {
        (_, Some(index @ ..8)) => put(out, format_args!(";{}", base + index)),
        (_, Some(index)) => put(out, format_args!(";{}", base + 60 + index - 8)),
        (Color::Indexed(index), _) => put(out, format_args!(";{};5;{index}", base + 8)),
        (Color::Rgb(r, g, b), _) => put(out, format_args!(";{};2;{r};{g};{b}", base + 8)),
        _ => {}
    }
}

pub fn put(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    // Writing to a vector cannot fail.
    let _ = out.write_fmt(text);
}
