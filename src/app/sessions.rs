//! When sessions are saved, and what becomes of the answers to jobs on saved sessions.

use super::Front;
use crate::agent::{Core, Ending, Saving};
use crate::domain::sessions::{Done, Job};
use crate::domain::{Cmd, Refresh};
use crate::ui::sessions::{self, browser, errand, export};
use crate::ui::transcript::Level;

/// Brings the files up to date between turns. A headless run leaves the index to the next browser.
pub fn rest(core: &mut Core, front: &Front, cmds: &mut Vec<Cmd>) {
    if core.agent.turn().is_some() {
        return;
    }
    core.record.note_goal(&core.agent);
    if core.record.rest(&core.shared.ledger, core.now, cmds)
        && let Front::Tui(_) = front
    {
        cmds.push(Cmd::Sessions(Job::Index(core.record.meta.id.clone())));
        // For the next prompt that is never a draft: a queued one, or one in plain mode.
        cmds.push(Cmd::Instructions(Refresh::default()));
    }
}

pub fn receive(done: Done, core: &mut Core, front: &mut Front, cmds: &mut Vec<Cmd>) {
    match (done, front) {
        (Done::NotSaving(cause), front) => {
            core.record.saving = Saving::Behind;
            front.warn(Done::not_saving(&cause), cmds);
        }
        (Done::Unsaved, _) => core.record.saving = Saving::Behind,
        (Done::Saving, front) => {
            core.record.saving = Saving::Whole;
            front
                .warn("This conversation is being saved again, with nothing missing.".into(), cmds);
        }
        (done, Front::Headless(headless)) => match errand::receive(done, core) {
            Some(Ok(told)) => headless.tell(told, core, cmds),
            Some(Err(why)) => headless.end(&Ending::Failed(why), core, cmds),
            None => {}
        },
        (Done::Resumed { session, mut warnings }, Front::Tui(screen)) => {
            let model = session.meta.model.clone();
            sessions::switch(*session, core, screen);
            warnings.extend(core.restore_model(&model).err());
            warnings.into_iter().for_each(|text| screen.transcript.note(Level::Warning, text));
        }
        (Done::Missing(id), Front::Tui(screen)) => browser::open(id.as_str(), core, screen),
        (Done::Indexed, Front::Tui(screen)) => browser::indexed(core, screen),
        (Done::Found(found), Front::Tui(screen)) => browser::show(found, core, screen),
        (Done::InTheWay(job), Front::Tui(screen)) => export::ask_to_replace(job, screen),
        (Done::Exported(path), Front::Tui(screen)) => {
            screen.transcript.note(Level::Info, export::exported(&path));
        }
        (Done::Failed(why), Front::Tui(screen)) => {
            browser::close(screen);
            screen.transcript.note(Level::Error, why);
        }
    }
}
