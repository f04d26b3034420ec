//! The tally of one prompt's run, from which its result is made.

use serde_json::Value;

use crate::agent::{Core, Ending, Event, Ledger};
use crate::domain::{Fact, Message, Role, Stamp, ToolCall};

#[derive(Debug)]
pub struct Run {
    pub started: Stamp,
    pub ledger_at_start: Ledger,
    pub turns: u32,
    /// The last reply, with any earlier pieces that the output limit split from it.
    pub answer: String,
    pub denials: Vec<ToolCall>,
    pub structured_output: Option<Value>,
    answer_goes_on: bool,
}

impl Run {
    pub fn new(core: &Core) -> Self {
        Self {
            started: core.now,
            ledger_at_start: core.shared.ledger.clone(),
            turns: 0,
            answer: String::new(),
            denials: Vec::new(),
            structured_output: None,
            answer_goes_on: false,
        }
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Appended(message) if message.role == Role::Assistant => self.count(message),
            Event::Appended(message) => {
                for fact in message.results().flat_map(|result| &result.outcome.facts) {
                    if let Fact::Output(value) = fact {
                        self.structured_output = Some(value.clone());
                    }
                }
            }
            Event::Denied { call, .. } => self.denials.push(call.clone()),
            _ => {}
        }
    }

    fn count(&mut self, reply: &Message) {
        self.turns += 1;
        if !self.answer_goes_on {
            self.answer.clear();
        }
        self.answer += &reply.text();
        self.answer_goes_on = reply.breaks_off();
    }
}

/// How an ending is reported.
pub struct Verdict {
    pub exit_code: u8,
    pub subtype: &'static str,
    pub stop_reason: &'static str,
}

impl Verdict {
    pub fn of(ending: &Ending) -> Self {
        let (exit_code, subtype, stop_reason) = match ending {
            Ending::Finished | Ending::Compacted => (0, "success", "end_turn"),
            Ending::Failed(_) | Ending::Looping(_) => (1, "error_during_execution", "error"),
            Ending::MaxTurns => (2, "error_max_turns", "max_turns"),
            Ending::MaxBudget | Ending::ShareSpent => (2, "error_max_budget_usd", "budget"),
            Ending::MaxTime => (2, "error_max_time", "max_time"),
            Ending::MaxTokens => (2, "error_max_tokens", "max_tokens"),
            Ending::GoalPaused(_) => (2, "error_goal_paused", "goal_paused"),
            Ending::GoalBudget => (2, "error_goal_budget", "budget"),
            Ending::Cancelled | Ending::Declined => (130, "cancelled", "cancelled"),
        };
        Self { exit_code, subtype, stop_reason }
    }
}
