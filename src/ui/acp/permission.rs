//! Approvals as permission requests, the model's questions as forms, and the editor's answers.

use serde_json::{Map, Value, json};
use wych_widgets::text::visible;

use super::{calls, diff};
use crate::agent::{Answer, Approval, Core, Pending};
use crate::domain::Question;
use crate::policy::Mode;
use crate::tools::plan_mode::proposed;
use crate::ui::approval::{plan, words};
use crate::ui::client::frame::items;

const ONCE: &str = "allow_once";
const ALWAYS: &str = "allow_always";
const NO: &str = "reject_once";
const UNANSWERED: &str = "(no answer)";

/// The method, and its parameters apart from the session. `id` is the editor's for the call.
pub fn request(pending: Pending, id: String, core: &Core) -> (&'static str, Value) {
    match pending.approval() {
        Some(approval) => ("session/request_permission", leave(pending, approval, &id, core)),
        None => ("elicitation/create", form(pending.questions().unwrap_or_default(), &id)),
    }
}

fn leave(
    Pending { call, asker, .. }: Pending,
    approval: &Approval,
    id: &str,
    core: &Core,
) -> Value {
    let mut said: Vec<_> = words::subjects(call, approval).into_iter().map(String::from).collect();
    said.extend(words::reason(call, approval));
    let said = match proposed(&call.call) {
        Some(plan) => vec![calls::prose(plan)],
        None => said.iter().map(|text| calls::code(&visible(text))).collect(),
    };
    let mut shown = calls::describe(id, &call.call, asker.map(|child| &child.charter), core);
    if let (Some(shown), Value::Object(more)) =
        (shown.as_object_mut(), diff::fields(approval.changes.iter(), said))
    {
        shown.extend(more);
    }
    let always = match proposed(&call.call) {
        Some(_) => (core.shared.after_plan == Mode::Default).then(|| plan::WITH_EDITS.into()),
        None => words::always(&approval.always),
    };
    let always = always.map(|name| (ALWAYS, name));
    let options = [Some((ONCE, "Yes".into())), always, Some((NO, "No".into()))];
    let options = options.into_iter().flatten();
    let options =
        options.map(|(kind, name)| json!({ "optionId": kind, "name": name, "kind": kind }));
    json!({ "toolCall": shown, "options": options.collect::<Vec<_>>() })
}

/// Each question has its choices, and a field for the user's own words.
fn form(questions: &[Question], id: &str) -> Value {
    let mut fields = Map::new();
    for (index, Question { text, options, allows_many }) in questions.iter().enumerate() {
        let [chosen, typed] = field_names(index);
        let offers = options.iter();
        let offers: Vec<_> = offers
            .map(
                |it| json!({ "const": it.label, "title": it.label, "description": it.description }),
            )
            .collect();
        let choices = match allows_many {
            true => json!({ "type": "array", "title": text, "items": { "anyOf": offers } }),
            false => json!({ "type": "string", "title": text, "oneOf": offers }),
        };
        fields.extend((!options.is_empty()).then_some((chosen, choices)));
        let title = if options.is_empty() { text } else { "Another answer" };
        fields.insert(typed, json!({ "type": "string", "title": title }));
    }
    json!({
        "mode": "form",
        "toolCallId": id,
        "message": "wych needs your answer to go on.",
        "requestedSchema": { "type": "object", "properties": fields },
    })
}

fn field_names(question: usize) -> [String; 2] {
    ["choice", "text"].map(|kind| format!("{kind}{}", question + 1))
}

/// `None` if the turn is cancelled. Only the choice of an option that allows a call lets it run.
pub fn answer(pending: Pending, response: &Value) -> Option<Answer> {
    let Some(result) = response.get("result") else {
        let why = response["error"]["message"].as_str().unwrap_or("it gave no reason");
        return Some(Answer::Refused(format!("The editor could not ask the user: {why}")));
    };
    let outcome = &result["outcome"];
    let chosen = outcome["optionId"].as_str().filter(|_| outcome["outcome"] == "selected");
    Some(match (pending.questions(), chosen) {
        _ if outcome["outcome"] == "cancelled" || result["action"] == "cancel" => return None,
        (Some(questions), _) if result["action"] == "accept" => {
            Answer::Replies((0..questions.len()).map(|it| reply(it, &result["content"])).collect())
        }
        (None, Some(ONCE)) => Answer::Once,
        (None, Some(ALWAYS)) => Answer::Always,
        _ => Answer::No,
    })
}

fn reply(question: usize, content: &Value) -> String {
    let fields = field_names(question).map(|name| &content[name]);
    let parts = fields.into_iter().flat_map(|field| items(field).iter().chain([field]));
    let parts = parts.filter_map(Value::as_str).filter(|part| !part.trim().is_empty());
    let reply = parts.collect::<Vec<_>>().join(", ");
    if reply.is_empty() { UNANSWERED.into() } else { reply }
}
