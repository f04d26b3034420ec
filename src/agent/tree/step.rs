//! Moves every agent on, and takes each subagent from the queue to its report.

use std::cmp::Reverse;

use super::{Life, MAX_RUNNING, report};
use crate::agent::{Core, Ending, Event, Output, Report};
use crate::domain::agents::ChildId;
use crate::domain::{Cmd, OpId, Prompt};
use crate::tools::agent;

impl Core {
    /// Whether no agent has anything left to do.
    pub fn is_idle(&self) -> bool {
        self.agent.is_idle() && self.tree.live().next().is_none() && !self.undo.is_waiting()
    }

    /// Takes every step that is possible now, for every agent.
    pub fn advance(&mut self) {
        loop {
            let working = self.tree.all().filter(|child| child.life == Life::Working);
            let mut order: Vec<_> =
                working.map(|it| (Reverse(it.charter.depth), it.charter.id)).collect();
            // A parent moves after its children, and so on their reports.
            order.sort();
            order.into_iter().for_each(|(_, id)| self.step(id));
            // No turn starts on files or a history that are about to change.
            if !self.undo.is_waiting() || self.agent.turn().is_some() {
                self.act(None, |agent, cx| agent.advance(cx));
            }
            if !(self.take_commands() | self.admit() | self.take_plan_request()) {
                return;
            }
        }
    }

    /// Stops the main agent's turn and every subagent.
    pub fn interrupt(&mut self) {
        self.agent.interrupt();
        let live: Vec<_> = self.tree.live().map(|child| child.charter.id).collect();
        live.into_iter().for_each(|id| self.stop_child(id));
    }

    /// Stops one subagent and those below it. Its parent is told so, and goes on.
    pub fn stop_child(&mut self, id: ChildId) {
        let Some(child) = self.tree.children.get_mut(&id) else { return };
        match child.life {
            Life::Working if child.agent.turn().is_some() => child.agent.interrupt(),
            Life::Queued | Life::Working => self.finish(id, Ending::Cancelled),
            Life::Done(..) => {}
        }
    }

    /// Gives a subagent the user's words at its next step. False if it has finished.
    pub fn steer_child(&mut self, id: ChildId, prompt: impl Into<Prompt>) -> bool {
        let child = self.tree.children.get_mut(&id).filter(|child| child.ending().is_none());
        child.map(|child| child.agent.prompt(prompt)).is_some()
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

    /// Runs the commands that are meant for subagents. False if there was none.
    fn take_commands(&mut self) -> bool {
        let mut has_moved = false;
        let mut at = 0;
        while let Some(output) = self.outputs.get(at) {
            let cancelled = match output {
                Output::Cmd(Cmd::RunTool { job, .. }) if job.call.name == agent::NAME => None,
                Output::Cmd(Cmd::Cancel(op)) if let Some(id) = self.answering(*op) => Some(id),
                _ => {
                    at += 1;
                    continue;
                }
            };
            match (self.outputs.remove(at), cancelled) {
                (Output::Cmd(Cmd::RunTool { op, job }), _) => self.delegate(op, job),
                (_, id) => id.into_iter().for_each(|id| self.stop_child(id)),
            }
            has_moved = true;
        }
        has_moved
    }

    fn answering(&self, op: OpId) -> Option<ChildId> {
        let mut charters = self.tree.all().map(|child| &child.charter);
        charters.find(|it| it.caller.as_ref().is_some_and(|it| it.op == op)).map(|it| it.id)
    }

    /// Starts the subagent that has waited longest for a free place. False if there is none.
    fn admit(&mut self) -> bool {
        let running = |depth| {
            self.tree
                .live()
                .filter(|it| it.life != Life::Queued && it.charter.depth == depth)
                .count()
        };
        let queued = || self.tree.all().filter(|child| child.life == Life::Queued);
        let next = queued().find(|child| running(child.charter.depth) < MAX_RUNNING);
        let next = next.map(|child| child.charter.id);
        let Some(child) = next.and_then(|id| self.tree.children.get_mut(&id)) else { return false };
        (child.life, child.started) = (Life::Working, self.now);
        true
    }

    fn finish(&mut self, id: ChildId, ending: Ending) {
        let Some(child) = self.tree.children.get_mut(&id) else { return };
        child.life = Life::Done(ending.clone(), self.now);
        let outcome = report::outcome(child, &ending, self.now);
        let (parent, caller) = (child.charter.parent, child.charter.caller.clone());
        self.tree.owners.retain(|_, owner| *owner != id);
        if let Some(caller) = caller {
            self.act(parent, |agent, cx| agent.receive(caller.op, Report::Finished(outcome), cx));
        }
    }
}
