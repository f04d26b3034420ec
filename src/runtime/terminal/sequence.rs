//! What one whole character or escape sequence from the terminal means.

use terminput::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::app::Msg;
use crate::domain::{Code, Gesture, Key, Mouse};

const WHEEL_ROWS: isize = 3;
/// The bits of a mouse report's button that stand for Shift, Alt and Ctrl.
const MOUSE_MODIFIERS: i32 = 0b11100;

pub fn meaning(bytes: &[u8]) -> Option<Msg> {
    let text = str::from_utf8(bytes).ok()?;
    match bytes {
        // On their own, these two start no sequence.
        [0x1b, c @ (b'[' | b'O')] => Some(Msg::Key(Key { alt: true, ..Key::char((*c).into()) })),
        [0x1b, b'[', .., b'M' | b'm'] => mouse(text.strip_prefix("\x1b[<")?),
        // xterm's modifyOtherKeys, which tmux also speaks, is the kitty form in another order.
        [0x1b, b'[', b'2', b'7', b';', .., b'~'] => {
            let (modifiers, code) = text[5..text.len() - 1].split_once(';')?;
            meaning(format!("\x1b[{code};{modifiers}u").as_bytes())
        }
        _ => match Event::parse_from(bytes).ok()?? {
            Event::Key(KeyEvent { kind: KeyEventKind::Release, .. }) => Some(Msg::KeyUp),
            Event::Key(event) => key(event).map(Msg::Key),
            Event::FocusGained => Some(Msg::Focus(true)),
            Event::FocusLost => Some(Msg::Focus(false)),
            _ => None,
        },
    }
}

/// Not left to terminput, which overflows on the coordinates of a drag that has left the window.
fn mouse(report: &str) -> Option<Msg> {
    let (numbers, end) = report.split_at(report.len() - 1);
    let mut numbers = numbers.split(';').map(|number| number.parse::<i32>().ok());
    let gesture = match (numbers.next()?? & !MOUSE_MODIFIERS, end) {
        (0, "M") => Gesture::Press,
        (0, _) => Gesture::Release,
        (32, _) => Gesture::Drag,
        (64, _) => return Some(Msg::Wheel(-WHEEL_ROWS)),
        (65, _) => return Some(Msg::Wheel(WHEEL_ROWS)),
        _ => return None,
    };
    let mut cell = || u16::try_from(numbers.next()??.max(1) - 1).ok();
    Some(Msg::Mouse(Mouse { gesture, column: cell()?, row: cell()? }))
}

fn key(KeyEvent { code, modifiers, .. }: KeyEvent) -> Option<Key> {
    let known = KeyModifiers::CTRL | KeyModifiers::ALT | KeyModifiers::SHIFT;
    if !known.contains(modifiers) {
        return None;
    }
    let shift = modifiers.contains(KeyModifiers::SHIFT);
    let code = match code {
        KeyCode::Char('[') if modifiers == KeyModifiers::CTRL => {
            return Some(Key::plain(Code::Esc));
        }
        KeyCode::Char('\x08') | KeyCode::Backspace => Code::Backspace,
        KeyCode::Char(c) if c.is_control() => return None,
        KeyCode::Char(c) => Code::Char(if shift { c.to_ascii_uppercase() } else { c }),
        KeyCode::Enter => Code::Enter,
        KeyCode::Tab => Code::Tab,
        KeyCode::Esc => Code::Esc,
        KeyCode::Delete => Code::Delete,
        KeyCode::Left => Code::Left,
        KeyCode::Right => Code::Right,
        KeyCode::Up => Code::Up,
        KeyCode::Down => Code::Down,
        KeyCode::Home => Code::Home,
        KeyCode::End => Code::End,
        KeyCode::PageUp => Code::PageUp,
        KeyCode::PageDown => Code::PageDown,
        _ => return None,
    };
    Some(Key {
        code,
        ctrl: modifiers.contains(KeyModifiers::CTRL),
        alt: modifiers.contains(KeyModifiers::ALT),
        shift: shift && !matches!(code, Code::Char(_)),
    })
}
