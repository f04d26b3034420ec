//! What the model is told about a goal.

use crate::domain::Goal;

pub const STOPPED: &str = "No goal is active now. Work on it further only if the user asks.";

pub const NO_GOAL: &str = "No goal is active.";

pub const CHANGED: &str = "The user paused or changed the goal while its check ran.";

pub const UNGROUNDED: &str = "The evidence points at nothing that happened here. Verify \
    the result with your tools, then name the commands and files, and quote their output.";

pub fn charge(goal: &Goal) -> String {
    let check = goal.check.as_ref().map(|command| {
        format!("\nThat call runs this command, and is rejected unless it passes: {command}")
    });
    format!(
        "The user has set a goal and may be away. Work until all of it is met: do not narrow it, \
         and do not stop to ask what you can decide. If only the user can clear an obstacle, say \
         which.\nThe goal: {}\nOnce you have verified it, call GoalComplete with the strings \
         `audit_summary` and `evidence` (commands run, files changed, output quoted).{}",
        goal.objective,
        check.unwrap_or_default(),
    )
}

pub fn go_on(goal: &Goal) -> String {
    let left = goal.tokens_left().map(|tokens| format!(" {tokens} tokens of its budget are left."));
    format!(
        "The goal is still open. Take the next step towards it or, if you have verified all of \
         it, call GoalComplete.{}",
        left.unwrap_or_default(),
    )
}

pub fn check_failed(goal: &Goal, output: &str) -> String {
    format!("The check did not pass.\n$ {}\n{output}", goal.check.as_deref().unwrap_or_default())
}
