//! What is done with the mouse and the keyboard. Keys are X11 key symbols, the names that models know.

/// In a screenshot's pixels.
pub type Point = [usize; 2];
pub type Symbol = u32;

pub const SHIFT: Symbol = 0xffe1;
pub const CAPS_LOCK: Symbol = 0xffe5;
const RETURN: Symbol = 0xff0d;
const TAB: Symbol = 0xff09;
const F1: Symbol = 0xffbe;
/// Added to a code point past Latin-1.
const UNICODE: Symbol = 0x100_0000;

const NAMES: &[(&str, Symbol)] = &[
    ("ctrl control", 0xffe3),
    ("shift", SHIFT),
    ("alt option", 0xffe9),
    ("super meta cmd command win", 0xffeb),
    ("return enter", RETURN),
    ("tab", TAB),
    ("escape esc", 0xff1b),
    ("backspace", 0xff08),
    ("delete del", 0xffff),
    ("insert", 0xff63),
    ("home", 0xff50),
    ("left arrowleft", 0xff51),
    ("up arrowup", 0xff52),
    ("right arrowright", 0xff53),
    ("down arrowdown", 0xff54),
    ("pageup prior", 0xff55),
    ("pagedown next", 0xff56),
    ("end", 0xff57),
    ("print", 0xff61),
    ("menu", 0xff67),
    ("space", 0x20),
    ("plus", 0x2b),
    ("comma", 0x2c),
    ("minus", 0x2d),
    ("period", 0x2e),
    ("slash", 0x2f),
    ("equal", 0x3d),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    MoveTo(Point),
    /// Buttons 4 to 7 turn the wheel.
    Click {
        button: u8,
        times: usize,
    },
    DragTo(Point),
    /// Held down in order, and let go in the opposite order.
    Chord(Vec<Symbol>),
    Type(Vec<Symbol>),
}

/// `None` for a control character that no key types.
pub fn typed(character: char) -> Option<Symbol> {
    match character {
        '\n' => Some(RETURN),
        '\t' => Some(TAB),
        _ if character.is_control() => None,
        ..='ÿ' => Some(character.into()),
        _ => Some(UNICODE + Symbol::from(character)),
    }
}

/// The key that is called `name`, or that types it if it is one character.
pub fn named(name: &str) -> Option<Symbol> {
    let mut characters = name.chars();
    if let (Some(only), None) = (characters.next(), characters.next()) {
        return typed(only);
    }
    let name = name.to_lowercase().replace('_', "");
    if let Some(number @ 1..=24) = name.strip_prefix('f').and_then(|it| it.parse::<Symbol>().ok()) {
        return Some(F1 + number - 1);
    }
    NAMES.iter().find(|(names, _)| names.split(' ').any(|it| it == name)).map(|row| row.1)
}
