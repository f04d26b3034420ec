//! Moves every agent on, and runs the commands that are for the tree itself.

use std::cmp::Reverse;

use super::{Child, Life};
use crate::agent::request::Request;
use crate::agent::{Core, Event, Output};
use crate::domain::agents::ChildId;
use crate::domain::hooks::{Action, Job};
use crate::domain::{Cmd, OpId, ToolJob};
use crate::tools::worktree::{self, Exit};
use crate::tools::{agent, plan_mode};

impl Core {
    /// Whether no agent has anything left to do.
    pub fn is_idle(&self) -> bool {
        let is_waiting = self.undo.is_waiting() || self.errand.is_some();
        self.agent.is_idle() && self.tree.live().next().is_none() && !is_waiting
    }

    /// Takes every step that is possible now, for every agent.
    pub fn advance(&mut self) {
        loop {
            let working = self.tree.all().filter(|child| child.life == Life::Working);
            // A reply is paid for before another agent checks the budget. After that, a parent
            // moves after its children, and so on their reports.
            let rank = |child: &Child| {
                let owes = child.agent.request().is_some_and(Request::is_answered);
                (!owes, Reverse(child.charter.depth), child.charter.id)
            };
            let mut order: Vec<_> = working.map(rank).collect();
            order.sort();
            order.into_iter().for_each(|(.., id)| self.step(id));
            // No turn starts on files or a history that are about to change.
            if !self.undo.is_waiting() || self.agent.turn().is_some() {
                self.act(None, |agent, cx| agent.advance(cx));
            }
            if !(self.take_commands() | self.referee() | self.admit()) {
                return;
            }
        }
    }

    /// Stops the main agent's turn and every subagent.
    pub fn interrupt(&mut self) {
        self.agent.interrupt();
        self.stop_children();
    }

    /// False if all of them were stopping already.
    pub(super) fn stop_children(&mut self) -> bool {
        let going = self.tree.live().filter(|child| !child.is_stopping());
        let going: Vec<_> = going.map(|child| child.charter.id).collect();
        going.iter().for_each(|id| self.stop_child(*id));
        !going.is_empty()
    }

    fn step(&mut self, id: ChildId) {
        let said = self.outputs.len();
        self.act(Some(id), |agent, cx| agent.advance(cx));
        let ending = self.outputs[said..].iter().find_map(|output| match output {
            Output::Child(_, Event::Ended { ending, .. }) => Some(ending.clone()),
            _ => None,
        });
        if let Some(ending) = ending {
            self.finish(id, ending);
        }
    }

    /// Runs the commands that are not for the executor. False if there was none.
    fn take_commands(&mut self) -> bool {
        let mut has_moved = false;
        let mut at = 0;
        while let Some(output) = self.outputs.get(at) {
            match output {
                Output::Cmd(Cmd::RunTool { job, .. }) if let Some(run) = self.own_runner(job) => {
                    if let Output::Cmd(Cmd::RunTool { op, job }) = self.outputs.remove(at) {
                        run(self, op, job);
                    }
                }
                Output::Cmd(Cmd::Cancel(op)) if let Some(id) = self.answering(*op) => {
                    self.outputs.remove(at);
                    self.stop_child(id);
                }
                Output::Cmd(Cmd::Hooks(Job::Run {
                    op, action: Action::Ask(it), payload, ..
                })) => {
                    let (op, inquiry, payload) = (*op, it.clone(), payload.clone());
                    self.outputs.remove(at);
                    self.inquire(op, &inquiry, &payload);
                }
                _ => {
                    at += 1;
                    continue;
                }
            }
            has_moved = true;
        }
        has_moved
    }

    /// What runs `job`, if it changes the state rather than the machine.
    fn own_runner(&self, job: &ToolJob) -> Option<fn(&mut Self, OpId, ToolJob)> {
        Some(match job.call.name.as_str() {
            agent::NAME => Self::delegate,
            plan_mode::ENTER => |core, op, _| core.enter_plan_mode(op),
            worktree::ENTER if self.shared.bounds.worktree().is_none() => return None,
            worktree::ENTER | worktree::EXIT => {
                |core, op, job| core.leave_worktree(op, Exit::of(&job.call))
            }
            _ => return None,
        })
    }

    fn answering(&self, op: OpId) -> Option<ChildId> {
        let mut charters = self.tree.all().map(|child| &child.charter);
        let called = charters.find(|it| it.caller.as_ref().is_some_and(|it| it.op == op));
        called.map(|it| it.id).or(self.shared.hooks.opinions.agent(op))
    }
}
