//! `/help` and the page behind `?`, generated from the command and key tables.

use super::{COMMANDS, Command, Completion, custom};
use crate::agent::Core;
use crate::ui::Screen;
use crate::ui::keymap::{Action, BINDINGS, Binding, Keymap};
use crate::ui::overlay::{Closed, Cx, Dismiss, Flow, Handler, Page, Text};

type Entries = Vec<(String, String)>;

const SIGNS: (&str, &str) = ("/ @ ! #", "Start a command, a file's name, a shell line or a note");
const VIM_KEYS: &[(&str, &str)] = &[
    ("Esc", "Normal mode; it never interrupts"),
    ("Ctrl+W k", "Move into the conversation (Normal mode)"),
];

pub static COMMAND: Command = Command {
    name: "help",
    arguments: "[keys]",
    help: "List commands and keys",
    complete: |_, _, _| vec![Completion::new("keys", "Every key, with its name for remapping")],
    show: Some(|topic, core, screen| {
        let entries = match topic {
            "" if screen.plain.is_some() => commands(core),
            "" => [commands(core), vec![Default::default()], main_keys(&screen.keymap)].concat(),
            "keys" => BINDINGS.iter().map(|it| named_key(it, &screen.keymap)).collect(),
            _ => return Err(format!("Usage: {}", COMMAND.usage())),
        };
        screen.overlays.open(Page::new("Help", Text::Table(entries)), Dismiss);
        Ok(())
    }),
    ..Command::BARE
};

/// The page of keys. A key that it has no use for closes it, and then does what it usually does.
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

fn commands(core: &Core) -> Entries {
    let built_in = COMMANDS.iter().map(|command| (command.usage(), command.help.into()));
    built_in.chain(custom::all(core).map(|it| (it.usage(), it.help))).collect()
}

fn main_keys(keymap: &Keymap) -> Entries {
    let told = BINDINGS.iter().filter(|binding| !binding.help.is_empty());
    let entry = |it: &Binding| Some((keymap.keys(it.action).first()?.to_string(), it.help.into()));
    let owned = |&(key, help): &(&str, &str)| (key.to_owned(), help.to_owned());
    let mut entries = vec![owned(&SIGNS)];
    if keymap.is_modal {
        entries.extend(VIM_KEYS.iter().map(owned));
        entries.extend(told.filter_map(|binding| beside_vim(binding, keymap)));
    } else {
        entries.extend(told.filter_map(entry));
    }
    entries
}

/// The entry for the first of a binding's keys that vim mode leaves to it.
fn beside_vim(binding: &Binding, keymap: &Keymap) -> Option<(String, String)> {
    let is_vims = |key: &str| {
        key == "Ctrl+R" || key.strip_prefix("Alt+").is_some_and(|rest| rest.chars().count() == 1)
    };
    let keys = keymap.keys(binding.action).into_iter();
    let key = keys.filter(|_| binding.action != Action::Interrupt).find(|key| !is_vims(key))?;
    let mode = match key {
        "Ctrl+O" => " (Normal mode)",
        "?" | "Ctrl+D" | "Ctrl+F" | "Ctrl+V" | "Ctrl+X" => " (Insert mode)",
        _ => "",
    };
    Some((key.into(), format!("{}{mode}", binding.help)))
}

fn named_key(binding: &Binding, keymap: &Keymap) -> (String, String) {
    let keys = keymap.keys(binding.action).join(", ");
    (binding.name.into(), if keys.is_empty() { "no key".into() } else { keys })
}
