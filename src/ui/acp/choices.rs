//! What the user picks in the editor: the mode, the model and the effort. Each lasts for the session.

use serde_json::{Value, json};

use crate::agent::Core;
use crate::domain::settings::Change;
use crate::policy::Mode;
use crate::ui::setup::{effort, models};

pub const MODE: &str = "mode";
const MODEL: &str = "model";
const EFFORT: &str = "effort";
const USUAL_EFFORT: &str = "default";

pub fn set(option: &str, value: &str, core: &mut Core) -> Result<(), String> {
    match option {
        MODE => value.parse().map(|mode| core.set_mode(mode)),
        MODEL => core.change_setting(None, Change::set(MODEL, value)),
        EFFORT if value == USUAL_EFFORT => core.change_setting(None, Change::set(EFFORT, ())),
        EFFORT => effort::set(value.parse()?, core).map(drop),
        _ => Err(format!("There is no option {option}: only {MODE}, {MODEL} and {EFFORT}.")),
    }
}

pub fn modes(core: &Core) -> Value {
    let all = Mode::ALL.map(|mode| {
        let (name, help) = words(mode);
        json!({ "id": mode, "name": name, "description": help })
    });
    json!({ "currentModeId": core.shared.policy.mode, "availableModes": all })
}

pub fn options(servers: &models::Servers, core: &Core) -> Value {
    let modes = Mode::ALL.map(|mode| choice(&mode.to_string(), words(mode).0, words(mode).1));
    let models = models::items(servers, core).into_iter();
    let models = models.map(|it| choice(&it.value, &it.label, &it.detail)).collect();
    let level = core.shared.settings.effort.map_or(USUAL_EFFORT.into(), |it| it.to_string());
    let mut levels = vec![choice(USUAL_EFFORT, USUAL_EFFORT, "Left to the model")];
    levels.extend(effort::levels(core).map(|it| choice(&it.label, &it.label, &it.detail)));
    if levels.iter().all(|it| it["value"] != level) {
        levels.push(choice(&level, &level, "The model gets the nearest level that it has"));
    }
    json!([
        select(MODE, "Mode", "mode", core.shared.policy.mode.to_string(), modes.into()),
        select(MODEL, "Model", "model", core.agent.setup.model.name(), models),
        select(EFFORT, "Effort", "thought_level", level, levels),
    ])
}

fn words(mode: Mode) -> (&'static str, &'static str) {
    match mode {
        Mode::Default => ("Ask", "Asks before edits and commands"),
        Mode::AcceptEdits => ("Accept edits", "Edits the project's files without asking"),
        Mode::Plan => ("Plan", "Reads and plans, and changes nothing"),
        Mode::Sandboxed => ("Sandboxed", "Edits and runs commands unasked, within a sandbox"),
        Mode::DontAsk => ("Don't ask", "Refuses whatever needs approval"),
        Mode::BypassPermissions => ("Bypass permissions", "Runs all that no rule forbids"),
    }
}

fn choice(value: &str, name: &str, help: &str) -> Value {
    json!({ "value": value, "name": name, "description": help })
}

fn select(id: &str, name: &str, category: &str, current: String, choices: Vec<Value>) -> Value {
    json!({
        "id": id,
        "name": name,
        "category": category,
        "type": "select",
        "currentValue": current,
        "options": choices,
    })
}
