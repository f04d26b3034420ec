//! Managed agents: the main agent as a manager that only delegates, and the budget that it and its
//! executors keep to.

use std::sync::Arc;

use super::bounds::unpriced;
use crate::agent::{Core, Shared, find_model};
use crate::domain::Model;
use crate::domain::settings::ManagedAgents;

#[derive(Debug, Default)]
pub struct Management {
    /// The setting as it was last taken up, while it is on.
    applied: Option<ManagedAgents>,
    executor: Option<Arc<Model>>,
    /// What the run had cost when it was switched on.
    start_usd: f64,
    pub(super) executors_usd: f64,
}

impl Management {
    /// The terms and the model of executors, while there is a manager.
    pub(super) fn crew(&self) -> Option<(&ManagedAgents, &Arc<Model>)> {
        self.applied.as_ref().zip(self.executor.as_ref())
    }

    /// By the manager, and by the executors.
    pub fn spent(&self, shared: &Shared) -> Option<[f64; 2]> {
        let total = shared.ledger.cost_usd - self.start_usd;
        self.applied.as_ref().map(|_| [(total - self.executors_usd).max(0.0), self.executors_usd])
    }

    /// The cost of the run at which the manager must stop, or an executor that has `spent` so much.
    pub(super) fn ceiling(&self, spent: Option<f64>, shared: &Shared) -> Option<f64> {
        let (caps, [manager, executors]) = (self.applied.as_ref()?.caps(), self.spent(shared)?);
        let own = match spent {
            None => caps.manager - manager,
            Some(spent) => (caps.executors - executors).min(caps.each_executor - spent),
        };
        let left = own.min(caps.total - manager - executors);
        left.is_finite().then_some(shared.ledger.cost_usd + left)
    }
}

impl Core {
    /// The manager's model and the executors', if both can be used on these terms.
    pub fn find_crew(&self, terms: &ManagedAgents) -> Result<[Arc<Model>; 2], String> {
        let find = |name: &Option<String>, who| {
            let unset = format!("Set a model first: /managed-agents configure {who}-model MODEL");
            let name = Some(name.as_deref().ok_or(unset)?);
            let model = find_model(name, &self.shared.settings, &self.found, &self.shared.limits)?;
            let fault = unpriced(&model).filter(|_| terms.has_budget());
            fault.map_or_else(|| Ok(Arc::new(model)), Err)
        };
        Ok([find(&terms.manager_model, "manager")?, find(&terms.executor_model, "executor")?])
    }

    /// Takes up the setting, after it or anything that its models depend on may have changed.
    pub(in crate::agent) fn manage(&mut self) {
        let terms = Some(self.shared.settings.managed_agents.clone()).filter(|it| it.enabled);
        let before = std::mem::replace(&mut self.tree.management.applied, terms.clone());
        let crew = terms.as_ref().map(|terms| self.find_crew(terms));
        let Self { shared, tree, agent, found, .. } = self;
        let why = crew.as_ref().and_then(|crew| crew.as_ref().err());
        shared.bounds.halt = why.map(|why| format!("Managed agents cannot work. {why}"));
        shared.bounds.is_manager = terms.is_some();
        let [manager, executor] = crew.and_then(Result::ok).map_or([None, None], |it| it.map(Some));
        tree.management.executor = executor;
        if before.is_none() {
            (tree.management.start_usd, tree.management.executors_usd) =
                (shared.ledger.cost_usd, 0.0);
        }

        let usual = || {
            find_model(shared.settings.model.as_deref(), &shared.settings, found, &shared.limits)
        };
        let is_relieved = before.is_some() && terms.is_none();
        let model = if is_relieved { usual().ok().map(Arc::new) } else { manager };
        if let Some(model) = model.filter(|model| model.name() != agent.setup.model.name()) {
            self.record.meta.model = model.name();
            agent.switch_model(model);
        }
    }
}
