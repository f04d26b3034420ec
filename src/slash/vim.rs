//! `/vim`.

use super::{Command, Completion};
use crate::ui::transcript::Level;

pub static COMMAND: Command = Command {
    name: "vim",
    aliases: &["vi"],
    arguments: "[on|off]",
    help: "Edit with Vim's keys",
    complete: |_, _, _| vec![Completion::new("on", ""), Completion::new("off", "")],
    show: Some(|argument, core, screen| {
        let is_on = match argument {
            "" => !core.shared.settings.vim,
            "on" => true,
            "off" => false,
            _ => return Err(format!("/vim takes on or off, not {argument}.")),
        };
        core.save_setting("vim", is_on)?;
        let note = match is_on {
            true => "Vim mode is on. Esc only changes mode, and Ctrl+W k moves to the transcript.",
            false => "Vim mode is off.",
        };
        screen.transcript.note(Level::Info, note);
        Ok(())
    }),
    ..Command::BARE
};
