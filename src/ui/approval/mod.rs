//! What a tool call asks of the user: leave to go ahead, or answers to the model's questions.
//!
//! It appears unannounced, perhaps mid-sentence, so it takes keys only once the keyboard has been
//! quiet, no letter ever answers it, and in an approval each digit always means the same.

pub mod plan;
mod quiz;
pub mod rules;
pub mod view;
pub mod words;

use std::time::Duration;

pub use quiz::Quiz;
use quiz::Step;

use crate::agent::{Answer, Core, Pending};
use crate::domain::{Code, Key, OpId, Stamp};
use crate::policy::Mode;
use crate::tools::plan_mode;

/// Long enough to notice the question, and longer than the gap between repeats of a held key.
const QUIET_WHEN_IDLE: Duration = Duration::from_millis(400);
/// Longer than the pauses within a sentence.
const QUIET_WHEN_TYPING: Duration = Duration::from_millis(1500);

/// The slots of an approval, which are numbered from 1 whether or not each is on offer.
const ONCE: usize = 0;
const ALWAYS: usize = 1;
const NO: usize = 2;
const INSTEAD: usize = 3;
const EDIT_RULES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// One less than its number.
    pub slot: usize,
    pub label: String,
    pub detail: String,
    /// `None` if it cannot be ticked.
    pub is_ticked: Option<bool>,
}

impl Choice {
    fn new(slot: usize, label: &str) -> Self {
        Self { slot, label: label.into(), detail: String::new(), is_ticked: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Keys go to the draft until this time.
    Draft {
        until: Stamp,
    },
    /// Keys go to something that the user is in the midst of, such as the pop-up, until it ends.
    Held,
    Choices,
    /// The draft is the answer.
    Instead,
}

#[derive(Debug)]
pub enum Kind {
    /// With the label for "always", if that is on offer.
    Approval(Option<String>),
    Questions(Quiz),
    /// With the mode that it leads to.
    Plan(Mode),
}

#[derive(Debug)]
pub struct Dialog {
    pub id: OpId,
    pub kind: Kind,
    pub focus: Focus,
    /// A slot.
    pub selected: usize,
    /// Rows of the diff, command or question that are scrolled off the top.
    pub scroll: usize,
}

#[derive(Debug, PartialEq)]
pub enum Response {
    Answered(Answer),
    EditPlan,
    /// The user wants to change the proposed [`rules`] first.
    EditRules,
    Handled,
    /// The key is for the layers below.
    Ignored,
}

impl Dialog {
    /// Opens, keeps or closes `dialog`, so that it shows something that an agent waits for. Nothing
    /// takes its place until it has been answered.
    pub fn follow(dialog: &mut Option<Self>, core: &Core, has_draft: bool) {
        let at = core.now;
        if dialog.as_ref().is_none_or(|dialog| dialog.pending(core).is_none()) {
            *dialog = core.pending().next().map(|pending| {
                let kind = match pending.questions() {
                    Some(questions) => Kind::Questions(Quiz::new(questions)),
                    None if pending.call.call.name == plan_mode::EXIT => {
                        Kind::Plan(core.shared.after_plan)
                    }
                    None => {
                        Kind::Approval(pending.approval().and_then(|it| words::always(&it.always)))
                    }
                };
                Self { id: pending.id, kind, focus: yielded(has_draft, at), selected: 0, scroll: 0 }
            });
        }
        if let Some(dialog) = dialog
            && dialog.deadline().is_some_and(|until| at >= until)
        {
            dialog.focus = Focus::Choices;
        }
    }

    pub fn pending<'a>(&self, core: &'a Core) -> Option<Pending<'a>> {
        core.pending().find(|pending| pending.id == self.id)
    }

    /// While `is_held`, no pause is long enough. The wait starts again once that is over.
    pub fn hold(&mut self, is_held: bool, has_draft: bool, at: Stamp) {
        match self.focus {
            Focus::Held if !is_held => self.defer(has_draft, at),
            Focus::Draft { .. } | Focus::Choices if is_held => self.focus = Focus::Held,
            _ => {}
        }
    }

    pub fn deadline(&self) -> Option<Stamp> {
        match self.focus {
            Focus::Draft { until } => Some(until),
            _ => None,
        }
    }

    /// The user has turned to the draft, so the wait starts again.
    pub fn defer(&mut self, has_draft: bool, at: Stamp) {
        if self.focus != Focus::Instead {
            self.focus = yielded(has_draft, at);
        }
    }

    pub fn choices(&self) -> Vec<Choice> {
        let always = match &self.kind {
            Kind::Questions(quiz) => return quiz.choices(),
            Kind::Plan(after) => return plan::choices(*after),
            Kind::Approval(always) => always.as_deref().map(|label| Choice::new(ALWAYS, label)),
        };
        let refusals = [Choice::new(NO, "No (Esc)"), Choice::new(INSTEAD, "No, do this instead…")];
        let edit = always.as_ref().map(|_| Choice::new(EDIT_RULES, "Edit or save that rule…"));
        [Choice::new(ONCE, "Yes")].into_iter().chain(always).chain(refusals).chain(edit).collect()
    }

    /// What the input box says while it is the dialog's.
    pub fn placeholder(&self) -> &'static str {
        match self.kind {
            Kind::Approval(_) => "What should wych do instead?",
            Kind::Questions(_) => "Your answer",
            Kind::Plan(_) => "What should change in the plan?",
        }
    }

    pub fn press(&mut self, key: Key, has_draft: bool) -> Response {
        if key != Key::plain(key.code) {
            return Response::Ignored;
        }
        match (self.focus, key.code) {
            (Focus::Instead, Code::Esc) => self.focus = Focus::Choices,
            (Focus::Choices, Code::Up) => self.step(-1),
            (Focus::Choices, Code::Down | Code::Tab) => self.step(1),
            (Focus::Choices, Code::Enter) => return self.choose(self.selected),
            (Focus::Choices, Code::Esc) => return Response::Answered(Answer::No),
            (Focus::Choices, Code::Left) => return self.back(),
            // With a draft, a character may be the next thing that the user meant to type.
            (Focus::Choices, Code::Char(c)) if !has_draft => return self.shortcut(c),
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    /// Moves to `slot` without choosing it. False if it is not on offer.
    pub fn select(&mut self, slot: usize) -> bool {
        let is_offered = self.choices().iter().any(|choice| choice.slot == slot);
        if is_offered {
            self.selected = slot;
        }
        is_offered
    }

    /// Does nothing if `slot` is not on offer.
    pub fn choose(&mut self, slot: usize) -> Response {
        if !self.select(slot) {
            return Response::Handled;
        }
        let step = match (&mut self.kind, slot) {
            (Kind::Questions(quiz), _) => quiz.choose(slot),
            (_, ONCE) => return Response::Answered(Answer::Once),
            (_, ALWAYS) => return Response::Answered(Answer::Always),
            (_, NO) => return Response::Answered(Answer::No),
            (Kind::Plan(_), plan::EDIT) => return Response::EditPlan,
            (Kind::Approval(_), EDIT_RULES) => return Response::EditRules,
            _ => Step::Type,
        };
        self.take(step)
    }

    /// Answers with what the user has typed.
    pub fn say(&mut self, text: String) -> Response {
        let Kind::Questions(quiz) = &mut self.kind else {
            return Response::Answered(Answer::Instead(text));
        };
        let step = quiz.answer(Some(text));
        self.take(step)
    }

    fn shortcut(&mut self, c: char) -> Response {
        let choices = self.choices();
        let can_tick = choices.iter().any(|it| it.slot == self.selected && it.is_ticked.is_some());
        let last = choices.last().map_or(0, |choice| choice.slot);
        match c.to_digit(10).and_then(|digit| (digit as usize).checked_sub(1)) {
            Some(slot) if slot <= last => self.choose(slot),
            _ if c == ' ' && can_tick => self.choose(self.selected),
            _ => Response::Ignored,
        }
    }

    fn back(&mut self) -> Response {
        match &mut self.kind {
            Kind::Questions(quiz) if quiz.can_go_back() => {
                let step = quiz.back();
                self.take(step)
            }
            _ => Response::Ignored,
        }
    }

    fn take(&mut self, step: Step) -> Response {
        match step {
            Step::Stay => {}
            Step::Type => self.focus = Focus::Instead,
            Step::Next => (self.focus, self.selected, self.scroll) = (Focus::Choices, 0, 0),
            Step::Finished(answers) => return Response::Answered(Answer::Replies(answers)),
        }
        Response::Handled
    }

    fn step(&mut self, by: isize) {
        let choices = self.choices();
        let at = choices.iter().position(|choice| choice.slot == self.selected).unwrap_or(0);
        self.selected = choices[(at + choices.len()).wrapping_add_signed(by) % choices.len()].slot;
    }
}

fn yielded(has_draft: bool, at: Stamp) -> Focus {
    Focus::Draft { until: at + if has_draft { QUIET_WHEN_TYPING } else { QUIET_WHEN_IDLE } }
}
