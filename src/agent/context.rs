//! What an agent is lent for the length of one update.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::tree::{Bounds, Charter};
use super::{Ending, Event, Ledger};
use crate::domain::agents::ChildId;
use crate::domain::library::Library;
use crate::domain::{Cmd, Equipment, Model, OpId, OpIds, Settings, Stamp};
use crate::policy::{Mode, Policy};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Model replies per prompt, before a last one without tools.
    pub max_turns: Option<u32>,
    /// For the whole run.
    pub max_budget_usd: Option<f64>,
    /// Per prompt.
    pub max_time: Option<Duration>,
}

impl Limits {
    /// Fails if they could not be kept with `model`.
    pub fn admit(&self, model: &Model) -> Result<(), String> {
        if self.max_budget_usd.is_some() && model.price.is_none() {
            let name = model.name();
            return Err(format!(
                "--max-budget-usd cannot be kept: the price of {name} is not known."
            ));
        }
        Ok(())
    }
}

/// What all agents of a run have in common.
#[derive(Debug)]
pub struct Shared {
    /// Changed only through [`Core::change_setting`](super::Core::change_setting).
    pub settings: Settings,
    pub policy: Policy,
    /// The mode that the approval of a plan leads to.
    pub after_plan: Mode,
    pub mcp: crate::domain::mcp::Servers,
    pub equipment: Arc<Equipment>,
    /// Agents, skills and output styles from files.
    pub library: Library,
    pub hooks: super::hooks::Hooks,
    /// The id of the conversation, as skills and hooks are told it.
    pub session: String,
    pub fallback: Option<Arc<Model>>,
    pub limits: Limits,
    /// Those of the agent that acts, and otherwise of the main one.
    pub bounds: Bounds,
    pub ledger: Ledger,
    /// Whether anyone is there to answer an approval.
    pub can_ask: bool,
    /// Differs from run to run, so that a fleet does not retry in step.
    pub seed: u64,
    pub ops: OpIds,
}

impl Shared {
    /// Whether a call that needs approval waits for it, rather than being refused.
    pub fn may_ask(&self) -> bool {
        self.can_ask && self.policy.mode != Mode::DontAsk
    }

    pub fn may_spend(&self) -> bool {
        self.overspent().is_none()
    }

    /// The one check that every request passes. Names the limit that has been reached.
    pub fn overspent(&self) -> Option<Ending> {
        let is_past = |usd: Option<f64>| usd.is_some_and(|usd| self.ledger.cost_usd >= usd);
        let lacks_tokens =
            self.ledger.token_ceiling.is_some_and(|it| self.ledger.fresh_tokens() >= it);
        if lacks_tokens || is_past(self.limits.max_budget_usd) {
            return Some(Ending::MaxBudget);
        }
        is_past(self.bounds.ceiling_usd).then_some(Ending::ShareSpent)
    }
}

/// Commands and events share one list because their order matters: a call is journalled, through
/// its event, before the command that runs it.
#[derive(Debug)]
pub enum Output {
    Cmd(Cmd),
    /// From the main agent.
    Event(Event),
    Child(ChildId, Event),
}

pub struct Context<'a> {
    pub at: Stamp,
    pub shared: &'a mut Shared,
    pub outputs: &'a mut Vec<Output>,
    /// Set while a subagent acts. `shared` is then narrowed to what it may do.
    pub child: Option<&'a Charter>,
}

impl Context<'_> {
    pub fn emit(&mut self, event: Event) {
        self.outputs.push(match self.child {
            Some(child) => Output::Child(child.id, event),
            None => Output::Event(event),
        });
    }

    pub fn run(&mut self, cmd: Cmd) {
        self.outputs.push(Output::Cmd(cmd));
    }

    /// Starts an operation under a fresh id.
    pub fn start(&mut self, cmd: impl FnOnce(OpId) -> Cmd) -> OpId {
        let op = self.shared.ops.fresh();
        self.run(cmd(op));
        op
    }
}
