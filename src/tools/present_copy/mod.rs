//! `PresentCopy`: text in a box of its own, for the user to copy.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Outcome, ToolCall};

pub const NAME: &str = "PresentCopy";

pub const TOOL: Tool = Tool {
    name: NAME,
    description: "Show text for the user to copy. Use it for exact text that they will paste elsewhere.",
    schema,
    plan,
    subject: Some("label"),
    gist: |_| String::new(),
    runner: None,
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"content": {"type": "string"}, "label": {"type": "string"}},
        "required": ["content"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    args.required("content")?;
    Ok(Plan::Answer(Outcome::ok("Shown. Do not repeat it.")))
}

/// The label, which may be empty, and the text of a call to this tool.
pub fn presented(call: &ToolCall) -> Option<(&str, &str)> {
    let field = |name: &str| call.input.get(name)?.as_str();
    let content = (call.name == NAME).then(|| field("content"))??;
    Some((field("label").unwrap_or_default(), content))
}
