//! `/help`, generated from the command and key tables.

use super::{COMMANDS, Command};
use crate::ui::keymap::BINDINGS;
use crate::ui::transcript::Level;

pub static COMMAND: Command = Command {
    name: "help",
    aliases: &[],
    help: "List commands and keys",
    run: |_, _, screen| {
        screen.transcript.note(Level::Info, text());
        Ok(())
    },
};

fn text() -> String {
    let commands = COMMANDS.iter().map(|command| (format!("/{}", command.name), command.help));
    let keys = BINDINGS.iter().map(|binding| (binding.keys[0].to_owned(), binding.help));
    let rows = commands.chain(keys).filter(|(_, help)| !help.is_empty());
    rows.map(|(name, help)| format!("{name:<11}{help}")).collect::<Vec<_>>().join("\n")
}
