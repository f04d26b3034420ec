//! Something that hooks may be for, and how each dialect is told of it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agent::{Context, Purpose};
use crate::domain::hooks::{Action, Dialect, Hook, Moment};
use crate::domain::{Effect, Outcome, ToolCall, tool_names};
use crate::policy::normalize;

const PATCH: &str = "ApplyPatch";
/// Hooks for these see a patch as one call for each file, so that no model gets past them.
const PATCH_STANDS_FOR: [&str; 2] = ["Edit", "Write"];

pub struct Occasion<'a> {
    moment: Moment,
    /// What matchers are tried on. With `None`, they are ignored.
    name: Option<&'a str>,
    /// The fields of its own in each dialect. One that is null has no such event.
    claude: Value,
    flat: Value,
    tool: Option<Tool<'a>>,
}

struct Tool<'a> {
    call: &'a ToolCall,
    effects: &'a [Effect],
    file: Option<PathBuf>,
}

impl<'a> Occasion<'a> {
    pub fn new(moment: Moment, name: Option<&'a str>, claude: Value, flat: Value) -> Self {
        Self { moment, name, claude, flat, tool: None }
    }

    /// One for the call or, if it is a patch, one for each of its files.
    pub fn of_call(
        moment: Moment,
        call: &'a ToolCall,
        effects: &'a [Effect],
        outcome: Option<&Outcome>,
    ) -> Vec<Self> {
        let parts = match call.name == PATCH && !effects.is_empty() {
            true => effects.chunks(1).collect(),
            false => vec![effects],
        };
        let occasion = |effects: &'a [Effect]| {
            let file = effects.iter().find_map(Effect::path).map(|path| normalize(path));
            let path = file.as_ref().map(|it| it.to_string_lossy());
            let mut input = call.input.clone();
            if path.is_some() && (call.name == PATCH || input.get("file_path").is_some()) {
                input["file_path"] = json!(path);
            }
            let mut flat = json!({"toolArgs": input, "filePath": path});
            let mut claude = json!({"tool_input": input, "tool_use_id": call.id});
            if let Some(Outcome { text, is_error, .. }) = outcome {
                flat["toolError"] = json!(is_error.then_some(text));
                claude["error"] = flat["toolError"].clone();
                claude["tool_response"] = match call.name.as_str() {
                    "Bash" => json!({"stdout": text, "stderr": "", "interrupted": false}),
                    _ => json!({"output": text, "success": !is_error, "filePath": path}),
                };
            }
            // Claude Code's hooks count on hearing of a failure only under its own event.
            if moment == Moment::PostToolUse && outcome.is_some_and(|it| it.is_error) {
                claude = Value::Null;
            }
            let tool = Some(Tool { call, effects, file });
            Self { tool, ..Self::new(moment, Some(&call.name), claude, flat) }
        };
        parts.into_iter().map(occasion).collect()
    }

    pub fn is_for(&self, hook: &Hook, dir: &Path, cx: &Context) -> bool {
        let file = self.tool.as_ref().and_then(|tool| tool.file.as_deref());
        // A hook's own agent is guarded like any other, but never sets off another model.
        let is_checker = cx.child.is_some_and(|child| child.purpose == Purpose::Hook);
        hook.moment == self.moment
            && (!is_checker || (self.tool.is_some() && !matches!(hook.action, Action::Ask(_))))
            && !self.fields(hook).is_null()
            && (self.name.is_none() || self.name_for(hook).is_some())
            && (self.name.is_none() || hook.matcher.takes_file(file, root(cx)))
            && hook.condition.as_ref().is_none_or(|rule| self.meets(rule, hook, dir, cx))
    }

    pub fn payload(&self, hook: &Hook, dir: &Path, cx: &Context) -> Value {
        let (shared, tool) = (&cx.shared, self.tool.as_ref().and(self.name_for(hook)));
        let mut payload = match hook.dialect {
            Dialect::Claude => {
                let file = format!("sessions/{}.jsonl", shared.session);
                json!({
                    "session_id": shared.session,
                    "transcript_path": shared.policy.wych_home.join(file).to_string_lossy(),
                    "cwd": dir.to_string_lossy(),
                    "permission_mode": shared.policy.mode,
                    "hook_event_name": self.moment,
                    "agent_id": cx.child.map(|child| child.id.to_string()),
                    "agent_type": cx.child.map(|child| &child.kind),
                    "tool_name": tool,
                })
            }
            Dialect::Flat | Dialect::Formatter => json!({
                "event": self.moment,
                "workingDir": root(cx).to_string_lossy(),
                "subagentType": cx.child.map(|child| &child.kind),
                "toolName": tool.map(tool_names::snake_case),
            }),
        };
        if let Some(all) = payload.as_object_mut() {
            all.extend(self.fields(hook).as_object().cloned().unwrap_or_default());
            all.retain(|_, value| !value.is_null());
        }
        payload
    }

    fn fields(&self, hook: &Hook) -> &Value {
        if hook.dialect == Dialect::Claude { &self.claude } else { &self.flat }
    }

    /// The name under which the hook takes it.
    fn name_for(&self, hook: &Hook) -> Option<&'a str> {
        let others = PATCH_STANDS_FOR.into_iter().filter(|_| self.name == Some(PATCH));
        others.chain(self.name).find(|name| hook.matcher.takes(name))
    }

    fn meets(&self, rule: &str, hook: &Hook, dir: &Path, cx: &Context) -> bool {
        let (Some(Tool { call, effects, .. }), Ok(rule)) = (&self.tool, rule.parse()) else {
            return false;
        };
        let (policy, name) = (&cx.shared.policy, self.name_for(hook).unwrap_or(&call.name));
        policy.may_match(rule, &policy.claim(name, effects, dir))
    }
}

/// Where the agent started.
pub fn root<'a>(cx: &'a Context) -> &'a Path {
    let project = cx.shared.policy.workspace.first();
    cx.child.map(|child| &child.dir).or(project).map_or(Path::new("/"), |dir| dir)
}
