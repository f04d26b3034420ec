//! An objective that the agent works at over many turns. Stored in session files.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub objective: String,
    pub status: GoalStatus,
    /// A command that must pass before the goal counts as complete.
    pub check: Option<String>,
    pub token_budget: Option<u64>,
    /// Leaves out input that was read from a cache.
    pub tokens: u64,
    /// Those that have ended.
    pub turns: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalStatus {
    Active,
    Paused,
    BudgetLimited,
    Complete,
}

impl Goal {
    pub fn new(objective: String) -> Self {
        let status = GoalStatus::Active;
        Self { objective, status, check: None, token_budget: None, tokens: 0, turns: 0 }
    }

    pub fn is_active(&self) -> bool {
        self.status == GoalStatus::Active
    }

    /// `None` if there is no budget.
    pub fn tokens_left(&self) -> Option<u64> {
        self.token_budget.map(|budget| budget.saturating_sub(self.tokens))
    }
}

impl fmt::Display for GoalStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::BudgetLimited => "budget_limited",
            Self::Complete => "complete",
        })
    }
}
