//! Takes a key as the user types or pastes it, so that it is never part of a message or the state.

use crate::app::Msg;
use crate::domain::setup::Done;
use crate::domain::{Clipped, Code, Key};
use crate::ui::headless::Piped;

/// Keeps what `msg` adds to `typed`, and returns the message that the reducer gets in its place.
pub fn divert(msg: Msg, typed: &mut String) -> Msg {
    match msg {
        Msg::Paste(text) | Msg::Clipboard(Clipped::Read(Ok(text))) => typed.push_str(text.trim()),
        Msg::Key(key) if let Some(c) = key.typed() => typed.push(c),
        Msg::Key(Key { code: Code::Backspace, .. }) => drop(typed.pop()),
        Msg::Key(Key { code: Code::Char('u' | 'w'), ctrl: true, .. }) => typed.clear(),
        Msg::Key(Key { code: Code::Enter | Code::Esc | Code::Char('c'), .. }) => return msg,
        Msg::Key(_) => {}
        // Plain mode reads whole lines.
        Msg::Stdin(Piped::Text(line)) if !line.trim().is_empty() => {
            *typed = line;
            return Msg::Stdin(Piped::Text("*\n".into()));
        }
        _ => return msg,
    }
    Msg::Setup(Done::Typed(typed.chars().count()))
}
