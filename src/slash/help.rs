//! `/help` and the page behind `?`, generated from the command and key tables.

use super::{COMMANDS, Command, Completion};
use crate::ui::Screen;
use crate::ui::keymap::{BINDINGS, Binding, Keymap};
use crate::ui::overlay::{Closed, Cx, Dismiss, Flow, Handler, Page, Text};

type Entries = Vec<(String, String)>;

pub static COMMAND: Command = Command {
    name: "help",
    arguments: "[keys]",
    help: "List commands and keys",
    complete: |_, _, _| vec![Completion::new("keys", "Every key, with its name for remapping")],
    run: |topic, _, screen| {
        let entries = match topic {
            "" if screen.plain.is_some() => commands(),
            "" => [commands(), vec![Default::default()], main_keys(&screen.keymap)].concat(),
            "keys" => BINDINGS.iter().map(|it| named_key(it, &screen.keymap)).collect(),
            _ => return Err(format!("Usage: {}", COMMAND.usage())),
        };
        screen.overlays.open(Page::new("Help", Text::Table(entries)), Dismiss);
        Ok(())
    },
    ..Command::BARE
};

/// The page of keys. Typing closes it, as `?` may have been the start of a prompt.
#[derive(Debug)]
pub struct Glance;

impl Handler for Glance {
    type Widget = Page;

    fn handle(&mut self, _: Closed, _: Cx<Self>) -> Flow {
        Flow::Close
    }
}

pub fn glance(screen: &mut Screen) {
    screen.overlays.open(Page::new("Keys", Text::Table(main_keys(&screen.keymap))), Glance);
}

fn commands() -> Entries {
    COMMANDS.iter().map(|command| (command.usage(), command.help.into())).collect()
}

fn main_keys(keymap: &Keymap) -> Entries {
    let told = BINDINGS.iter().filter(|binding| !binding.help.is_empty());
    let entry = |it: &Binding| Some((keymap.keys(it.action).first()?.to_string(), it.help.into()));
    told.filter_map(entry).collect()
}

fn named_key(binding: &Binding, keymap: &Keymap) -> (String, String) {
    let keys = keymap.keys(binding.action).join(", ");
    (binding.name.into(), if keys.is_empty() { "no key".into() } else { keys })
}
