//! Lets one agent act. Meanwhile, what all agents share is narrowed to what that one may do, so
//! the machine needs to know nothing of who runs it.

use std::mem;

use super::{Bounds, Charter, Tree, Used};
use crate::agent::{Agent, Context, Core, Event, Output, Report, Shared};
use crate::domain::OpId;
use crate::domain::agents::ChildId;
use crate::domain::settings::Level;
use crate::policy::Mode;

/// The part of [`Shared`] that differs from agent to agent, apart from its bounds.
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

    fn swap(&mut self, bounds: &mut Bounds, shared: &mut Shared) {
        mem::swap(bounds, &mut shared.bounds);
        mem::swap(&mut self.mode, &mut shared.policy.mode);
        mem::swap(&mut self.effort, &mut shared.settings.effort);
        mem::swap(&mut self.max_turns, &mut shared.limits.max_turns);
    }
}

impl Core {
    /// Hands a report to the agent that started its operation.
    pub fn receive(&mut self, op: OpId, report: Report) {
        let Some(report) = self.hear_for_hook(op, report) else { return };
        if let Report::Git(done) = report {
            return self.hear_from_git(op, done);
        }
        self.follow_into_worktree(op, &report);
        self.act(self.tree.owner(op), |agent, cx| agent.receive(op, report, cx));
    }

    /// Calls `act` on a subagent, if it is still known, or with `None` on the main agent.
    pub fn act(&mut self, who: Option<ChildId>, act: impl FnOnce(&mut Agent, &mut Context)) {
        let Some(id) = who else {
            self.shared.bounds.ceiling_usd = self.tree.management.ceiling(None, &self.shared);
            let (agent, cx) = self.lend();
            return within_bounds(agent, cx, act);
        };
        let Self { now, tree, shared, outputs, .. } = self;
        let Some(child) = tree.children.get_mut(&id) else { return };
        let (ops, said) = (shared.ops.clone(), outputs.len());
        let (tokens, cost_usd) = (shared.ledger.usage.total(), shared.ledger.cost_usd);
        child.bounds.ceiling_usd = tree.management.ceiling(Some(child.used.cost_usd), shared);
        let mut terms = Terms::of(&child.charter, shared);
        terms.swap(&mut child.bounds, shared);
        let cx = Context { at: *now, shared, outputs, child: Some(&child.charter) };
        within_bounds(&mut child.agent, cx, act);
        terms.swap(&mut child.bounds, shared);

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

fn within_bounds(agent: &mut Agent, mut cx: Context, act: impl FnOnce(&mut Agent, &mut Context)) {
    let Shared { policy, bounds, .. } = cx.shared;
    let bound = policy.bind(&bounds.worktrees, &bounds.refused);
    act(agent, &mut cx);
    cx.shared.policy.unbind(bound);
}

impl Tree {
    /// To a subagent and to each one above it.
    fn charge(&mut self, id: ChildId, more: Used) {
        self.management.executors_usd += more.cost_usd;
        let mut next = Some(id);
        while let Some(child) = next.and_then(|id| self.children.get_mut(&id)) {
            child.used.calls += more.calls;
            child.used.tokens += more.tokens;
            child.used.cost_usd += more.cost_usd;
            next = child.charter.parent;
        }
    }
}
