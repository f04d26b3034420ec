//! `EnterWorktree` and `ExitWorktree`: move the main agent into a git worktree, and back.
//!
//! Each is judged as the git command that it stands for. `ExitWorktree` has no runner, as only the
//! reducer knows which worktree the agent is in.

mod run;

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Effect, Fact, Outcome, ToolCall};

pub const ENTER: &str = "EnterWorktree";
pub const EXIT: &str = "ExitWorktree";

pub(super) const ENTER_TOOL: Tool = Tool {
    name: ENTER,
    description: "Move to a git worktree, when asked to. It starts from the last commit, without \
        uncommitted changes, and the original checkout cannot be changed until ExitWorktree. An \
        existing branch is checked out, and its worktree entered again.",
    schema: enter_schema,
    plan: plan_entry,
    subject: Some("branch"),
    gist,
    runner: Some(run::RUNNER),
};

pub(super) const EXIT_TOOL: Tool = Tool {
    name: EXIT,
    description: "Leave the worktree. `keep` leaves it on disk, and `remove` deletes it and the \
        branch that was made for it.",
    schema: exit_schema,
    plan: plan_exit,
    subject: Some("action"),
    gist,
    runner: None,
};

fn enter_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "branch": {"type": "string", "description": "Default: wych-<time>"},
            "path": {"type": "string", "description": "Default: .worktrees/<branch>"},
            "setup_command": {"type": "string", "description": "Run there first, such as npm ci"},
        },
    })
}

fn exit_schema() -> Value {
    let discard = "Remove it even with uncommitted or unmerged work. The user is asked";
    json!({
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ["keep", "remove"]},
            "discard_changes": {"type": "boolean", "description": discard},
        },
        "required": ["action"],
    })
}

struct Entry<'a> {
    branch: Option<&'a str>,
    path: Option<&'a str>,
    setup: Option<&'a str>,
}

impl<'a> Entry<'a> {
    fn parse(args: Args<'a>) -> Result<Self, String> {
        let (branch, path) = (args.optional("branch")?, args.optional("path")?);
        Ok(Self { branch, path, setup: args.optional("setup_command")? })
    }
}

fn plan_entry(args: Args, place: Place) -> Result<Plan, String> {
    let Entry { branch, path, setup } = Entry::parse(args)?;
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).map_err(|it| it.to_string());
    let path = path.map(|path| quoted(&place.path(path).to_string_lossy())).transpose()?;
    let mut add = "git worktree add".to_owned();
    add.extend(branch.map(quoted).transpose()?.map(|branch| format!(" -b {branch}")));
    add.extend(path.iter().map(|path| format!(" {path}")));
    // In the usual place, the command's folder is a copy of this one and lies no higher.
    let there = path.map(|path| format!("cd {path}\n")).unwrap_or_default();
    let setup = setup.map(|setup| Effect::Run(there + setup));
    Ok(Plan::Run([Effect::Run(add)].into_iter().chain(setup).collect()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Keep,
    Remove,
    Discard,
}

impl Exit {
    /// `None` for any other call.
    pub fn of(call: &ToolCall) -> Option<Self> {
        Self::parse(Args::of(call)).ok().filter(|_| call.name == EXIT)
    }

    fn parse(args: Args) -> Result<Self, String> {
        match args.optional("action")? {
            None | Some("keep") => Ok(Self::Keep),
            Some("remove") if args.flag("discard_changes")? => Ok(Self::Discard),
            Some("remove") => Ok(Self::Remove),
            Some(_) => Err("`action` must be keep or remove.".into()),
        }
    }
}

fn plan_exit(args: Args, _: Place) -> Result<Plan, String> {
    let command = match Exit::parse(args)? {
        // It needs no approval, but like any command it runs alone: later calls start elsewhere.
        Exit::Keep => "true",
        Exit::Remove => "git worktree remove",
        Exit::Discard => "git worktree remove --force",
    };
    Ok(Plan::Run(vec![Effect::Run(command.into())]))
}

fn gist(outcome: &Outcome) -> String {
    let dir = outcome.facts.iter().rev().find_map(|fact| match fact {
        Fact::Moved(dir) => Some(format!("now in {}", dir.display())),
        _ => None,
    });
    dir.unwrap_or_default()
}
