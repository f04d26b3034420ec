//! Plays the executor, git, and models that like to delegate.

use std::path::PathBuf;

use serde_json::json;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::worktree::{Done, Job, Work, Worktree};
use wych::domain::{Block, Cmd, Fact, FileChange, ModelRequest, OpId, Outcome, Reply, agents};

use super::Rng;
use crate::harness::{reply, tool_call};
use crate::simulation::run::Performs;
use crate::simulation::world::{deltas, error};

#[derive(Default)]
pub struct World {
    pending: Vec<(OpId, Cmd)>,
    calls: usize,
}

pub fn operation(cmd: &Cmd) -> Option<OpId> {
    match cmd {
        Cmd::Request { op, .. } | Cmd::Resolve { op, .. } | Cmd::RunTool { op, .. } => Some(*op),
        Cmd::Agents(agents::Job::Git { op, .. }) => Some(*op),
        _ => None,
    }
}

impl Performs for World {
    fn accept(&mut self, cmd: &Cmd) {
        self.pending.extend(operation(cmd).map(|op| (op, cmd.clone())));
    }
}

impl World {
    pub fn next(&mut self, is_hostile: bool, rng: &mut Rng) -> Option<Msg> {
        let index = (!self.pending.is_empty()).then(|| rng.below(self.pending.len()))?;
        if let (op, Cmd::Request { .. }) = self.pending[index]
            && is_hostile
            && rng.chance(15)
        {
            return Some(Msg::Report(op, deltas(rng)));
        }
        let ((op, cmd), fails) = (self.pending.swap_remove(index), is_hostile && rng.chance(10));
        let report = match cmd {
            Cmd::Request { .. } if fails => Report::Replied(Err(error(rng))),
            Cmd::Request { request, .. } => {
                Report::Replied(Ok(self.reply(&request, is_hostile, rng)))
            }
            Cmd::Resolve { paths, .. } => Report::Resolved(paths),
            Cmd::RunTool { .. } if fails => Report::Finished(Outcome::error("It broke.")),
            Cmd::RunTool { job, .. } if job.call.name == "EnterWorktree" => {
                let worktree = worktree("/project/.worktrees/mine".into(), "/project".into());
                let moved = Fact::Moved(worktree.root.clone());
                Report::Finished(Outcome::ok("In.").with(Fact::Entered(worktree)).with(moved))
            }
            Cmd::RunTool { .. } => Report::Finished(Outcome::ok("Fine.")),
            Cmd::Agents(_) if fails => Report::Git(Err("git broke".into())),
            Cmd::Agents(agents::Job::Git { job, .. }) => Report::Git(Ok(git(job, rng))),
            _ => unreachable!("only operations are pending"),
        };
        Some(Msg::Report(op, report))
    }

    fn reply(&mut self, request: &ModelRequest, is_hostile: bool, rng: &mut Rng) -> Reply {
        if request.tools.is_empty() && rng.chance(80) {
            return reply(vec![Block::text(r#"{"ranking": [{"entry": 2}, {"entry": 1}]}"#)]);
        }
        let agent = |kind, isolation| {
            let input = json!({"prompt": "do", "subagent_type": kind, "isolation": isolation});
            ("Agent", input)
        };
        let write = |path| ("Write", json!({ "file_path": path, "content": "x" }));
        let calls = [
            agent("explore", None),
            agent("general", None),
            agent("general", None),
            agent("general", Some("worktree")),
            agent("general", Some("worktree")),
            agent("unknown", None),
            ("Read", json!({ "file_path": "a.rs" })),
            write("a.rs"),
            write("/project/a.rs"),
            write("vault/gold"),
            ("Bash", json!({ "command": "make all" })),
            ("EnterWorktree", json!({})),
            ("ExitWorktree", json!({ "action": rng.pick(&["keep", "remove"]) })),
        ];
        let mut content = vec![Block::text("Some *words* 日本")];
        for _ in 0..if is_hostile { *rng.pick(&[0, 0, 1, 1, 2, 4]) } else { 0 } {
            let (name, input) = rng.pick(&calls);
            self.calls += 1;
            content.push(tool_call(&format!("call{}", self.calls), name, input.clone()));
        }
        reply(content)
    }
}

fn worktree(root: PathBuf, origin: PathBuf) -> Worktree {
    Worktree { root, origin, base: "base".into(), branch: None }
}

fn git(job: Job, rng: &mut Rng) -> Done {
    match job {
        Job::Lease { dir, names, .. } => {
            let root = |name| format!("/home/user/.wych/worktrees/{name}").into();
            Done::Leased(names.iter().map(|name| worktree(root(name), dir.clone())).collect())
        }
        Job::Settle(worktree) => Done::Settled(rng.chance(70).then(|| {
            let (path, diff) = ("a.rs".into(), "@@ -0,0 +1 @@\n+x\n".into());
            let changes = vec![FileChange { path, created: true, added: 1, removed: 0, diff }];
            Work { commit: "commit".into(), kept: worktree.root, changes, ignored: Vec::new() }
        })),
        Job::Remove { .. } => Done::Removed,
        Job::Apply { .. } => Done::Applied,
    }
}
