//! Hands the terminal to `$VISUAL` or `$EDITOR`. The agent works on meanwhile.

use std::fmt::Debug;

use super::Screen;
use super::transcript::Level;
use crate::agent::{Core, Output};
use crate::domain::{Cmd, Editable};

/// Plain data that knows what the edit was for.
pub trait AfterEdit: Debug + 'static {
    /// `text` is as saved, less the line break at its end. An editor that fails is reported to the
    /// user instead.
    fn finish(&self, text: String, core: &mut Core, screen: &mut Screen);
}

/// Does nothing while an editor is open.
pub fn edit(what: Editable, after: impl AfterEdit, core: &mut Core, screen: &mut Screen) {
    if screen.plain.is_some() {
        // Its reader of lines cannot be paused, and would take the editor's keys.
        let why = match what {
            Editable::File(path) => format!("Plain mode opens no editor. Edit {}.", path.display()),
            Editable::Text(_) => "Plain mode opens no editor.".into(),
        };
        screen.transcript.note(Level::Error, why);
    } else if screen.editing.is_none() {
        screen.editing = Some(Box::new(after));
        core.outputs.push(Output::Cmd(Cmd::Edit(what)));
    }
}

pub fn closed(result: Result<String, String>, core: &mut Core, screen: &mut Screen) {
    match (screen.editing.take(), result) {
        (Some(after), Ok(text)) => after.finish(text, core, screen),
        (Some(_), Err(why)) => screen.transcript.note(Level::Error, why),
        (None, _) => {}
    }
}
