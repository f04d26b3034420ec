//! `GoalComplete`. Only its arguments are read here: the agent audits the claim.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Outcome, ToolCall};

pub const NAME: &str = "GoalComplete";
/// How the result of a claim that fails its audit begins.
pub const REJECTED: &str = "The claim is rejected.";

pub(super) const TOOL: Tool = Tool {
    name: NAME,
    description: "Report the goal as met. First check each part of it against the real state of \
                  things. `audit_summary` says what was done. `evidence` names the commands that \
                  you ran and the files that you changed, and quotes the output that proves it.",
    schema,
    plan,
    subject: None,
    gist: |outcome| if outcome.is_error { "rejected" } else { "accepted" }.into(),
    runner: None,
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"audit_summary": {"type": "string"}, "evidence": {"type": "string"}},
        "required": ["audit_summary", "evidence"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    args.required("audit_summary")?;
    args.required("evidence")?;
    Ok(Plan::Answer(Outcome::ok("The goal is complete. Close with a short report.")))
}

/// The summary and the evidence in a call to this tool.
pub fn claimed(call: &ToolCall) -> Option<(&str, &str)> {
    let field = |name: &str| call.input.get(name).filter(|_| call.name == NAME)?.as_str();
    field("audit_summary").zip(field("evidence"))
}
