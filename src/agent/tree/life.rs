//! Takes a subagent from the queue, through its worktree and its work, to its report.

use std::path::PathBuf;

use super::{Child, Life, MAX_RUNNING, report};
use crate::agent::{Core, Ending, Event, Output, Purpose, Report, prompt};
use crate::domain::agents::{self, ChildId};
use crate::domain::worktree::{Done, Job, Keeps, Worktree};
use crate::domain::{Cmd, OpId, Prompt};
use crate::policy::Sandbox;

/// Of a drawn id: enough to tell worktrees apart, and short enough for a path.
const NAME_BYTES: usize = 8;

impl Core {
    /// Stops one subagent and those below it. Its parent is told so, and goes on.
    pub fn stop_child(&mut self, id: ChildId) {
        let Some(child) = self.tree.children.get_mut(&id) else { return };
        match &mut child.life {
            Life::Working if child.agent.turn().is_some() => child.agent.interrupt(),
            Life::Queued | Life::Working => self.finish(id, Ending::Cancelled),
            Life::Leasing { op, is_stopped: is_stopped @ false } => {
                *is_stopped = true;
                self.outputs.push(Output::Cmd(Cmd::Cancel(*op)));
            }
            Life::Leasing { .. } | Life::Settling(..) | Life::Done(..) => {}
        }
    }

    /// Gives a subagent the user's words at its next step. False if it is past that.
    pub fn steer_child(&mut self, id: ChildId, prompt: impl Into<Prompt>) -> bool {
        let is_open =
            |child: &&mut Child| !matches!(child.life, Life::Settling(..) | Life::Done(..));
        let child = self.tree.children.get_mut(&id).filter(is_open);
        child.map(|child| child.agent.prompt(prompt)).is_some()
    }

    /// Starts the subagent that has waited longest for a free place. False if there is none.
    pub(super) fn admit(&mut self) -> bool {
        let crew = self.tree.management.crew().map(|(terms, _)| terms.concurrent.get() as usize);
        let places = crew.map_or(MAX_RUNNING, |places| places.min(MAX_RUNNING));
        let is_free = |depth| {
            let running = self.tree.live().filter(|it| it.life != Life::Queued);
            running.filter(|it| it.charter.depth == depth).count() < places
        };
        let queued = || self.tree.all().filter(|child| child.life == Life::Queued);
        // A hook's time runs already.
        let may_start =
            |it: &&Child| it.charter.purpose == Purpose::Hook || is_free(it.charter.depth);
        let Some(child) = queued().find(may_start) else { return false };
        let id = child.charter.id;
        if child.charter.is_isolated {
            let dir = child.bounds.place(&self.record.meta.cwd);
            let names = vec![self.worktree_name("agent", &id.to_string())];
            let op = self.lease(dir, names, Keeps::Worktree);
            self.set_life(id, Life::Leasing { op, is_stopped: false });
        } else {
            self.begin(id);
        }
        true
    }

    pub(super) fn worktree_name(&self, what: &str, salt: &str) -> String {
        format!("{what}-{}", &self.drawn_id(salt).as_str()[..NAME_BYTES])
    }

    /// Makes `worktree` the subagent's own, to be settled when it ends.
    pub(super) fn house(&mut self, id: ChildId, worktree: Worktree) {
        let Some(child) = self.tree.children.get_mut(&id) else { return };
        child.bounds.worktrees.push(worktree);
        child.charter.dir = child.bounds.place(&self.record.meta.cwd);
        child.agent.memory.dir.clone_from(&child.charter.dir);
        child.has_lease = true;
    }

    fn begin(&mut self, id: ChildId) {
        let Some(child) = self.tree.children.get_mut(&id) else { return };
        let mode = self.shared.policy.mode.at_most(child.charter.widest);
        let mut text = prompt::surroundings(&child.charter.dir, self.is_repository, mode, self.now);
        text.extend(child.bounds.worktree().map(prompt::in_worktree));
        child.agent.brief("surroundings", text);
        (child.life, child.started) = (Life::Working, self.now);
    }

    pub(super) fn finish(&mut self, id: ChildId, ending: Ending) {
        self.tree.owners.retain(|_, owner| *owner != id);
        let leaseholder = self.tree.get(id).filter(|child| child.has_lease);
        match leaseholder.and_then(|child| child.bounds.worktree()).cloned() {
            Some(worktree) => {
                let op = self.start_git(Job::Settle(worktree));
                self.set_life(id, Life::Settling(op, ending));
            }
            None => self.conclude(id, ending),
        }
    }

    fn conclude(&mut self, id: ChildId, ending: Ending) {
        self.set_life(id, Life::Done(ending.clone(), self.now));
        self.score(id);
        self.hear_checker(id);
        let Some(child) = self.tree.get(id) else { return };
        let (parent, Some(caller)) = (child.charter.parent, &child.charter.caller) else { return };
        let op = caller.op;
        if self.agent_of(parent).is_waiting_for(op) {
            let sandbox = self.shared.policy.sandbox;
            let report = Report::Finished(report::outcome(child, &ending, self.now, sandbox));
            self.act(parent, |agent, cx| agent.receive(op, report, cx));
        } else if let Some(work) = report::work(child, Sandbox::Off) {
            self.outputs
                .push(Output::Event(Event::Warned(format!("Agent {id} has ended. {work}"))));
        }
    }

    pub(super) fn lease(&mut self, dir: PathBuf, names: Vec<String>, keeps: Keeps) -> OpId {
        let is_sandboxed = self.shared.policy.sandbox == Sandbox::On;
        self.start_git(Job::Lease { dir, names, keeps, is_sandboxed })
    }

    pub(super) fn start_git(&mut self, job: Job) -> OpId {
        let op = self.shared.ops.fresh();
        self.outputs.push(Output::Cmd(Cmd::Agents(agents::Job::Git { op, job })));
        op
    }

    pub(super) fn hear_from_git(&mut self, op: OpId, done: Result<Done, String>) {
        let waits = |child: &&Child| matches!(child.life, Life::Leasing { op: it, .. } | Life::Settling(it, _) if it == op);
        let Some(child) = self.tree.all().find(waits) else {
            return match self.tree.tournament.as_ref().is_some_and(|it| it.is_waiting_for(op)) {
                true => self.tournament_hears(done),
                false => self.removed_worktree(op, done),
            };
        };
        let id = child.charter.id;
        match (child.life.clone(), done) {
            (Life::Leasing { is_stopped, .. }, Ok(Done::Leased(worktrees))) => {
                worktrees.into_iter().for_each(|worktree| self.house(id, worktree));
                if is_stopped { self.finish(id, Ending::Cancelled) } else { self.begin(id) }
            }
            (Life::Settling(_, ending), done) => {
                let work =
                    done.map(|done| if let Done::Settled(work) = done { work } else { None });
                self.tree.children.entry(id).and_modify(|child| child.work = work);
                self.conclude(id, ending);
            }
            (Life::Leasing { is_stopped: false, .. }, Err(why)) => {
                self.finish(id, Ending::Failed(why));
            }
            _ => self.finish(id, Ending::Cancelled),
        }
    }

    fn set_life(&mut self, id: ChildId, life: Life) {
        self.tree.children.entry(id).and_modify(|child| child.life = life);
    }
}
