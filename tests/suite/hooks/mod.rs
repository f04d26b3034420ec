//! Hooks and formatters, mostly as real programs under the real binary.

mod calls;
mod files;
mod kinds;
mod turns;

use serde_json::{Value, json};

use crate::harness::Sandbox;
use crate::mock::{Answer, Provider, call};

const YOLO: &str = "--yolo";
/// Keeps its payload.
const LOG: &str = "cat >> \"$CLAUDE_PROJECT_DIR/log\"";

/// Hooks in Claude Code's shape, each as its event, matcher and command.
fn claude(hooks: &[(&str, &str, &str)]) -> Value {
    let mut events = serde_json::Map::new();
    for (event, matcher, command) in hooks {
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
        events.entry(*event).or_insert(json!([])).as_array_mut().unwrap().push(group);
    }
    json!({ "hooks": events })
}

/// With these as the user's own Claude Code settings.
fn sandbox(provider: &Provider, settings: Value) -> Sandbox {
    let sandbox = Sandbox::new(provider);
    sandbox.write("../home/.claude/settings.json", settings.to_string());
    sandbox
}

/// A command that answers with these fields of `hookSpecificOutput`.
fn answers(fields: Value) -> String {
    format!("echo '{}'", json!({ "hookSpecificOutput": fields }))
}

fn logged(sandbox: &Sandbox) -> Vec<Value> {
    let log = sandbox.read("log").unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn bash(command: &str) -> Answer {
    call("Bash", json!({ "command": command }))
}

fn write(path: &str, content: &str) -> Answer {
    call("Write", json!({"file_path": path, "content": content}))
}

fn results(provider: &Provider) -> Vec<String> {
    provider.requests().last().unwrap().tool_results().into_iter().map(|it| it.text).collect()
}

fn told(provider: &Provider, request: usize) -> String {
    provider.request(request).user_texts().join("\n")
}
