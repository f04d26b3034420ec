//! Slash commands. Each is a row of [`COMMANDS`], which is all that help and dispatch know.

mod exit;
mod help;

use crate::agent::Core;
use crate::ui::Screen;

pub struct Command {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub help: &'static str,
    /// Takes what follows the name. An error is shown, and leaves the line in the input box.
    run: fn(&str, &mut Core, &mut Screen) -> Result<(), String>,
}

#[rustfmt::skip]
pub static COMMANDS: &[&Command] = &[
    &help::COMMAND,
    &exit::COMMAND,
];

/// Runs `line` if it is a command. A line that starts with a path, such as `/etc/hosts`, is not.
pub fn run(line: &str, core: &mut Core, screen: &mut Screen) -> Option<Result<(), String>> {
    let line = line.strip_prefix('/')?;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if name.is_empty() || name.contains(['/', '.', '*']) {
        return None;
    }
    let command = COMMANDS.iter().find(|it| it.name == name || it.aliases.contains(&name));
    Some(match command {
        Some(command) => (command.run)(arguments.trim(), core, screen),
        None => Err(format!("There is no /{name}. /help lists the commands.")),
    })
}
