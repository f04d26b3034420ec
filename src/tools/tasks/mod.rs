//! The tools that read, watch and stop what `Bash` has started in the background.

mod run;

use std::time::Duration;

use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use super::text::as_note;
use super::{Args, Plan, Tool};
use crate::domain::Outcome;
use crate::domain::tasks::{MonitorId, TaskId};

const MAX_WAIT_MS: usize = 600_000;

pub const OUTPUT: Tool = Tool {
    name: "BashOutput",
    description: "Read a background task's new output. With `wait`, it first waits up to that \
        many milliseconds for the task to end. `filter` is a regular expression for the lines to \
        keep; the others count as read.",
    schema: || schema(json!({"wait": {"type": "integer"}, "filter": {"type": "string"}})),
    plan: |args, _| allowed(Query::parse(args)),
    subject: Some("task_id"),
    gist,
    runner: Some(run::OUTPUT),
};

pub const KILL: Tool = Tool {
    name: "KillShell",
    description: "Stop a background task. All that it started is stopped too.",
    schema: || schema(json!({})),
    plan: |args, _| allowed(task(args)),
    subject: Some("task_id"),
    gist,
    runner: Some(run::KILL),
};

pub const MONITOR: Tool = Tool {
    name: "Monitor",
    description: "Be told when a background task prints a matching line. Use it in place of \
        polling, to hear that a server is ready or that a log shows an error. It also searches \
        output that you have not read. `match` is a regular expression, by default for every line; \
        `flags` is \"i\" by default and \"\" to match letter case. It ends with the task, after \
        `max_matches`, or after 20 notices. `note` is repeated to you with each.",
    schema: || {
        let text = json!({"type": "string"});
        schema(
            json!({"match": text, "flags": text, "max_matches": {"type": "integer"}, "note": text}),
        )
    },
    plan: |args, _| allowed(Subscription::parse(args)),
    subject: Some("task_id"),
    gist: |outcome| if outcome.is_error { String::new() } else { "watching".into() },
    runner: Some(run::MONITOR),
};

pub const MONITOR_STOP: Tool = Tool {
    name: "MonitorStop",
    description: "End a monitor. Its task keeps running.",
    schema: || {
        let properties = json!({"monitor_id": {"type": "string"}});
        json!({"type": "object", "properties": properties, "required": ["monitor_id"]})
    },
    plan: |args, _| allowed(monitor(args)),
    subject: Some("monitor_id"),
    gist: |_| String::new(),
    runner: Some(run::MONITOR_STOP),
};

fn schema(mut properties: Value) -> Value {
    properties["task_id"] = json!({"type": "string"});
    json!({"type": "object", "properties": properties, "required": ["task_id"]})
}

/// The command was judged when it was started.
fn allowed<T>(arguments: Result<T, String>) -> Result<Plan, String> {
    arguments.map(|_| Plan::Run(Vec::new()))
}

fn gist(outcome: &Outcome) -> String {
    let status = outcome.text.lines().next_back().and_then(as_note);
    status.and_then(|it| Some(it.split_once(' ')?.1.to_owned())).unwrap_or_default()
}

/// Models know the argument under two other names as well.
fn task(args: Args) -> Result<TaskId, String> {
    let other = args.optional("bash_id")?.or(args.optional("shell_id")?);
    other.map_or_else(|| args.required("task_id"), Ok)?.parse()
}

fn monitor(args: Args) -> Result<MonitorId, String> {
    args.required("monitor_id")?.parse()
}

fn pattern(field: &str, text: &str, ignores_case: bool) -> Result<Regex, String> {
    let built = RegexBuilder::new(text).case_insensitive(ignores_case).build();
    built.map_err(|error| format!("`{field}` is not a valid regular expression: {error}"))
}

struct Query {
    task: TaskId,
    wait: Option<Duration>,
    filter: Option<Regex>,
}

impl Query {
    fn parse(args: Args) -> Result<Self, String> {
        let wait =
            args.positive("wait")?.map(|ms| Duration::from_millis(ms.min(MAX_WAIT_MS) as u64));
        let filter = args.optional("filter")?.map(|text| pattern("filter", text, false));
        Ok(Self { task: task(args)?, wait, filter: filter.transpose()? })
    }
}

struct Subscription {
    task: TaskId,
    pattern: Regex,
    max_matches: Option<usize>,
}

impl Subscription {
    fn parse(args: Args) -> Result<Self, String> {
        let ignores_case = args.text("flags").unwrap_or("i").contains('i');
        Ok(Self {
            task: task(args)?,
            pattern: pattern("match", args.optional("match")?.unwrap_or_default(), ignores_case)?,
            max_matches: args.positive("max_matches")?,
        })
    }
}
