//! `Agent`: hands a task to a subagent. It has no runner, as the reducer's own tree of agents
//! takes the job once it has passed the gate.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Fact, Outcome, ToolCall};

pub const NAME: &str = "Agent";

pub(super) const TOOL: Tool = Tool {
    name: NAME,
    description: "Give a large, self-contained task to a subagent and get its report. It sees \
        only your prompt, so say all it needs. Calls in one reply run in parallel.",
    schema,
    plan,
    subject: Some("description"),
    gist,
    runner: None,
};

/// What a call asks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub prompt: String,
    /// A few words for the user.
    pub label: String,
    pub kind: Option<String>,
    /// `None` leaves it to the kind.
    pub is_isolated: Option<bool>,
    pub max_turns: Option<u32>,
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "description": {"type": "string", "description": "3-5 words"},
            "prompt": {"type": "string"},
            "subagent_type": {
                "type": "string",
                "description": "explore (default, read-only), general, or a listed type",
            },
            "isolation": {
                "type": "string",
                "enum": ["worktree", "none"],
                "description": "worktree: edits a git worktree of its own",
            },
            "max_turns": {"type": "integer"},
        },
        "required": ["description", "prompt"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    read(args).map(|_| Plan::Run(Vec::new()))
}

pub fn task(call: &ToolCall) -> Result<Task, String> {
    read(Args::of(call))
}

fn read(args: Args) -> Result<Task, String> {
    let prompt = args.required("prompt")?;
    let label = args.optional("description")?.unwrap_or(prompt);
    let is_isolated = match args.optional("isolation")? {
        None => None,
        Some("worktree") => Some(true),
        Some("none") => Some(false),
        Some(_) => return Err("`isolation` must be worktree or none.".into()),
    };
    Ok(Task {
        prompt: prompt.into(),
        label: label.into(),
        kind: args.optional("subagent_type")?.or(args.optional("agent_type")?).map(Into::into),
        is_isolated,
        max_turns: args.positive("max_turns")?.map(|turns| turns.try_into().unwrap_or(u32::MAX)),
    })
}

fn gist(outcome: &Outcome) -> String {
    let tally = outcome.facts.iter().find_map(|fact| match fact {
        Fact::Delegated(tally) => Some(tally),
        _ => None,
    });
    tally.map(ToString::to_string).unwrap_or_default()
}
