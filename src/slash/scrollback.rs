//! `/scrollback`, for where Alt+S is out of reach: in vim mode, and where Alt types accents.

use super::Command;

pub static COMMAND: Command = Command {
    name: "scrollback",
    help: "Print the conversation into the terminal's scrollback",
    show: Some(|_, _, screen| {
        if screen.plain.is_some() {
            return Err("In plain mode it is there already.".into());
        }
        screen.transcript.is_aside = true;
        Ok(())
    }),
    ..Command::BARE
};
