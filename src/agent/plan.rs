//! Plan mode's way in and out. A model may give up its rights; only the user gives them back.

use super::{Answer, Context, Core, Phase, Report, Stage, Turn};
use crate::domain::{OpId, Outcome, ToolCall};
use crate::policy::{Mode, Verdict};
use crate::tools::plan_mode::{self, APPROVED, proposed};

const BEGUN: &str = "Plan mode is on.";
const NOT_PLANNING: &str = "plan mode is off, so no plan needs approval.";

/// A plan is put to the user whatever else would let the call through.
pub(super) fn gate(call: &ToolCall, verdict: Verdict, cx: &Context) -> Verdict {
    match verdict {
        _ if call.name != plan_mode::EXIT => verdict,
        Verdict::Deny { .. } => verdict,
        _ if cx.shared.policy.mode != Mode::Plan => Verdict::Deny { reason: NOT_PLANNING.into() },
        _ => Verdict::Ask { reason: "The plan needs approval.".into(), always: Vec::new() },
    }
}

impl Core {
    /// Enters plan mode, to return to the present mode once a plan is approved.
    pub fn begin_planning(&mut self) {
        let before = self.shared.policy.mode;
        if before != Mode::Plan {
            self.shared.after_plan = before;
            self.set_mode(Mode::Plan);
        }
    }

    /// Runs a call to `EnterPlanMode` that has passed the gate.
    pub(super) fn enter_plan_mode(&mut self, op: OpId) {
        self.begin_planning();
        self.receive(op, Report::Finished(Outcome::ok(BEGUN)));
    }

    /// Puts the user's version in place of the plan that waits under `id`.
    pub fn amend_plan(&mut self, id: OpId, plan: &str) {
        if let Some((call, _)) = self.waiting_plan(id) {
            call.input["plan"] = plan.into();
        }
    }

    /// Settles the plan that waits under `id` if `answer` approves it. `Always` also accepts edits.
    pub(super) fn approve_plan(&mut self, id: OpId, answer: &Answer) -> bool {
        if let Answer::Amended(input) = answer {
            input["plan"].as_str().inspect(|plan| self.amend_plan(id, plan));
            return self.approve_plan(id, &Answer::Once);
        }
        let Some(call) = self.waiting_plan(id).map(|(call, _)| call.clone()) else { return false };
        let is_edited = !self.agent.history.iter().any(|said| said.calls().any(|it| *it == call));
        let edited = proposed(&call).filter(|_| is_edited);
        let mode = match answer {
            Answer::Always if self.shared.after_plan == Mode::Default => Mode::AcceptEdits,
            Answer::Once | Answer::Always => self.shared.after_plan,
            _ => {
                let notice = edited.map(|plan| format!("The user rewrote your plan:\n{plan}"));
                self.agent.notices.extend(notice);
                return false;
            }
        };
        let text = match edited {
            Some(plan) => format!("{APPROVED} their own version. Carry that one out:\n{plan}"),
            None => format!("{APPROVED} the plan. Carry it out."),
        };
        if let Some((_, stage)) = self.waiting_plan(id) {
            *stage = Stage::Done(Outcome::ok(text));
        }
        self.set_mode(mode);
        true
    }

    fn waiting_plan(&mut self, id: OpId) -> Option<(&mut ToolCall, &mut Stage)> {
        let Some(Turn { phase: Phase::Working(batch), .. }) = &mut self.agent.turn else {
            return None;
        };
        let mut calls = batch.calls_mut().iter_mut().filter(|it| it.call.name == plan_mode::EXIT);
        let call = calls.find(|it| matches!(&it.stage, Stage::Asking(open) if open.id == id))?;
        Some((&mut call.call, &mut call.stage))
    }
}
