//! `Tool`: the one way to the occasional tools, whose schemas would otherwise be in every request.

use serde_json::{Value, json};

use super::Args;
use crate::domain::{ToolCall, ToolSpec};

pub const NAME: &str = "Tool";

/// Lists each tool by its name and the first sentence of its description.
pub fn spec<'a>(tools: impl Iterator<Item = (&'a str, &'a str)>) -> ToolSpec {
    let mut description = "Give a tool's `name` alone to read how it is used, then again with \
                           `arguments` to call it. Tools:"
        .to_owned();
    for (name, text) in tools {
        description += &format!("\n{name}: {}", first_sentence(text));
    }
    let schema = json!({
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "arguments": {"type": "object", "additionalProperties": true},
        },
        "required": ["name"],
    });
    ToolSpec { name: NAME.into(), description, schema }
}

/// Tells of a tool that is not in the list.
pub fn arrival(name: &str, description: &str) -> String {
    format!("`{NAME}` now also reaches {name}: {}.", first_sentence(description))
}

fn first_sentence(text: &str) -> &str {
    let line = text.lines().next().unwrap_or_default();
    line.split_once(". ").map_or(line.trim_end_matches('.'), |(first, _)| first)
}

/// The tool that a call to `Tool` asks to have described.
pub fn wanted(call: &ToolCall) -> Result<&str, String> {
    match call.input.get("arguments") {
        None | Some(Value::Null) => Args::of(call).required("name"),
        Some(_) => Err("`arguments` must be an object, and `name` the tool to call.".into()),
    }
}

pub fn manual(tool: &ToolSpec) -> String {
    format!("{}: {}\n\nSchema of `arguments`: {}", tool.name, tool.description, tool.schema)
}

/// The real call inside a call to `Tool`. Arguments may have been sent as a JSON string.
pub fn unwrap(call: &ToolCall) -> Option<ToolCall> {
    let name = call.input.get("name").filter(|_| call.name == NAME)?.as_str()?;
    let input = match call.input.get("arguments")? {
        Value::String(json) => ToolCall::arguments(json)?,
        other => other.clone(),
    };
    (input.is_object() && name != NAME).then(|| ToolCall {
        id: call.id.clone(),
        name: name.into(),
        input,
    })
}

/// The call as the model made it.
pub fn wrap(call: &ToolCall) -> ToolCall {
    let input = json!({ "name": call.name, "arguments": call.input });
    ToolCall { id: call.id.clone(), name: NAME.into(), input }
}
