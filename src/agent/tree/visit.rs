//! The main agent's stay in a worktree, from `EnterWorktree` to `ExitWorktree`. It belongs to the
//! run, like the folder that wych was started in, and so outlasts `/clear` but not the process.

use std::path::PathBuf;

use crate::agent::{Core, Output, Report};
use crate::domain::worktree::{Done, Job};
use crate::domain::{Cmd, Fact, OpId, Outcome, agents};
use crate::tools::worktree::Exit;

impl Core {
    /// The project's folder, or its copy in the worktree that the main agent is in.
    pub fn dir(&self) -> PathBuf {
        self.shared.bounds.place(&self.record.meta.cwd)
    }

    /// Takes note if `report` is that of an `EnterWorktree` call which has made its worktree.
    pub(super) fn follow_into_worktree(&mut self, op: OpId, report: &Report) {
        let Report::Finished(outcome) = report else { return };
        for fact in &outcome.facts {
            if let Fact::Entered(worktree) = fact
                && self.agent.is_waiting_for(op)
            {
                self.shared.bounds.worktrees = vec![worktree.clone()];
                self.revise_surroundings();
            }
        }
    }

    /// Runs an `ExitWorktree` call, or with no `exit` refuses a second `EnterWorktree`.
    pub(super) fn leave_worktree(&mut self, op: OpId, exit: Option<Exit>) {
        let outcome = match (self.shared.bounds.worktree().cloned(), exit) {
            (_, None) => Outcome::error("You are in a worktree already. Leave that one first."),
            (None, _) => Outcome::error("You are in no worktree that EnterWorktree made."),
            (Some(worktree), Some(Exit::Keep)) => {
                self.come_back(format!("The worktree stays at {}.", worktree.root.display()))
            }
            (Some(worktree), Some(exit)) => {
                let job = Job::Remove { worktree, discards: exit == Exit::Discard };
                return self.outputs.push(Output::Cmd(Cmd::Agents(agents::Job::Git { op, job })));
            }
        };
        self.receive(op, Report::Finished(outcome));
    }

    pub(super) fn removed_worktree(&mut self, op: OpId, done: Result<Done, String>) {
        let outcome = match done {
            Ok(_) => self.come_back("The worktree is removed.".into()),
            Err(why) => Outcome::error(why),
        };
        self.receive(op, Report::Finished(outcome));
    }

    fn come_back(&mut self, news: String) -> Outcome {
        self.shared.bounds.worktrees.clear();
        self.revise_surroundings();
        // Also if the call has been given up on, as the folder that the agent was in may be gone.
        let dir = self.dir();
        self.agent.memory.dir.clone_from(&dir);
        Outcome::ok(format!("{news} You are back in {}.", dir.display())).with(Fact::Moved(dir))
    }
}
