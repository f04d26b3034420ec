//! `Write`: creates a file, or replaces all of its content.

mod run;

use serde_json::{Value, json};

use super::change::encoding::Document;
use super::change::{self, endings};
use super::{Args, Place, Plan, Tool};

pub const TOOL: Tool = Tool {
    name: "Write",
    description: "Create a file, with its folders, or replace the whole content of one that you \
        have read. An existing file keeps its encoding and line endings. To change part of a file, \
        use Edit. Write complete content, never a placeholder for what you left out.",
    schema,
    plan,
    subject: Some("file_path"),
    gist: change::gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"file_path": {"type": "string"}, "content": {"type": "string"}},
        "required": ["file_path", "content"],
    })
}

fn content(args: Args<'_>) -> Result<&str, String> {
    args.text("content")
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    content(args)?;
    change::plan(args, place)
}

/// The body that `content` becomes in an existing file.
fn rewrite(old: &Document, content: &str) -> Result<Vec<u8>, String> {
    old.admit("content", content)?;
    let content = old.unmarked(content).as_bytes();
    if memchr::memchr2(b'\n', b'\r', &old.body).is_none() {
        return Ok(content.to_vec());
    }
    Ok(endings::restyle(&old.body, content, endings::near(&old.body, old.body.len())))
}
