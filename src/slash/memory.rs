//! `/memory` and `/init`.

use super::Command;
use crate::agent::prompt;
use crate::ui::memory;

pub static MEMORY: Command = Command {
    name: "memory",
    help: "See and edit instruction files and notes",
    show: Some(|_, core, screen| {
        memory::open(core, screen);
        Ok(())
    }),
    ..Command::BARE
};

pub static INIT: Command = Command {
    name: "init",
    arguments: "[wishes]",
    help: "Have the model write or improve this project's AGENTS.md",
    run: Some(|wishes, core| {
        core.agent.notify(prompt::INIT.into());
        let request = format!("Write this project's instruction file. {wishes}");
        core.agent.prompt(request.trim_end().to_owned());
        Ok(String::new())
    }),
    ..Command::BARE
};
