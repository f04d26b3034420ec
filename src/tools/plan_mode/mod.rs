//! `EnterPlanMode` and `ExitPlanMode`. The agent acts on them, as they change its own rights.

use serde_json::json;

use super::{Plan, Tool};
use crate::domain::{Outcome, ToolCall};

pub const ENTER: &str = "EnterPlanMode";
pub const EXIT: &str = "ExitPlanMode";
/// How the result of an approved plan begins.
pub const APPROVED: &str = "The user approved";

pub(super) const ENTER_TOOL: Tool = Tool {
    name: ENTER,
    description: "Plan a large change first. Use it when the user should agree to the approach \
                  before any file is touched. You can then only read, until they approve a plan.",
    schema: || json!({"type": "object", "properties": {}}),
    plan: |_, _| Ok(Plan::Run(Vec::new())),
    subject: None,
    gist: |_| String::new(),
    runner: None,
};

pub(super) const EXIT_TOOL: Tool = Tool {
    name: EXIT,
    description: "Submit your `plan`. Write it in Markdown: what will change and where, and how \
                  you will check it. The user approves it, which ends plan mode, or sends it back.",
    schema: || json!({"type": "object", "properties": {"plan": {"type": "string"}}, "required": ["plan"]}),
    plan: |args, _| args.required("plan").map(|_| Plan::Run(Vec::new())),
    subject: None,
    gist,
    runner: None,
};

fn gist(outcome: &Outcome) -> String {
    if outcome.text.starts_with(APPROVED) { "approved" } else { "" }.into()
}

/// The plan in a call to `ExitPlanMode`.
pub fn proposed(call: &ToolCall) -> Option<&str> {
    call.input.get("plan").filter(|_| call.name == EXIT)?.as_str()
}
