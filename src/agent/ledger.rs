//! What this run has spent, failed and interrupted requests included.

use std::time::Duration;

use crate::domain::{Model, Usage};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    pub usage: Usage,
    /// Leaves out models whose price is not known.
    pub cost_usd: f64,
    /// Time spent waiting for models.
    pub api_time: Duration,
}

impl Ledger {
    pub fn charge(&mut self, model: &Model, usage: Usage, time: Duration) {
        self.usage += usage;
        self.cost_usd += model.cost(&usage).unwrap_or(0.0);
        self.api_time += time;
    }

    /// The one check that every request passes.
    pub fn allows(&self, budget_usd: Option<f64>) -> bool {
        budget_usd.is_none_or(|budget| self.cost_usd < budget)
    }
}
