//! Rewinding and reviewing on the screen.

mod review;
mod rewind;
pub mod words;

use super::Screen;
use super::overlay::{Dismiss, Page};
use super::transcript::{Level, Transcript};
use crate::agent::Core;
use crate::agent::undo::{Ask, Goal, Point, Undone};
use crate::domain::undo::Fate;

pub fn observe(undone: Undone, core: &Core, screen: &mut Screen) {
    match undone {
        Undone::Prompts(points, checkpoints) => rewind::choose(points, &checkpoints, screen),
        Undone::Preview(rewind) | Undone::Stopped(rewind) => rewind::confirm(&rewind, screen),
        Undone::Review(reach, hunks) => review::open(reach, hunks, core, screen),
        Undone::Checkpoints(_) => {
            let text = words::told(&undone).unwrap_or_else(|why| why);
            screen.overlays.open(Page::new("Checkpoints", text), Dismiss);
        }
        undone => report(&undone, screen),
    }
}

fn report(undone: &Undone, screen: &mut Screen) {
    let mut level = Level::Info;
    if let Undone::Restored(rewind, session) = undone {
        if rewind.files.has(|fate| !Fate::is_change(fate)) {
            level = Level::Warning;
        }
        if let Some(session) = session {
            (screen.transcript, screen.extractor) = (Transcript::new(session), Default::default());
            screen
                .plain
                .iter_mut()
                .for_each(|it| it.pass_over(&session.meta.id, &screen.transcript));
            screen.composer.suggestion.clear();
            // The prompt that was taken back waits in the box, until it is redone.
            let is_sent = |point: &Point| point.text == screen.composer.text();
            if rewind.goal == Goal::Redo && Point::all(session).iter().any(is_sent) {
                screen.composer.clear();
            }
            let point = rewind.point.as_ref().filter(|_| screen.plain.is_none());
            point.iter().for_each(|it| screen.composer.restore(std::slice::from_ref(&it.text)));
        }
    }
    match words::told(undone) {
        Ok(text) => screen.transcript.note(level, text),
        Err(why) => screen.transcript.note(Level::Error, why),
    }
}

/// From an overlay, which has no line to give back. False if it was refused.
fn ask(ask: Ask, core: &mut Core, screen: &mut Screen) -> bool {
    core.ask_undo(ask).map_err(|why| screen.transcript.note(Level::Error, why)).is_ok()
}
