//! The choices on a plan. The plan itself is in the transcript, above them.

use super::{ALWAYS, Choice, INSTEAD, NO, ONCE};
use crate::agent::Core;
use crate::domain::{Editable, OpId};
use crate::policy::Mode;
use crate::tools::plan_mode::proposed;
use crate::ui::Screen;
use crate::ui::external::{self, AfterGuest};
use crate::ui::transcript::Level;

pub const TITLE: &str = "Go ahead with this plan?";
pub const WITH_EDITS: &str = "Yes, and accept edits";
pub(super) const EDIT: usize = 4;

/// `after` is the mode that a plain yes leads to.
pub(super) fn choices(after: Mode) -> Vec<Choice> {
    let yes = match after {
        Mode::Default => vec![(ONCE, "Yes".into()), (ALWAYS, WITH_EDITS.into())],
        mode => vec![(ONCE, format!("Yes, in {mode} mode"))],
    };
    let others = [(NO, "No (Esc)"), (INSTEAD, "No, change this…"), (EDIT, "Edit it myself…")];
    let all = yes.into_iter().chain(others.map(|(slot, label)| (slot, label.into())));
    all.map(|(slot, label): (_, String)| Choice::new(slot, &label)).collect()
}

/// Opens the plan in the user's editor. The question stays open.
pub fn edit(id: OpId, core: &mut Core, screen: &mut Screen) {
    if let Some(plan) = waiting(id, core) {
        external::edit(Editable::Text(plan.into()), Edited(id), core, screen);
    }
}

fn waiting(id: OpId, core: &Core) -> Option<&str> {
    proposed(&core.pending().find(|pending| pending.id == id)?.call.call)
}

#[derive(Debug)]
struct Edited(OpId);

impl AfterGuest for Edited {
    fn finish(&self, text: String, core: &mut Core, screen: &mut Screen) {
        match waiting(self.0, core) {
            Some(plan) if text.trim().is_empty() || text.trim() == plan.trim() => {}
            Some(_) => {
                core.amend_plan(self.0, &text);
                screen.transcript.note(Level::Info, "Your version of the plan:");
                screen.transcript.say(text);
            }
            None => screen.composer.restore(&[text]),
        }
    }
}
