//! `can_use_tool`: approvals and questions as requests, and what the program's answers mean.

use serde_json::{Value, json};

use crate::agent::{Answer, Core, Pending};
use crate::domain::settings::{Change, Edit, PERMISSIONS, Scope};
use crate::domain::{OpId, Question};
use crate::policy::Rule;
use crate::policy::settings::List;
use crate::ui::client::frame::{items, text};

const UNANSWERED: &str = "(no answer)";

pub(super) struct Decision<'a> {
    answer: Answer,
    interrupts: bool,
    /// Changes to the rules and the mode.
    updates: &'a [Value],
}

pub(super) fn request(pending: Pending) -> Value {
    let (call, approval) = (&pending.call.call, pending.approval());
    let suggestion = approval.filter(|it| !it.always.is_empty()).map(|approval| {
        let rules = approval.always.iter();
        let rules = rules.map(|it| json!({ "toolName": it.tool(), "ruleContent": it.pattern() }));
        let rules: Vec<_> = rules.collect();
        json!({ "type": "addRules", "rules": rules, "behavior": "allow", "destination": "session" })
    });
    json!({
        "subtype": "can_use_tool",
        "tool_name": call.name,
        "input": call.input,
        "tool_use_id": call.id,
        "agent_id": pending.asker.map(|child| child.charter.id.to_string()),
        "decision_reason": approval.map(|it| &it.reason),
        "permission_suggestions": suggestion.as_slice(),
    })
}

/// Only a well-formed `allow` lets a call run.
pub(super) fn decide<'a>(pending: Pending, answer: Result<&'a Value, String>) -> Decision<'a> {
    let refusal =
        |why, interrupts| Decision { answer: Answer::Refused(why), interrupts, updates: &[] };
    let failed = |why| refusal(format!("The permission callback failed: {why}"), false);
    let reply = match answer {
        Ok(reply) => reply,
        Err(why) => return failed(why),
    };
    let input = &reply["updatedInput"];
    let answer = match (reply["behavior"].as_str(), pending.questions()) {
        (Some("deny"), _) => {
            let why = text(reply, "message").unwrap_or("The program gave no reason.");
            return refusal(why.into(), reply["interrupt"] == true);
        }
        (Some("allow"), Some(questions)) => {
            Answer::Replies(questions.iter().map(|it| answer_to(it, &input["answers"])).collect())
        }
        (Some("allow"), None) if input.is_null() || *input == pending.call.call.input => {
            Answer::Once
        }
        (Some("allow"), None) if input.is_object() => Answer::Amended(input.clone()),
        (Some("allow"), None) => return failed("`updatedInput` must be an object.".into()),
        _ => return failed("`behavior` must be allow or deny.".into()),
    };
    Decision { answer, interrupts: false, updates: items(&reply["updatedPermissions"]) }
}

fn answer_to(question: &Question, answers: &Value) -> String {
    match &answers[&question.text] {
        Value::Array(all) => all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
        one => one.as_str().unwrap_or(UNANSWERED).into(),
    }
}

impl Decision<'_> {
    /// Gives what is wrong with each update that could not be made.
    pub(super) fn apply(self, id: OpId, core: &mut Core) -> Vec<String> {
        core.answer(id, self.answer);
        if self.interrupts {
            core.interrupt();
        }
        let faults = self.updates.iter().filter_map(|it| update(it, core).err());
        faults.map(|why| format!("A permission update was not made. {why}")).collect()
    }
}

fn update(update: &Value, core: &mut Core) -> Result<(), String> {
    let scope = match text(update, "destination")? {
        "session" => None,
        "userSettings" => Some(Scope::User),
        "projectSettings" => Some(Scope::Project),
        "localSettings" => Some(Scope::Local),
        other => return Err(format!("wych has no destination {other}.")),
    };
    let save = |key, edit, core: &mut Core| {
        core.change_setting(scope, Change { key: format!("{PERMISSIONS}.{key}"), edit })
    };
    let adds = match text(update, "type")? {
        "setMode" if scope.is_none() => {
            return text(update, "mode")?.parse().map(|mode| core.set_mode(mode));
        }
        "setMode" => return save("defaultMode", Edit::Set(update["mode"].clone()), core),
        "addRules" => true,
        "removeRules" => false,
        other => return Err(format!("wych does not support {other}.")),
    };
    let list = List::named(text(update, "behavior")?);
    let list = list.ok_or("`behavior` must be allow, deny or ask.")?;
    let rules: Result<Vec<_>, _> = items(&update["rules"]).iter().map(rule).collect();
    for rule in rules? {
        let (written, in_force) = (rule.to_string().into(), core.shared.policy.list_mut(list));
        match (scope, adds) {
            (None, true) => in_force.push(rule),
            (None, false) => in_force.retain(|it| *it != rule),
            (Some(_), true) => save(list.name(), Edit::Add(written), core)?,
            (Some(_), false) => save(list.name(), Edit::Remove(written), core)?,
        }
    }
    core.reconsider();
    Ok(())
}

fn rule(rule: &Value) -> Result<Rule, String> {
    let tool = text(rule, "toolName")?;
    match &rule["ruleContent"] {
        Value::Null => tool.parse(),
        _ => format!("{tool}({})", text(rule, "ruleContent")?).parse(),
    }
}
