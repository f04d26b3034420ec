//! What an agent tells its parent. The journal and every front end are views over these.

use std::fmt;
use std::sync::Arc;

use super::repeats::STOP_AT;
use super::{Purpose, Retry};
use crate::domain::{Entry, Message, ToolCall};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Appended(Arc<Message>),
    /// The history was compacted or edited, as this entry says.
    Edited(Entry),
    Retrying(Retry),
    /// Something went wrong that does not end the turn.
    Warned(String),
    /// The policy refused a call, or needed an approval that nobody could give.
    Denied {
        call: ToolCall,
        reason: String,
    },
    /// A side call has been answered. One that fails or is cancelled says nothing.
    Aside {
        purpose: Purpose,
        text: String,
    },
    /// The answer to [`Core::ask_undo`](super::Core::ask_undo).
    Undone(Box<super::undo::Undone>),
    Ended {
        ending: Ending,
        /// Prompts that the turn never reached.
        unsent: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished,
    /// The user asked only for a compaction, and it is done.
    Compacted,
    Cancelled,
    /// The user said no to a call.
    Declined,
    Failed(String),
    /// The model kept making this failing call.
    Looping(String),
    MaxTurns,
    MaxBudget,
    /// The managed agents' budget, or this agent's share of it.
    ShareSpent,
    MaxTime,
    MaxTokens,
    /// With the reason.
    GoalPaused(String),
    GoalBudget,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("Finished."),
            Self::Compacted => f.write_str("Compacted."),
            Self::Cancelled => f.write_str("Interrupted."),
            Self::Declined => f.write_str("Stopped at your refusal."),
            Self::Failed(message) => f.write_str(message),
            Self::Looping(tool) => {
                write!(f, "Stopped: the model made the same failing {tool} call {STOP_AT} times.")
            }
            Self::MaxTurns => f.write_str("Stopped at the turn limit (--max-turns)."),
            Self::MaxBudget => f.write_str("Stopped at the cost limit (--max-budget-usd)."),
            Self::ShareSpent => f.write_str(
                "Stopped: the manager has no budget left. /managed-agents shows what was spent, and \
                 its budget and budget-split give more.",
            ),
            Self::MaxTime => f.write_str("Stopped at the time limit (--max-time)."),
            Self::GoalPaused(why) => write!(f, "The goal is paused: {why}. /goal resume goes on."),
            Self::GoalBudget => {
                f.write_str("The goal's tokens are spent. /goal resume --tokens N gives it more.")
            }
            Self::MaxTokens => {
                f.write_str("Stopped: replies kept hitting the output limit (--max-tokens).")
            }
        }
    }
}
