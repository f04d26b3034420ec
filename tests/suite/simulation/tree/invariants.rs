//! What must be true of a tree after every message. Money and worktrees are counted here afresh,
//! from the messages and the commands.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use wych::agent::tree::{Child, Life, MAX_DEPTH, MAX_RUNNING};
use wych::agent::{Core, Ending, Report};
use wych::app::{Front, Msg, State};
use wych::domain::agents::{ChildId, Job};
use wych::domain::worktree::{self, Done};
use wych::domain::{Cmd, Entry, Fact, Model, OpId, SessionId, ToolJob};
use wych::policy::Mode;

use super::world::operation;
use crate::simulation::run::Checks;

pub const LANDMARKS: [&str; 16] = [
    "a child asks",
    "a child runs out of money",
    "a child's approved change",
    "a judge",
    "a queue",
    "an applied entry",
    "an edit in a worktree",
    "cancelled child",
    "cancelled lease",
    "exit",
    "failed child",
    "grandchild",
    "outlived its call",
    "the manager is refused",
    "the main agent in a worktree",
    "turn limit",
];

#[derive(Default)]
pub struct Invariants {
    pub reached: BTreeSet<&'static str>,
    ops: BTreeSet<OpId>,
    /// By transcript, with `None` for the main one. A closed transcript has no entry.
    open_calls: HashMap<Option<SessionId>, Vec<String>>,
    started_calls: BTreeSet<String>,
    requests: BTreeMap<OpId, (Option<ChildId>, Arc<Model>)>,
    /// For finished replies alone, so never more than is true.
    spent: BTreeMap<Option<ChildId>, f64>,
    leased: BTreeSet<PathBuf>,
    /// Git jobs that have not reported back.
    in_git: BTreeSet<OpId>,
    /// The call that the user was being asked about, if this message is a key.
    asked: Option<String>,
}

impl Checks for Invariants {
    fn before(&mut self, state: &State, msg: &Msg) {
        match msg {
            Msg::Report(op, Report::Replied(reply)) => {
                if let (Some((who, model)), Ok(reply)) = (self.requests.remove(op), reply) {
                    *self.spent.entry(who).or_default() += model.cost(&reply.usage).unwrap();
                }
            }
            Msg::Report(op, Report::Git(done)) => {
                self.in_git.remove(op);
                if let Ok(Done::Leased(worktrees)) = done {
                    self.leased.extend(worktrees.iter().map(|worktree| worktree.root.clone()));
                }
            }
            _ => {}
        }
        self.asked = match (&state.front, msg) {
            (Front::Tui(screen), Msg::Key(_)) => {
                let pending = screen.dialog.as_ref().and_then(|dialog| dialog.pending(&state.core));
                pending.map(|pending| pending.call.call.id.clone())
            }
            _ => None,
        };
    }

    fn after(&mut self, state: &State, cmds: &[Cmd]) {
        let core = &state.core;
        for cmd in cmds {
            assert!(operation(cmd).is_none_or(|op| self.ops.insert(op)), "an id was used twice");
            // Whose it was is not known once its agent has ended.
            let is_void = operation(cmd).is_some_and(|op| cmds.contains(&Cmd::Cancel(op)));
            match cmd {
                Cmd::Journal(entry) => self.journalled(None, entry),
                Cmd::Agents(Job::Journal { transcript, entries, closes, .. }) => {
                    entries.iter().for_each(|it| self.journalled(Some(transcript.clone()), it));
                    let open = closes.then(|| self.open_calls.remove(&Some(transcript.clone())));
                    assert!(open.flatten().is_none_or(|calls| calls.is_empty()));
                }
                Cmd::Agents(Job::Git { op, job }) => {
                    self.in_git.insert(*op);
                    self.git(core, job);
                }
                Cmd::Request { op, request } if !is_void => {
                    self.requested(core, core.tree.owner(*op));
                    self.requests.insert(*op, (core.tree.owner(*op), Arc::clone(&request.model)));
                }
                Cmd::RunTool { op, job } if !job.dry_run && !is_void => {
                    self.ran(core, core.tree.owner(*op), job);
                }
                Cmd::Cancel(op) => {
                    self.requests.remove(op);
                    self.reach("cancelled lease", self.in_git.contains(op));
                }
                Cmd::Exit(_) => {
                    self.reach("exit", true);
                    self.at_rest(state);
                }
                _ => {}
            }
        }
        assert!(state.deadline().is_none_or(|deadline| deadline > core.now), "a busy loop");
        assert_eq!(core.shared.policy.workspace, [PathBuf::from("/project")]);
        assert_eq!(core.shared.policy.deny.len(), 1, "a child's rules stayed behind");
        assert!(core.shared.can_ask || core.pending().next().is_none());
        self.reach("a child asks", core.pending().any(|pending| pending.asker.is_some()));
        core.tree.all().for_each(|child| self.inspect(core, child));
    }
}

impl Invariants {
    pub fn at_rest(&self, state: &State) {
        assert!(state.core.is_idle());
        assert_eq!(self.leased, BTreeSet::new(), "a worktree was left behind");
        let is_open = |(whose, calls): (&Option<_>, &Vec<_>)| whose.is_some() || !calls.is_empty();
        assert!(!self.open_calls.iter().any(is_open), "{:?}", self.open_calls);
        assert!(state.core.shared.ledger.cost_usd > self.spent.values().sum::<f64>() - 1e-9);
    }

    fn reach(&mut self, landmark: &'static str, is_reached: bool) {
        self.reached.extend(is_reached.then_some(landmark));
    }

    fn inspect(&mut self, core: &Core, child: &Child) {
        let (charter, terms) = (&child.charter, &core.shared.settings.managed_agents);
        let running =
            core.tree.live().filter(|it| matches!(it.life, Life::Working | Life::Leasing { .. }));
        let running = running.filter(|it| it.charter.depth == charter.depth).count();
        assert!(
            running <= if terms.enabled { terms.concurrent.get() as usize } else { MAX_RUNNING }
        );
        assert!(charter.depth <= if terms.enabled { 1 } else { MAX_DEPTH });
        let parent = charter.parent.map_or(Some(&core.agent), |id| Some(&core.tree.get(id)?.agent));
        let mut tools = child.agent.setup.tools.callable(&child.agent.setup.model);
        assert!(parent.is_none_or(|parent| tools.all(|tool| parent.setup.tools.offers(tool))));
        let own = self.spent.get(&Some(charter.id)).unwrap_or(&0.0);
        assert!(child.tally(core.now).cost_usd > own - 1e-9);

        self.reach("grandchild", charter.depth == 2);
        self.reach("a queue", child.life == Life::Queued);
        self.reach("a judge", charter.kind == "judge");
        self.reach("outlived its call", child.ending().is_none() && core.agent.is_idle());
        self.reached.extend(child.ending().and_then(|ending| match ending {
            Ending::Cancelled => Some("cancelled child"),
            Ending::Failed(_) => Some("failed child"),
            Ending::MaxBudget | Ending::ShareSpent => Some("a child runs out of money"),
            Ending::MaxTurns => Some("turn limit"),
            _ => None,
        }));
    }

    fn journalled(&mut self, whose: Option<SessionId>, entry: &Entry) {
        let Entry::Message { message } = entry else { return };
        let calls = message.calls().map(|call| call.id.clone()).collect();
        let open = self.open_calls.insert(whose, calls).unwrap_or_default();
        let answered: Vec<_> = message.results().map(|it| it.call_id.clone()).collect();
        assert_eq!(answered, open, "every call gets exactly one result");
        for outcome in message.results().map(|result| &result.outcome) {
            self.reach("the manager is refused", outcome.text.contains("only delegates"));
            let has_entered = outcome.facts.iter().any(|fact| matches!(fact, Fact::Entered(_)));
            self.reach("the main agent in a worktree", has_entered);
        }
    }

    fn git(&mut self, core: &Core, job: &worktree::Job) {
        match job {
            worktree::Job::Settle(worktree) => assert!(self.leased.remove(&worktree.root)),
            worktree::Job::Apply { .. } => {
                assert_ne!(core.shared.policy.mode, Mode::Plan);
                self.reach("an applied entry", true);
            }
            _ => {}
        }
    }

    fn requested(&self, core: &Core, who: Option<ChildId>) {
        let (total, own) =
            (self.spent.values().sum::<f64>(), *self.spent.get(&who).unwrap_or(&0.0));
        assert!(core.shared.limits.max_budget_usd.is_none_or(|cap| total < cap));
        let caps = core.shared.settings.managed_agents.caps();
        let executors = total - self.spent.get(&None).unwrap_or(&0.0);
        assert!(total < caps.total, "a request started past the budget");
        match who {
            None => assert!(own < caps.manager),
            Some(_) => assert!(own < caps.each_executor && executors < caps.executors),
        }
    }

    fn ran(&mut self, core: &Core, who: Option<ChildId>, job: &ToolJob) {
        let (id, policy) = (&job.call.id, &core.shared.policy);
        assert!(self.open_calls.values().flatten().any(|open| open == id), "not journalled");
        assert!(self.started_calls.insert(id.clone()), "a rerun");
        assert!(who.is_some() || !core.shared.settings.managed_agents.enabled, "a manager at work");
        assert!(who.is_none() || job.call.name != "EnterWorktree");
        if job.call.name == "Read" {
            return;
        }
        assert_ne!(policy.mode, Mode::Plan, "plan mode changed something");
        let lineage = std::iter::successors(who, |id| core.tree.get(*id)?.charter.parent);
        assert!(lineage.filter_map(|id| core.tree.get(id)).all(|it| it.charter.kind != "explore"));
        if policy.mode == Mode::Default && policy.allow.is_empty() {
            assert_eq!(self.asked.as_ref(), Some(id), "a change ran without a yes");
            self.reach("a child's approved change", who.is_some());
        }
        for target in &job.targets {
            assert!(!target.path.ends_with("vault/gold"), "a deny rule was escaped");
            assert!(target.path.starts_with(&job.dir), "an edit left its worktree");
            self.reach("an edit in a worktree", self.leased.contains(&job.dir));
        }
    }
}
