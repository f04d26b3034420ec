//! `Bash`: runs a shell command.

pub mod capture;
pub mod powershell;
mod run;

use std::time::Duration;

use serde_json::{Value, json};

use super::text::as_note;
use super::{Args, Place, Plan, Tool};
use crate::domain::sandbox::Grant;
use crate::domain::{Effect, Outcome};

pub const TOOL: Tool = Tool {
    name: "Bash",
    description: "Run a bash command, for builds, tests, git and other programs; to read, search \
        or change files, use the tools made for that. You get stdout and stderr together, and the \
        exit code if it is not 0. The working directory carries over to later calls of every tool; \
        variables and functions do not. There is no terminal, stdin or editor, so pass the flags \
        that avoid prompts, or ask the user to enter `!!command`. Long output keeps its start and end, and is saved to a file that you \
        can search: no need for head or tail. Start servers and watchers with `run_in_background`.",
    schema,
    plan,
    subject: Some("command"),
    gist,
    runner: Some(run::RUNNER),
};

const STILL_RUNNING: &str = "Still running";
const STARTED: &str = "Started as ";
const DEFAULT_TIMEOUT_MS: usize = 120_000;
const MAX_TIMEOUT_MS: usize = 3_600_000;

fn schema() -> Value {
    let timeout = format!("Milliseconds. Default {DEFAULT_TIMEOUT_MS}, at most {MAX_TIMEOUT_MS}");
    json!({
        "type": "object",
        "properties": {
            "command": {"type": "string"},
            "timeout": {"type": "integer", "description": timeout},
            "run_in_background": {"type": "boolean"},
            "grant": {"type": "array", "items": {"type": "string"}, "description": "Only in the sandbox"},
        },
        "required": ["command"],
    })
}

struct Request<'a> {
    command: &'a str,
    timeout: Duration,
    is_background: bool,
}

impl<'a> Request<'a> {
    fn parse(args: Args<'a>) -> Result<Self, String> {
        Ok(Self {
            command: args.required("command")?,
            timeout: timeout(args)?,
            is_background: args.flag("run_in_background")? || args.flag("background")?,
        })
    }
}

pub fn timeout(args: Args) -> Result<Duration, String> {
    let timeout = args.positive("timeout")?.unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS);
    Ok(Duration::from_millis(timeout as u64))
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let mut effects = vec![Effect::Run(Request::parse(args)?.command.to_owned())];
    for text in args.strings("grant")? {
        let grant: Grant = text.parse().map_err(|why| format!("In `grant`: {why}."))?;
        effects.push(Effect::Grant(grant.located(|path| place.path(path))));
    }
    Ok(Plan::Run(effects))
}

/// The last line holds a failure's status, or names what is still running for the user to stop.
fn gist(outcome: &Outcome) -> String {
    if let Some(rest) = as_note(&outcome.text).and_then(|note| note.strip_prefix(STARTED)) {
        return format!("running as {}", rest.split('.').next().unwrap_or_default());
    }
    let note = outcome.text.lines().next_back().and_then(as_note);
    let status = match note.filter(|note| note.starts_with(STILL_RUNNING)) {
        Some(note) => note.split(". ").next(),
        None => note.filter(|_| outcome.is_error),
    };
    status.unwrap_or_default().to_lowercase().replace("exit code", "exit")
}
