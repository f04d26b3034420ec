//! The kinds of subagent that a program defines.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::domain::library::AgentDefinition;
use crate::ui::client::frame::text;

const FIELDS: [&str; 8] = [
    "description",
    "tools",
    "disallowedTools",
    "model",
    "effort",
    "maxTurns",
    "permissionMode",
    "skills",
];

pub(super) fn read(given: &Value) -> Result<Vec<Arc<AgentDefinition>>, String> {
    let named = given.as_object().into_iter().flatten();
    named
        .map(|(name, it)| define(name, it).map_err(|why| format!("agents.{name}: {why}")))
        .collect()
}

/// JSON is YAML, so this is read as the same definition in a file would be.
fn define(name: &str, fields: &Value) -> Result<Arc<AgentDefinition>, String> {
    let set = fields.as_object().into_iter().flatten();
    let mut file = "---\n".to_owned();
    for (key, value) in set.filter(|(key, value)| *key != "prompt" && !value.is_null()) {
        if !FIELDS.contains(&key.as_str()) {
            return Err(format!("wych does not support `{key}`."));
        }
        file += &format!("{key}: {value}\n");
    }
    file += &format!("---\n{}", text(fields, "prompt")?);
    AgentDefinition::parse(name, Path::new("SDK"), &file).map(Arc::new)
}
