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
    // A stranger's theme could hide a command in an approval, and their keys could change the mode.
    let is_trusted = false;
    let is_current = matches!(
        &screen.personal.asked,
        Some(Job::Load { project, .. }) if project.is_some() == is_trusted
    );
    if !is_current {
        let project = is_trusted.then(|| core.record.meta.cwd.join(".wych"));
        let job = Job::Load { home: core.shared.policy.wych_home.clone(), project };
        screen.personal.asked = Some(job.clone());
        cmds.push(Cmd::Personal(job));
    }
    let themes = &mut screen.personal.themes;
    if let Some(theme) = themes.change(&core.shared.settings.theme, screen.look.colors) {
        screen.theme = theme;
    }
}

pub fn receive(core: &Core, screen: &mut Screen, done: Done) {
    match done {
        Done::Loaded(files) => apply(core, screen, &files),
        Done::Created => {}
        Done::Failed(why) => screen.transcript.note(Level::Warning, why),
    }
}

fn apply(core: &Core, screen: &mut Screen, files: &Files) {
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
