//! Hooks that are functions of the program.

use serde_json::{Value, json};

use super::{Owed, Sdk, request, withdrawal};
use crate::agent::{Core, Report};
use crate::domain::hooks::{self, Action, Hook, Job, Moment, Ran};
use crate::domain::{Cmd, OpId};
use crate::ui::client::frame::items;

/// Reads them as a settings file's, with each function's id in the place of a command.
pub(super) fn read(given: &Value) -> Result<Vec<Hook>, String> {
    let mut events = given.clone();
    let groups = events.as_object_mut().into_iter().flat_map(|events| events.values_mut());
    for group in groups.filter_map(Value::as_array_mut).flatten().filter(|it| it.is_object()) {
        let entry = |id| json!({ "command": id, "timeout": group["timeout"], "onFailure": group["onFailure"] });
        group["hooks"] = items(&group["hookCallbackIds"]).iter().map(entry).collect();
    }
    if let Some(fault) = hooks::faults(&events, &|_| Ok(())).first() {
        return Err(format!("{}: {}.", fault.keys.join("."), fault.why));
    }
    let callback = |hook: Hook| match hook.moment {
        Moment::SessionStart => Err("SessionStart is over before a program connects.".into()),
        _ => Ok(Hook { action: Action::Callback(hook.action.to_string()), ..hook }),
    };
    hooks::read(&events).into_iter().map(callback).collect()
}

impl Sdk {
    /// Turns a command to run or cancel such a hook into a message to the program. Once that has
    /// left, the executor gets the command, and fails it.
    pub(super) fn divert(&mut self, cmd: &mut Cmd) {
        *cmd = match &*cmd {
            Cmd::Hooks(Job::Run { op, action: Action::Callback(id), payload, .. })
                if !self.has_left =>
            {
                let name = self.ids.request();
                self.owed.push((name.clone(), Owed::Hook(*op)));
                let call = json!({
                    "subtype": "hook_callback",
                    "callback_id": id,
                    "input": payload,
                    "tool_use_id": payload["tool_use_id"],
                });
                request(&name, call)
            }
            Cmd::Cancel(op) => {
                let mut owed = self.owed.extract_if(.., |(_, it)| *it == Owed::Hook(*op));
                let Some((name, _)) = owed.next() else { return };
                withdrawal(&name)
            }
            _ => return,
        };
    }
}

pub(super) fn finish(op: OpId, answer: Result<&Value, String>, core: &mut Core) {
    let said = |output: &Value| Ran::said(output.to_string());
    core.receive(op, Report::Hooked(answer.map_or_else(Ran::failed, said)));
}
