//! Every change to the draft, and its sending.

use super::instructions;
use super::tui::respond;
use crate::agent::Core;
use crate::domain::Editable;
use crate::slash;
use crate::ui::Screen;
use crate::ui::approval::Focus;
use crate::ui::composer::Composer;
use crate::ui::external::{self, AfterEdit};
use crate::ui::transcript::{Level, Scroll};

/// Every change to the draft goes through here, which keeps an approval from taking the next key.
pub fn draft<T>(core: &Core, screen: &mut Screen, change: impl FnOnce(&mut Composer) -> T) -> T {
    let result = change(&mut screen.composer);
    if let Some(dialog) = &mut screen.dialog {
        dialog.defer(!screen.composer.is_empty(), core.now);
    }
    result
}

pub fn submit(core: &mut Core, screen: &mut Screen) {
    let text = draft(core, screen, Composer::take);
    if text.is_empty() {
        return;
    }
    screen.transcript.scroll = Scroll::default();
    if let Some(dialog) = screen.dialog.as_mut().filter(|dialog| dialog.focus == Focus::Instead) {
        let response = dialog.say(text);
        return respond(core, screen, response);
    }
    match instructions::note(&text, core).or_else(|| slash::run(&text, core, screen)) {
        None => core.agent.prompt(text),
        Some(Ok(())) => {}
        Some(Err(why)) => {
            screen.transcript.note(Level::Error, why);
            draft(core, screen, |composer| composer.restore(&[text]));
        }
    }
}

pub fn open_editor(core: &mut Core, screen: &mut Screen) {
    external::edit(Editable::Text(screen.composer.text().into()), Redraft, core, screen);
}

#[derive(Debug)]
struct Redraft;

impl AfterEdit for Redraft {
    fn finish(&self, text: String, _: &mut Core, screen: &mut Screen) {
        screen.composer.set(&text);
    }
}
