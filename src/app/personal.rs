//! Keeps the keys, the theme and the companion in line with the user's files and settings.

use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::personal::{Done, Files, Job};
use crate::slash;
use crate::ui::Screen;
use crate::ui::buddy::Buddy;
use crate::ui::keymap::Keymap;
use crate::ui::transcript::Level;

pub fn sync(core: &Core, screen: &mut Screen, cmds: &mut Vec<Cmd>) {
    if screen.personal.asked_with.as_ref() != Some(&core.found.personal) {
        screen.personal.asked_with = Some(core.found.personal.clone());
        cmds.push(Cmd::Personal(Job::Load(core.shared.policy.wych_home.clone())));
    }
    let themes = &mut screen.personal.themes;
    if let Some(theme) = themes.change(&core.shared.settings.theme, screen.look.colors) {
        screen.theme = theme;
    }
}

pub fn receive(core: &Core, screen: &mut Screen, done: Done) {
    match done {
        Done::Loaded(files) => apply(core, screen, files),
        Done::Created => {}
        Done::Failed(why) => screen.transcript.note(Level::Warning, why),
    }
}

fn apply(core: &Core, screen: &mut Screen, mut files: Files) {
    files.keybindings.extend_from_slice(&core.found.personal.keybindings);
    files.themes.extend_from_slice(&core.found.personal.themes);
    let mut faults = Vec::new();
    screen.keymap = Keymap::read(&files.keybindings, &mut faults);
    let personal = &mut screen.personal;
    personal.buddy = Some(Buddy::read(&files.user, files.companion.as_ref()));
    personal.themes.read(&files.themes);
    faults.extend(personal.themes.get(&core.shared.settings.theme).err());
    for fault in faults.iter().filter(|fault| !personal.faults.contains(fault)) {
        screen.transcript.note(Level::Warning, fault.clone());
    }
    personal.faults = faults;
    slash::theme::refresh(core, screen);
}
