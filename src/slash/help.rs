//! `/help`, generated from the command and key tables.

use super::{COMMANDS, Command};
use crate::ui::keymap::{BINDINGS, Keymap};
use crate::ui::overlay::{Dismiss, Page, Text};

pub static COMMAND: Command = Command {
    name: "help",
    help: "List commands and keys",
    run: |_, _, screen| {
        screen.overlays.open(Page::new("Help", table(&screen.keymap)), Dismiss);
        Ok(())
    },
    ..Command::BARE
};

fn table(keymap: &Keymap) -> Text {
    let commands = COMMANDS.iter().map(|command| (command.usage(), command.help.into()));
    let told = BINDINGS.iter().filter(|binding| !binding.help.is_empty());
    let keys =
        told.filter_map(|it| Some((keymap.keys(it.action).first()?.to_string(), it.help.into())));
    Text::Table(commands.chain(keys).collect())
}
