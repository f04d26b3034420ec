//! Routes what concerns the transcript: the pointer, the view's answers and the clipboard's.

use super::draft::draft;
use super::{Msg, Scrolls};
use crate::agent::Core;
use crate::domain::Clipped;
use crate::ui::Screen;
use crate::ui::transcript::{Released, copy};

/// Returns the message unless it has been dealt with.
pub fn handle(core: &mut Core, screen: &mut Screen, msg: Msg) -> Option<Msg> {
    let transcript = &mut screen.transcript;
    match msg {
        Msg::Key(_) | Msg::Paste(_) if transcript.is_aside => {
            transcript.is_aside = false;
            // An approval may have appeared unseen, and must not take the next key.
            draft(core, screen, |_| ());
        }
        Msg::Key(_) => {
            transcript.scroll.deselect();
            return Some(msg);
        }
        Msg::Mouse(mouse) => transcript.scroll.point(mouse),
        Msg::Scrolled(scrolls) => settle(core, screen, scrolls),
        Msg::Clipboard(Clipped::Read(Ok(text))) => return Some(Msg::Paste(text)),
        Msg::Clipboard(Clipped::Copied(Ok(route))) => screen.hint(route.report(), core.now),
        Msg::Clipboard(Clipped::Copied(Err(why)) | Clipped::Read(Err(why))) => {
            screen.hint(why, core.now);
        }
        _ => return Some(msg),
    }
    None
}

fn settle(core: &mut Core, screen: &mut Screen, Scrolls { transcript: found, dialog }: Scrolls) {
    screen.transcript.scroll = found.scroll;
    match found.released {
        Some(Released::Click(entry)) => screen.transcript.toggle(entry),
        Some(Released::Drag(text)) if !text.trim().is_empty() => copy::copy(text, core),
        _ => {}
    }
    if let Some(open) = &mut screen.dialog {
        open.scroll = dialog;
    }
}
