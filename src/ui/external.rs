//! Hands the terminal to the user's editor or command. The agent works on meanwhile.

use std::fmt::Debug;

use super::Screen;
use super::transcript::Level;
use crate::agent::{Core, Output};
use crate::domain::{Cmd, Editable, Guest};

/// Plain data that knows what the terminal was lent for.
pub trait AfterGuest: Debug + 'static {
    /// `text` is the [`Guest`]'s answer, less the line break at its end. A failure is reported to
    /// the user instead.
    fn finish(&self, text: String, core: &mut Core, screen: &mut Screen);
}

pub fn edit(what: Editable, after: impl AfterGuest, core: &mut Core, screen: &mut Screen) {
    lend(Guest::Editor(what), after, core, screen);
}

/// Does nothing while another program has the terminal.
pub fn lend(guest: Guest, after: impl AfterGuest, core: &mut Core, screen: &mut Screen) {
    if screen.plain.is_some() && !super::plain::CAN_STOP_READING {
        // Its reader of lines cannot be paused, and would take the other program's keys.
        let why = match guest {
            Guest::Editor(Editable::File(path)) => {
                format!("Plain mode opens no editor. Edit {}.", path.display())
            }
            Guest::Editor(Editable::Text(_)) => "Plain mode opens no editor.".into(),
            Guest::Command(_) => "Plain mode cannot lend the terminal.".into(),
        };
        screen.transcript.note(Level::Error, why);
    } else if screen.guest.is_none() {
        screen.guest = Some(Box::new(after));
        core.outputs.push(Output::Cmd(Cmd::Lend(guest)));
    }
}

pub fn closed(result: Result<String, String>, core: &mut Core, screen: &mut Screen) {
    match (screen.guest.take(), result) {
        (Some(after), Ok(text)) => after.finish(text, core, screen),
        (Some(_), Err(why)) => screen.transcript.note(Level::Error, why),
        (None, _) => {}
    }
}
