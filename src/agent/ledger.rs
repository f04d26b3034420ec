//! What this run has spent, failed and interrupted requests included.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Miss, Purpose};
use crate::domain::{Model, Usage};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    pub usage: Usage,
    /// Leaves out models whose price is not known.
    pub cost_usd: f64,
    /// Time spent waiting for models.
    pub api_time: Duration,
    /// The same, by what it was for. The conversation itself is under `None`.
    pub parts: BTreeMap<Option<Purpose>, Spend>,
    /// The same, by the id of the model.
    pub models: BTreeMap<String, (Model, Spend)>,
    /// How often the prompt cache missed, and by how many tokens in all.
    pub misses: BTreeMap<Miss, (u32, u64)>,
    /// While a goal has a budget: the [`fresh_tokens`](Self::fresh_tokens) at which it is spent.
    pub token_ceiling: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spend {
    pub requests: u32,
    pub usage: Usage,
    pub cost_usd: f64,
}

impl Ledger {
    /// Leaves out input that was read from a cache.
    pub fn fresh_tokens(&self) -> u64 {
        self.usage.total() - self.usage.cache_read_input_tokens
    }

    pub fn charge(
        &mut self,
        purpose: Option<Purpose>,
        model: &Model,
        usage: Usage,
        time: Duration,
    ) {
        let cost_usd = model.cost(&usage).unwrap_or(0.0);
        let of_model = self.models.entry(model.id.clone());
        let (_, of_model) = of_model.or_insert_with(|| (model.clone(), Spend::default()));
        for part in [self.parts.entry(purpose).or_default(), of_model] {
            part.requests += 1;
            part.usage += usage;
            part.cost_usd += cost_usd;
        }
        self.usage += usage;
        self.cost_usd += cost_usd;
        self.api_time += time;
    }
}
