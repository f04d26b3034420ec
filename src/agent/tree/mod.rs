//! Subagents: the same machine as the main agent, in a flat map with parent links.
//!
//! The tree is the runner of `Agent` calls. It takes their commands before the executor would, and
//! answers each with one final report, so a subagent passes the gate like any other tool.
//! Permissions only narrow, costs roll up, and cancellation flows down.

mod acting;
mod bounds;
mod journal;
mod kinds;
mod life;
mod managed;
mod report;
mod spawn;
mod step;
mod telling;
pub mod tournament;
mod visit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use bounds::Bounds;
use managed::Management;
pub use report::shortfall;
use tournament::Tournament;

use super::{Agent, Ending, Purpose, Turn};
use crate::domain::agents::{ChildId, Tally};
use crate::domain::settings::Level;
use crate::domain::worktree::Work;
use crate::domain::{OpId, SessionId, Stamp};
use crate::policy::Mode;

/// A subagent may have subagents, and those may not.
pub const MAX_DEPTH: u32 = 2;
/// At each depth, so that parents who wait can never keep their own children from starting.
pub const MAX_RUNNING: usize = 16;
/// Finished subagents that can still be looked at. Their files have the others.
const MAX_FINISHED: usize = 32;

#[derive(Debug, Default)]
pub struct Tree {
    children: BTreeMap<ChildId, Child>,
    /// The operations and approvals that unfinished children have started.
    owners: BTreeMap<OpId, ChildId>,
    spawned: u32,
    pub management: Management,
    /// The latest.
    pub tournament: Option<Tournament>,
}

#[derive(Debug)]
pub struct Child {
    pub charter: Charter,
    pub agent: Agent,
    pub life: Life,
    bounds: Bounds,
    /// Whether the worktree of its bounds is its own, and not its parent's.
    has_lease: bool,
    /// What it left in that worktree, once that is settled.
    work: Result<Option<Work>, String>,
    /// With that of its own subagents.
    used: Used,
    started: Stamp,
}

#[derive(Clone, Copy, Debug, Default)]
struct Used {
    calls: u32,
    tokens: u64,
    cost_usd: f64,
}

/// Who a subagent is, and what it may do.
#[derive(Clone, Debug, PartialEq)]
pub struct Charter {
    pub id: ChildId,
    /// `None` under the main agent.
    pub parent: Option<ChildId>,
    /// The call that it answers. `None` if the user started it.
    pub caller: Option<Caller>,
    /// Its type, such as `explore`.
    pub kind: String,
    /// One line on its task.
    pub label: String,
    /// 1 under the main agent.
    pub depth: u32,
    /// Where it starts.
    pub dir: PathBuf,
    pub transcript: SessionId,
    /// What its requests are counted under.
    pub purpose: Purpose,
    /// Whether it is given a worktree as it leaves the queue.
    is_isolated: bool,
    /// The widest mode that it works in, whatever the run's is.
    widest: Mode,
    effort: Option<Level>,
    max_turns: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The id that the parent's model gave the call.
    pub call_id: String,
    op: OpId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Life {
    /// Waits for one of the running to end.
    Queued,
    /// Waits for its worktree.
    Leasing {
        op: OpId,
        is_stopped: bool,
    },
    Working,
    /// Has ended, and waits for its worktree to be settled.
    Settling(OpId, Ending),
    Done(Ending, Stamp),
}

impl Tree {
    pub fn get(&self, id: ChildId) -> Option<&Child> {
        self.children.get(&id)
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Child> {
        self.children.values()
    }

    pub fn live(&self) -> impl Iterator<Item = &Child> {
        self.all().filter(|child| child.ending().is_none())
    }

    /// The subagent that started an operation or asks for an approval.
    pub fn owner(&self, op: OpId) -> Option<ChildId> {
        self.owners.get(&op).copied()
    }

    pub fn deadline(&self) -> Option<Stamp> {
        self.live().filter_map(|child| child.agent.deadline()).min()
    }

    pub(super) fn agents_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        self.children.values_mut().map(|child| &mut child.agent)
    }

    /// Forgets all but the latest `keep` of the finished.
    pub(super) fn prune(&mut self, keep: usize) {
        let mut excess = (self.children.len() - self.live().count()).saturating_sub(keep);
        self.children.retain(|_, child| {
            let goes = excess > 0 && child.ending().is_some();
            excess -= usize::from(goes);
            !goes
        });
    }
}

impl Child {
    pub fn ending(&self) -> Option<&Ending> {
        match &self.life {
            Life::Done(ending, _) => Some(ending),
            _ => None,
        }
    }

    /// When it last left the queue, or else entered it.
    pub fn started(&self) -> Stamp {
        self.started
    }

    /// Where it has what the user has in `project`.
    pub fn place(&self, project: &Path) -> PathBuf {
        self.bounds.place(project)
    }

    fn is_stopping(&self) -> bool {
        matches!(self.life, Life::Leasing { is_stopped: true, .. } | Life::Settling(..))
            || self.agent.turn().is_some_and(Turn::is_stopping)
    }

    pub fn tally(&self, now: Stamp) -> Tally {
        let until = if let Life::Done(_, at) = self.life { at } else { now };
        let (Used { calls, tokens, cost_usd }, seconds) =
            (self.used, until.since(self.started).as_secs());
        Tally { transcript: self.charter.transcript.clone(), calls, tokens, cost_usd, seconds }
    }
}

impl Charter {
    /// What programs know it by: the id of the call that it answers, or one made up in its place.
    pub fn tool_use_id(&self) -> String {
        self.caller.as_ref().map_or_else(|| format!("agent-{}", self.id), |it| it.call_id.clone())
    }

    /// As the user is told who asks or acts: `general: Fix the parser`.
    pub fn name(&self) -> String {
        format!("{}: {}", self.kind, self.label)
    }
}
