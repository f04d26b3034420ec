//! `TodoWrite`: the model's checklist, which the user sees.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Fact, Outcome, Todo, TodoStatus};

pub const TOOL: Tool = Tool {
    name: "TodoWrite",
    description: "Show the user your checklist for work of three or more steps. Each call replaces \
        the whole list. Keep one item in_progress, and mark an item completed as soon as it is \
        really done, not before.",
    schema,
    plan,
    subject: None,
    gist,
    runner: None,
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"todos": {"type": "array", "items": {
            "type": "object",
            "properties": {
                "content": {"type": "string"},
                "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]},
            },
            "required": ["content", "status"],
        }}},
        "required": ["todos"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    let todos = args.list("todos", todo)?.ok_or("`todos` is required.")?;
    let outcome = Outcome::ok(format!("Checklist updated: {}.", progress(&todos)));
    Ok(Plan::Answer(outcome.with(Fact::Todos(todos))))
}

fn todo(args: Args) -> Result<Todo, String> {
    let status = args.optional("status")?.unwrap_or("pending");
    let status = match status.to_ascii_lowercase().replace(['-', ' '], "_").as_str() {
        "pending" => TodoStatus::Pending,
        "in_progress" => TodoStatus::InProgress,
        "completed" | "done" => TodoStatus::Completed,
        _ => return Err("`status` must be pending, in_progress or completed.".to_owned()),
    };
    Ok(Todo { content: args.required("content")?.to_owned(), status })
}

fn progress(todos: &[Todo]) -> String {
    let done = todos.iter().filter(|todo| todo.status == TodoStatus::Completed).count();
    format!("{done} of {} done", todos.len())
}

fn gist(outcome: &Outcome) -> String {
    match outcome.facts.first() {
        Some(Fact::Todos(todos)) => progress(todos),
        _ => String::new(),
    }
}
