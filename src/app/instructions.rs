//! Hands the agent its instruction files as they are read, and tells the user about notes.

use std::mem;

use super::Front;
use crate::agent::{Core, Output};
use crate::domain::{Bucket, Cmd, Note, Refresh, Refreshed};
use crate::ui::transcript::Level;
use crate::ui::{Screen, memory};

/// Saves `draft` if it is a `#note`.
pub fn note(draft: &str, core: &mut Core) -> Option<Result<(), String>> {
    let note = Note::typed(draft)?;
    if note.text.is_empty() {
        let buckets = Bucket::ALL.map(|bucket| format!("#{}:", bucket.name())).join(", ");
        return Some(Err(format!("Write the note after the #, or after one of {buckets}")));
    }
    core.outputs.push(Output::Cmd(Cmd::Instructions(Refresh { notes: vec![note] })));
    Some(Ok(()))
}

/// Reads the files again as each draft is begun, which is in time for the prompt and delays nothing.
pub fn sync(screen: &mut Screen, cmds: &mut Vec<Cmd>) {
    let has_draft = !screen.composer.is_empty();
    if !mem::replace(&mut screen.had_draft, has_draft) && has_draft {
        cmds.push(Cmd::Instructions(Refresh::default()));
    }
}

pub fn receive(
    result: Result<Refreshed, String>,
    core: &mut Core,
    front: &mut Front,
    cmds: &mut Vec<Cmd>,
) {
    let was_pending = mem::take(&mut core.shared.library.is_pending);
    let Refreshed { instructions, library, notes } = match result {
        Ok(refreshed) => refreshed,
        Err(why) => return front.warn(why, cmds),
    };
    for (note, saved) in notes {
        match (saved, &mut *front) {
            (Err(why), _) => front.warn(format!("Not noted ({why}): {}", note.text), cmds),
            (Ok(false), _) if note.is_extracted => {}
            (Ok(is_new), Front::Tui(screen)) => {
                screen.transcript.note(Level::Info, receipt(&note, is_new));
            }
            (Ok(_), Front::Headless(_)) => {}
        }
    }
    let known = &core.agent.instructions().problems;
    for problem in instructions.problems.iter().filter(|problem| !known.contains(problem)) {
        front.warn(problem.clone(), cmds);
    }
    core.agent.instruct(instructions);
    if let Some(library) = library {
        super::library::adopt(*library, was_pending, core, front, cmds);
    }
    if let Front::Tui(screen) = front {
        memory::show(core, screen);
    }
}

fn receipt(Note { bucket, text, .. }: &Note, is_new: bool) -> String {
    let what = if is_new { "Noted" } else { "Already noted" };
    format!("{what} in #{}: {text}", bucket.name())
}
