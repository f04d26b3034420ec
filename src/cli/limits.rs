//! The flags that cap a run.

use std::time::Duration;

use clap::{Args, value_parser};

use crate::agent::Limits;
use crate::domain::parse_seconds;
use crate::runtime::Launch;

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Model replies per prompt [headless default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_turns: Option<u32>,
    /// Make no further request once this much has been spent
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    max_budget_usd: Option<f64>,
    /// Tokens per reply
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// Time per prompt
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    max_time: Option<Duration>,
}

impl LimitFlags {
    pub fn apply(self, launch: &mut Launch) {
        let Self { max_turns, max_budget_usd, max_tokens, max_time } = self;
        launch.config.max_tokens = max_tokens;
        launch.config.limits = Limits { max_turns, max_budget_usd, max_time };
    }
}

fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected an amount above 0")
}
