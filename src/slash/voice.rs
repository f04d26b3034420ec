//! `/voice`.

use super::{Command, Completion};
use crate::agent::Core;
use crate::domain::settings::Change;
use crate::domain::voice::Job;
use crate::ui::Screen;
use crate::ui::transcript::Level;
use crate::ui::voice::{run, setup};

const ENABLED: &str = "voice.enabled";
const CHOICES: [(&str, &str); 5] = [
    ("on", "Now and at every start"),
    ("off", "Now and at every start"),
    ("status", "Where the audio goes, and whether all works"),
    ("device", "Choose the microphone"),
    ("hands-free", "Switch whether a silence sends the draft"),
];

pub static COMMAND: Command = Command {
    name: "voice",
    arguments: "[on|off|status|device|hands-free]",
    help: "Dictate into the input box",
    complete: |_, _, _| CHOICES.map(|(word, help)| Completion::new(word, help)).into(),
    show: Some(show),
    ..Command::BARE
};

fn show(argument: &str, core: &mut Core, screen: &mut Screen) -> Result<(), String> {
    if screen.plain.is_some() {
        return Err("Plain mode has no key to dictate with. `wych transcribe` takes a file.".into());
    }
    let voice = core.shared.settings.voice.clone();
    match argument {
        "" => core.change_setting(None, Change::set(ENABLED, !voice.enabled))?,
        "on" | "off" => core.save_setting(ENABLED, argument == "on")?,
        "hands-free" => core.save_setting("voice.hands_free", !voice.hands_free)?,
        "status" => {}
        "device" if voice.command.is_some() => {
            return Err("The voice command takes the place of a microphone. Unset it first.".into());
        }
        "device" => {
            run(Job::ListDevices, core);
            return Ok(());
        }
        _ => {
            return Err(format!(
                "/voice takes on, off, status, device or hands-free, not {argument}."
            ));
        }
    }
    if matches!(argument, "" | "off") && !core.shared.settings.voice.enabled {
        screen.transcript.note(Level::Info, "Voice is off.");
        return Ok(());
    }
    setup::status(core, screen)
}
