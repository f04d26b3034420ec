//! `Skill`: has one of the user's skills sent with the next message. It has no runner, as the
//! skills are in the state.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::ToolCall;

pub const NAME: &str = "Skill";

pub(super) const TOOL: Tool = Tool {
    name: NAME,
    description: "Load a listed skill. Its instructions follow the result.",
    schema,
    plan,
    subject: Some("skill"),
    gist: |_| String::new(),
    runner: None,
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"skill": {"type": "string"}, "args": {"type": "string"}},
        "required": ["skill"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    read(args).map(|_| Plan::Run(Vec::new()))
}

/// The name and the arguments in a call to this tool.
pub fn wanted(call: &ToolCall) -> Option<(&str, &str)> {
    (call.name == NAME).then(|| read(Args::of(call)).ok())?
}

fn read(args: Args<'_>) -> Result<(&str, &str), String> {
    let name = args.required("skill")?.trim().trim_start_matches('/');
    Ok((name, args.optional("args")?.unwrap_or_default().trim()))
}
