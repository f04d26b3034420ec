//! Lets one agent act. While a subagent does, what all agents share is narrowed to its charter, so
//! the machine needs to know nothing of who runs it.

use std::mem;

use super::{Charter, Tree, Used};
use crate::agent::{Agent, Context, Core, Event, Output, Report, Shared};
use crate::domain::OpId;
use crate::domain::agents::ChildId;
use crate::domain::settings::Level;
use crate::policy::Mode;

/// The part of [`Shared`] that differs from agent to agent.
struct Terms {
    mode: Mode,
    effort: Option<Level>,
    max_turns: Option<u32>,
}

impl Terms {
    fn of(charter: &Charter, shared: &Shared) -> Self {
        Self {
            mode: shared.policy.mode.at_most(charter.widest),
            effort: charter.effort.or(shared.settings.effort),
            max_turns: Some(charter.max_turns),
        }
    }

    fn swap(&mut self, shared: &mut Shared) {
        mem::swap(&mut self.mode, &mut shared.policy.mode);
        mem::swap(&mut self.effort, &mut shared.settings.effort);
        mem::swap(&mut self.max_turns, &mut shared.limits.max_turns);
    }
}

impl Core {
    /// Hands a report to the agent that started its operation.
    pub fn receive(&mut self, op: OpId, report: Report) {
        if let Report::Hooked(ran) = &report {
            return self.shared.hooks.receive(op, ran, self.now);
        }
        self.act(self.tree.owner(op), |agent, cx| agent.receive(op, report, cx));
    }

    /// Calls `act` on a subagent, if it is still known, or with `None` on the main agent.
    pub fn act(&mut self, who: Option<ChildId>, act: impl FnOnce(&mut Agent, &mut Context)) {
        let Some(id) = who else {
            let (agent, mut cx) = self.lend();
            return act(agent, &mut cx);
        };
        let Self { now, tree, shared, outputs, .. } = self;
        let Some(child) = tree.children.get_mut(&id) else { return };
        let (ops, said) = (shared.ops.clone(), outputs.len());
        let (tokens, cost_usd) = (shared.ledger.usage.total(), shared.ledger.cost_usd);
        let mut terms = Terms::of(&child.charter, shared);
        terms.swap(shared);
        let mut cx = Context { at: *now, shared, outputs, child: Some(&child.charter) };
        act(&mut child.agent, &mut cx);
        terms.swap(shared);

        tree.owners.extend(shared.ops.since(&ops).map(|op| (op, id)));
        let calls = outputs[said..].iter().map(|output| match output {
            Output::Child(_, Event::Appended(message)) => message.calls().count() as u32,
            _ => 0,
        });
        let (tokens, cost_usd) =
            (shared.ledger.usage.total() - tokens, shared.ledger.cost_usd - cost_usd);
        tree.charge(id, Used { calls: calls.sum(), tokens, cost_usd });
    }
}

impl Tree {
    /// To a subagent and to each one above it.
    fn charge(&mut self, id: ChildId, more: Used) {
        let mut next = Some(id);
        while let Some(child) = next.and_then(|id| self.children.get_mut(&id)) {
            child.used.calls += more.calls;
            child.used.tokens += more.tokens;
            child.used.cost_usd += more.cost_usd;
            next = child.charter.parent;
        }
    }
}
