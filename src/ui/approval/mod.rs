//! The question that a tool call puts to the user.
//!
//! It appears unannounced, perhaps mid-sentence, so it takes keys only once the keyboard has been
//! quiet, no letter ever answers it, and each digit always means the same.

pub mod view;

use std::time::Duration;

use crate::agent::{Answer, Approval};
use crate::domain::{Code, Key, OpId, Stamp};

/// Long enough to notice the question, and longer than the gap between repeats of a held key.
const QUIET_WHEN_IDLE: Duration = Duration::from_millis(400);
/// Longer than the pauses within a sentence.
const QUIET_WHEN_TYPING: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Once,
    Always,
    No,
    Instead,
}

/// Numbered from 1, whether or not each is on offer.
const CHOICES: [Choice; 4] = [Choice::Once, Choice::Always, Choice::No, Choice::Instead];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Keys go to the draft until this time.
    Draft {
        until: Stamp,
    },
    Choices,
    /// The draft is the answer: what to do instead.
    Instead,
}

#[derive(Debug)]
pub struct Dialog {
    pub id: OpId,
    pub focus: Focus,
    pub selected: Choice,
    /// Rows of the diff or command that are scrolled off the top.
    pub scroll: usize,
    offers_always: bool,
}

#[derive(Debug, PartialEq)]
pub enum Response {
    Answered(Answer),
    Handled,
    /// The key is for the layers below.
    Ignored,
}

impl Dialog {
    pub fn new(approval: &Approval, has_draft: bool, at: Stamp) -> Self {
        Self {
            id: approval.id,
            focus: yielded(has_draft, at),
            selected: Choice::Once,
            scroll: 0,
            offers_always: !approval.always.is_empty(),
        }
    }

    pub fn deadline(&self) -> Option<Stamp> {
        match self.focus {
            Focus::Draft { until } => Some(until),
            _ => None,
        }
    }

    /// Takes the keyboard if it has been quiet for long enough.
    pub fn wake(&mut self, at: Stamp) {
        if self.deadline().is_some_and(|until| at >= until) {
            self.focus = Focus::Choices;
        }
    }

    /// The user has turned to the draft, so the wait starts again.
    pub fn defer(&mut self, has_draft: bool, at: Stamp) {
        if self.focus != Focus::Instead {
            self.focus = yielded(has_draft, at);
        }
    }

    pub fn press(&mut self, key: Key, has_draft: bool) -> Response {
        if key != Key::plain(key.code) {
            return Response::Ignored;
        }
        match (self.focus, key.code) {
            (Focus::Instead, Code::Esc) => self.focus = Focus::Choices,
            (Focus::Choices, Code::Up) => self.step(CHOICES.len() - 1),
            (Focus::Choices, Code::Down | Code::Tab) => self.step(1),
            (Focus::Choices, Code::Enter) => return self.choose(self.selected),
            (Focus::Choices, Code::Esc) => return self.choose(Choice::No),
            // With a draft, a digit may be the next thing that the user meant to type.
            (Focus::Choices, Code::Char(digit @ '1'..='4')) if !has_draft => {
                return self.choose(CHOICES[usize::from(digit as u8 - b'1')]);
            }
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn offers(&self, choice: Choice) -> bool {
        choice != Choice::Always || self.offers_always
    }

    fn step(&mut self, by: usize) {
        self.selected = CHOICES[(self.selected as usize + by) % CHOICES.len()];
        if !self.offers(self.selected) {
            self.step(by);
        }
    }

    fn choose(&mut self, choice: Choice) -> Response {
        match choice {
            _ if !self.offers(choice) => Response::Handled,
            Choice::Once => Response::Answered(Answer::Once),
            Choice::Always => Response::Answered(Answer::Always),
            Choice::No => Response::Answered(Answer::No),
            Choice::Instead => {
                (self.selected, self.focus) = (choice, Focus::Instead);
                Response::Handled
            }
        }
    }
}

fn yielded(has_draft: bool, at: Stamp) -> Focus {
    Focus::Draft { until: at + if has_draft { QUIET_WHEN_TYPING } else { QUIET_WHEN_IDLE } }
}
