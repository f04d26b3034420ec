//! Judges a claim that the goal is met. The check runs in the claim's place, through the gate like
//! any command, and its end decides the claim's one result.

use std::mem;

use serde_json::json;

use super::{evidence, words};
use crate::agent::batch::Batch;
use crate::agent::call::Author;
use crate::agent::{Agent, Call, Context, Stage, prompt};
use crate::domain::{Goal, GoalStatus, Outcome, ToolCall};
use crate::tools::goal_complete::{REJECTED, claimed};

/// The tool that runs a check.
pub const SHELL: &str = "Bash";
const CHECK_TIMEOUT_MS: u32 = 3_600_000;

/// A claim whose check is running.
#[derive(Debug)]
pub struct Checking {
    at: usize,
    claim: Call,
    /// As it was when the claim was made.
    goal: Goal,
}

impl Agent {
    /// Takes a batch that is done. False if it is no longer, as a check has been put into it.
    pub(in crate::agent) fn audit(
        &mut self,
        batch: &mut Batch,
        checking: &mut Option<Checking>,
        cx: &mut Context,
    ) -> bool {
        let (is_abandoned, calls) = (batch.is_abandoned(), batch.calls_mut());
        let mut from = 0;
        if let Some(Checking { at, claim, goal }) = checking.take() {
            let check = mem::replace(&mut calls[at], claim);
            let failure = check.outcome().filter(|outcome| outcome.is_error);
            let failure = failure.map(|outcome| words::check_failed(&goal, &outcome.text));
            let is_same = |now: &Goal| Goal { tokens: goal.tokens, ..now.clone() } == goal;
            let change = (!self.goal().is_some_and(is_same)).then(|| words::CHANGED.into());
            self.rule(&mut calls[at], change.or(failure), cx);
            from = at + 1;
        }
        for (at, call) in calls.iter_mut().enumerate().skip(from) {
            let is_sound = call.outcome().is_some_and(|outcome| !outcome.is_error);
            let Some((_, evidence)) = claimed(&call.call).filter(|_| is_sound) else { continue };
            // The reply that holds the claim had not seen the results of its own calls.
            let before = &self.history[..self.history.len().saturating_sub(1)];
            let flaw = match self.goal().filter(|goal| goal.is_active()) {
                None => Some(words::NO_GOAL.into()),
                Some(_) if !evidence::is_grounded(evidence, before) => {
                    Some(words::UNGROUNDED.into())
                }
                Some(_) if is_abandoned => Some(prompt::NOT_RUN.into()),
                Some(goal) if let Some(command) = &goal.check => {
                    let claim = mem::replace(call, check(&call.call.id, command, cx));
                    *checking = Some(Checking { at, claim, goal: goal.clone() });
                    return false;
                }
                Some(_) => None,
            };
            self.rule(call, flaw, cx);
        }
        true
    }

    fn rule(&mut self, claim: &mut Call, flaw: Option<String>, cx: &mut Context) {
        match flaw {
            Some(flaw) => claim.stage = Stage::Done(Outcome::error(format!("{REJECTED} {flaw}"))),
            None => self.settle_goal(GoalStatus::Complete, cx),
        }
    }
}

/// Runs at the top of the workspace, wherever the model has moved to.
fn check(id: &str, command: &str, cx: &Context) -> Call {
    let top = cx.shared.policy.workspace.first().map(|top| top.to_string_lossy());
    let top = top.as_deref().and_then(|top| shlex::try_quote(top).ok()).unwrap_or(".".into());
    let command = format!("(cd {top} || exit; {command}\n)");
    let input = json!({ "command": command, "timeout": CHECK_TIMEOUT_MS });
    let mut check = Call::new(ToolCall { id: id.into(), name: SHELL.into(), input }, false);
    check.author = Author::GoalCheck;
    check
}
