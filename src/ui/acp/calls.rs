//! Tool calls as an editor shows them, a subagent's among them.

use std::path::Path;

use serde_json::{Value, json};
use wych_widgets::text::visible;

use super::diff;
use crate::agent::tree::Charter;
use crate::agent::{Core, Pending, Stage};
use crate::domain::agents::ChildId;
use crate::domain::{Fact, Message, Outcome, ToolCall};
use crate::tools;
use crate::ui::export::fenced;
use crate::ui::transcript::short_path;

const MAX_TITLE_CHARS: usize = 200;

#[derive(Debug, Default)]
pub struct Calls {
    open: Vec<Open>,
    /// A model's ids may repeat from reply to reply, so calls are numbered.
    count: u64,
}

#[derive(Debug)]
struct Open {
    caller: Option<ChildId>,
    call_id: String,
    id: String,
    /// What the call says to the user, such as a plan, which stays above its result.
    spoken: Option<Value>,
    /// The output that was last sent, once the call runs.
    output: Option<String>,
}

impl Calls {
    /// Announces the calls in a message, and settles those whose results it has.
    pub fn observe(&mut self, message: &Message, by: Option<&Charter>, core: &Core) -> Vec<Value> {
        let (caller, mut updates) = (by.map(|it| it.id), Vec::new());
        for call in message.calls() {
            self.count += 1;
            let id = format!("call-{}", self.count);
            let dir = by.map_or(&core.agent.memory().dir, |child| &child.dir);
            let mut update = describe(&id, call, by, core);
            update["sessionUpdate"] = "tool_call".into();
            update["status"] = "pending".into();
            update["locations"] = json!(location(call, dir).as_slice());
            let spoken = tools::spoken(call).map(|text| prose(&text));
            update["content"] = json!(spoken.as_slice());
            updates.push(update);
            self.open.push(Open { caller, call_id: call.id.clone(), id, spoken, output: None });
        }
        for result in message.results() {
            let settled = self.open.extract_if(.., |it| it.is(caller, &result.call_id));
            updates.extend(settled.map(|open| finished(&open, &result.outcome)));
        }
        updates
    }

    /// What the open calls have done since the last time.
    pub fn advance(&mut self, core: &Core) -> Vec<Value> {
        let mut updates = Vec::new();
        self.open.retain_mut(|open| {
            let child = |id| core.tree.get(id).map(|child| &child.agent);
            let calls = open.caller.map_or(Some(&core.agent), child).map(|agent| agent.calls());
            let call = calls.into_iter().flatten().find(|it| it.call.id == open.call_id);
            match call.map(|call| &call.stage) {
                Some(Stage::Running { output, .. }) if open.output.as_ref() != Some(output) => {
                    let shown = (!output.is_empty()).then(|| json!({ "content": [code(output)] }));
                    updates.push(update(&open.id, "in_progress", shown.unwrap_or(json!({}))));
                    open.output = Some(output.clone());
                }
                Some(Stage::Done(outcome)) => {
                    updates.push(finished(open, outcome));
                    return false;
                }
                _ => {}
            }
            true
        });
        updates
    }

    /// Fails the calls of a history that has no result for them.
    pub fn abandon(&mut self) -> Vec<Value> {
        self.open.drain(..).map(|open| update(&open.id, "failed", json!({}))).collect()
    }

    pub fn id_of(&self, pending: Pending) -> String {
        let (caller, call_id) = (pending.asker.map(|it| it.charter.id), &pending.call.call.id);
        let open = self.open.iter().find(|open| open.is(caller, call_id));
        open.map_or(call_id, |open| &open.id).clone()
    }
}

impl Open {
    fn is(&self, caller: Option<ChildId>, call_id: &str) -> bool {
        self.caller == caller && self.call_id == call_id
    }
}

pub fn describe(id: &str, call: &ToolCall, by: Option<&Charter>, core: &Core) -> Value {
    let subject = tools::subject(call);
    let caller = by.map(|child| format!("[{}] ", child.name())).unwrap_or_default();
    let title = format!("{caller}{} {}", call.name, short_path(&subject, &core.record.meta.cwd));
    let title = visible(title.trim());
    let mut shown: String =
        title.chars().take_while(|c| *c != '\n').take(MAX_TITLE_CHARS).collect();
    shown.extend((shown.len() < title.len()).then_some('…'));
    json!({
        "toolCallId": id,
        "title": shown,
        "name": call.name,
        "kind": kind(&call.name),
        "rawInput": call.input,
    })
}

fn kind(tool: &str) -> &'static str {
    match tool {
        "Read" => "read",
        "Edit" | "Write" | "ApplyPatch" | "NotebookEdit" => "edit",
        "Glob" | "Grep" | "LSP" | "WebSearch" => "search",
        "Bash" | "PowerShell" | "SshExec" => "execute",
        "WebFetch" => "fetch",
        "TodoWrite" | "Agent" => "think",
        "EnterPlanMode" | "ExitPlanMode" => "switch_mode",
        _ => "other",
    }
}

/// For an editor that follows the agent from file to file.
fn location(call: &ToolCall, dir: &Path) -> Option<Value> {
    let path = dir.join(call.input["file_path"].as_str().filter(|it| !it.starts_with('~'))?);
    let line = call.input["offset"].as_u64().and_then(|line| u32::try_from(line).ok());
    Some(json!({ "path": path.to_string_lossy(), "line": line }))
}

fn finished(open: &Open, outcome: &Outcome) -> Value {
    let changes = outcome.facts.iter().filter_map(|fact| match fact {
        Fact::Changed(change) => Some(change),
        _ => None,
    });
    let says_more = outcome.is_error || changes.clone().next().is_none();
    let content = open.spoken.clone().into_iter().chain(says_more.then(|| code(&outcome.text)));
    let status = if outcome.is_error { "failed" } else { "completed" };
    update(&open.id, status, diff::fields(changes, content.collect()))
}

fn update(id: &str, status: &str, mut fields: Value) -> Value {
    fields["sessionUpdate"] = "tool_call_update".into();
    fields["toolCallId"] = id.into();
    fields["status"] = status.into();
    fields
}

/// Editors draw content as Markdown.
pub fn prose(markdown: &str) -> Value {
    json!({ "type": "content", "content": { "type": "text", "text": markdown } })
}

/// Text that must stay text.
pub fn code(text: &str) -> Value {
    prose(&fenced("", text))
}
