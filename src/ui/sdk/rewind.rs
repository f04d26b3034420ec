//! `rewind_files`, the one request whose answer takes time.

use serde_json::{Value, json};

use super::{Sdk, ids, response};
use crate::agent::Core;
use crate::agent::undo::{Ask, Goal, Undone};
use crate::domain::Cmd;
use crate::domain::undo::{OnConflict, Span};
use crate::ui::client::frame::text;
use crate::ui::client::line;
use crate::ui::undo::words;

impl Sdk {
    /// Puts the files back as they were before a prompt. The conversation stays.
    pub(super) fn rewind(&mut self, frame: &Value, core: &mut Core) -> Result<(), String> {
        let (request, history) = (&frame["request"], core.agent.history());
        if core.shared.settings.checkpoint_limit_mb == 0 {
            return Err("Checkpoints are switched off by `checkpoint_limit_mb`.".into());
        }
        let index = ids::find(text(request, "user_message_id")?, &core.record.meta.id, history)?;
        let sent = history[index].marks.sent.ok_or("That message is not a prompt.")?;
        let goal = Goal::Files(Span::Since(sent));
        core.ask_undo(match request["dry_run"] == true {
            true => Ask::Preview(goal),
            false => Ask::Restore(goal, OnConflict::Stop),
        })?;
        self.rewinding = Some(frame["request_id"].clone());
        Ok(())
    }

    pub(super) fn rewound(&mut self, undone: &Undone) -> Option<Cmd> {
        let files: Vec<_> = match undone {
            Undone::Preview(rewind) | Undone::Restored(rewind, _) => {
                rewind.files.changed().collect()
            }
            _ => Vec::new(),
        };
        let answer = words::told(undone)
            .map(|told| json!({ "canRewind": true, "filesChanged": files, "report": told }));
        Some(line(&response(&self.rewinding.take()?, answer)))
    }
}
