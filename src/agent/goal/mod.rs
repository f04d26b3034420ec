//! Keeps an agent at a goal. To the rest of wych, all of the goal's turns are one long turn.

mod audit;
mod evidence;
mod progress;
mod words;

pub use self::audit::{Checking, SHELL};
use self::progress::Progress;
use super::batch::Batch;
use super::{Agent, Context, Ending, Event, Turn};
use crate::domain::{Goal, GoalStatus};

/// The runaway guard: a goal pauses at each multiple of this.
pub const MAX_TURNS: u32 = 200;
/// A goal pauses after this many turns in a row without progress.
const MAX_IDLE_TURNS: u32 = 3;
const TOPIC: &str = "goal";

#[derive(Debug)]
pub struct Pursuit {
    goal: Goal,
    progress: Progress,
    /// Until the goal's turn ends: the ledger's figure when its tokens were last added up.
    counted_tokens: Option<u64>,
}

impl Agent {
    pub fn goal(&self) -> Option<&Goal> {
        self.pursuit.as_ref().map(|pursuit| &pursuit.goal)
    }

    /// A goal from an earlier run waits to be resumed, so that opening a session never spends.
    pub(super) fn restore_goal(&mut self, goal: Option<Goal>) {
        let Some(mut goal) = goal else { return };
        if goal.is_active() {
            goal.status = GoalStatus::Paused;
        }
        if goal.status != GoalStatus::Complete {
            self.brief(TOPIC, words::STOPPED.into());
        }
        self.pursuit = Some(Pursuit { goal, progress: Progress::default(), counted_tokens: None });
    }

    /// Makes `goal` the active one, and sets to work on it with `prompt`.
    pub fn pursue(&mut self, goal: Goal, prompt: String, cx: &mut Context) {
        let counted_tokens = cx.shared.ledger.fresh_tokens();
        cx.shared.ledger.token_ceiling =
            goal.tokens_left().map(|left| left.saturating_add(counted_tokens));
        self.brief(TOPIC, words::charge(&goal));
        self.prompt(prompt);
        let goal = Goal { status: GoalStatus::Active, ..goal };
        self.pursuit = Some(Pursuit {
            goal,
            progress: Progress::default(),
            counted_tokens: Some(counted_tokens),
        });
    }

    /// Gives an active goal another status. A turn under way goes on to its own end, within the budget.
    pub fn settle_goal(&mut self, status: GoalStatus, cx: &mut Context) {
        self.count_goal_tokens(cx);
        let Some(pursuit) = self.active_pursuit() else { return };
        pursuit.goal.status = status;
        cx.shared.ledger.token_ceiling.take_if(|_| status == GoalStatus::Complete);
        self.brief(TOPIC, words::STOPPED.into());
    }

    pub fn clear_goal(&mut self, cx: &mut Context) {
        self.settle_goal(GoalStatus::Paused, cx);
        (self.pursuit, cx.shared.ledger.token_ceiling) = (None, None);
    }

    fn active_pursuit(&mut self) -> Option<&mut Pursuit> {
        self.pursuit.as_mut().filter(|pursuit| pursuit.goal.is_active())
    }

    fn count_goal_tokens(&mut self, cx: &Context) {
        if let Some(Pursuit { goal, counted_tokens: Some(counted), .. }) = &mut self.pursuit {
            let now = cx.shared.ledger.fresh_tokens();
            goal.tokens += now - std::mem::replace(counted, now);
        }
    }

    /// The model has stopped. False if no goal has anything to say to that.
    pub(super) fn go_on_with_goal(&mut self, turn: &mut Turn, cx: &mut Context) -> bool {
        self.count_goal_tokens(cx);
        let Some(Pursuit { goal, progress, .. }) = self.active_pursuit() else { return false };
        goal.turns += 1;
        let idle_turns = progress.close_turn();
        let (turns, notice) = (goal.turns, words::go_on(goal));
        if idle_turns >= MAX_IDLE_TURNS {
            turn.stop(Ending::GoalPaused(format!("{MAX_IDLE_TURNS} turns made no progress")));
        } else if turns % MAX_TURNS == 0 {
            turn.stop(Ending::GoalPaused(format!("it has run for {turns} turns")));
        } else {
            self.notify(notice);
            turn.steps = 0;
        }
        true
    }

    pub(super) fn note_progress(&mut self, batch: &Batch, cx: &Context) {
        let Some(Pursuit { goal, progress, .. }) = self.active_pursuit() else { return };
        batch.outcomes().for_each(|(call, outcome)| progress.observe(call, outcome));
        // The count is saved whenever it changes, and a budget must outlast a crash.
        if goal.token_budget.is_some() {
            self.count_goal_tokens(cx);
        }
    }

    /// No goal stays active once its turn is over. Returns the ending to report.
    pub(super) fn end_goal(&mut self, ending: Ending, cx: &mut Context) -> Ending {
        self.count_goal_tokens(cx);
        let Some(Pursuit { goal, counted_tokens, .. }) = &mut self.pursuit else { return ending };
        let (was_counted, was_active) = (counted_tokens.take().is_some(), goal.is_active());
        let is_spent = was_counted && ending == Ending::MaxBudget && goal.tokens_left() == Some(0);
        cx.shared.ledger.token_ceiling = None;
        self.settle_goal(GoalStatus::Paused, cx);
        if let Some(pursuit) = self.pursuit.as_mut().filter(|_| is_spent) {
            pursuit.goal.status = GoalStatus::BudgetLimited;
            return Ending::GoalBudget;
        }
        if was_active && !matches!(ending, Ending::GoalPaused(_)) {
            cx.emit(Event::Warned("The goal is paused. /goal resume goes on.".into()));
        }
        ending
    }
}
