//! `/exit`.

use super::Command;

pub static COMMAND: Command = Command {
    name: "exit",
    aliases: &["quit"],
    help: "Quit; `wych -c` continues",
    show: Some(|_, core, _| {
        core.exit = Some(0);
        Ok(())
    }),
    ..Command::BARE
};
