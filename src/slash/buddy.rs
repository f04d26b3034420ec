//! `/buddy`: hatches the companion, and then shows or hides it.

use super::{Command, Completion};
use crate::agent::{Core, Output};
use crate::domain::Cmd;
use crate::domain::personal::{COMPANION_FILE, Job};
use crate::ui::Screen;
use crate::ui::overlay::{Dismiss, Page};

const ARGUMENTS: [(&str, &str); 3] =
    [("card", "Its portrait and stats"), ("on", "Show it"), ("off", "Hide it")];

pub static COMMAND: Command = Command {
    name: "buddy",
    arguments: "[card|on|off]",
    help: "Hatch your companion, then show or hide it",
    complete: |_, _, _| ARGUMENTS.map(|(text, help)| Completion::new(text, help)).into(),
    show: Some(show),
    ..Command::BARE
};

fn show(argument: &str, core: &mut Core, screen: &mut Screen) -> Result<(), String> {
    let buddy = screen.personal.buddy.as_mut().ok_or("Still reading your files; try again.")?;
    let is_egg = buddy.soul.as_ref().map_err(Clone::clone)?.is_none();
    let is_shown = match argument {
        "" => is_egg || !core.shared.settings.buddy,
        "card" => is_egg || core.shared.settings.buddy,
        "on" => true,
        "off" => false,
        _ => return Err(format!("Usage: {}", COMMAND.usage())),
    };
    if is_shown != core.shared.settings.buddy {
        core.save_setting("buddy", is_shown)?;
    }
    let hatches = is_egg && is_shown;
    if hatches {
        let path = core.shared.policy.wych_home.join(COMPANION_FILE);
        let text = buddy.hatch(core.shared.seed, core.now);
        core.outputs.push(Output::Cmd(Cmd::Personal(Job::Create { path, text })));
    }
    match buddy.card(&screen.theme) {
        Some((name, card)) if hatches || argument == "card" => {
            let title = if hatches { format!("{name} has hatched") } else { name.into() };
            screen.overlays.open(Page::new(title, card), Dismiss);
        }
        _ => screen.hint(if is_shown { "Buddy is on" } else { "Buddy is off" }, core.now),
    }
    Ok(())
}
