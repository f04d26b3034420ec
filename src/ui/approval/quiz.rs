//! The way through the model's questions. The rows of each are its options, then one for an answer
//! in the user's own words, then, if several may be ticked, one that finishes.

use std::collections::BTreeSet;
use std::mem;

use super::Choice;
use crate::domain::Question;

#[derive(Debug)]
pub struct Quiz {
    questions: Vec<Question>,
    answers: Vec<String>,
    ticked: BTreeSet<usize>,
}

pub(super) enum Step {
    Stay,
    /// The user wants to type the answer.
    Type,
    Next,
    Finished(Vec<String>),
}

impl Quiz {
    pub(super) fn new(questions: &[Question]) -> Self {
        Self { questions: questions.to_vec(), answers: Vec::new(), ticked: BTreeSet::new() }
    }

    pub fn question(&self) -> &Question {
        &self.questions[self.answers.len()]
    }

    pub fn title(&self) -> String {
        match self.questions.len() {
            1 => "Question".into(),
            count => format!("Question {} of {count}", self.answers.len() + 1),
        }
    }

    pub(super) fn choices(&self) -> Vec<Choice> {
        let Question { options, allows_many, .. } = self.question();
        let options = options.iter().enumerate().map(|(slot, option)| Choice {
            is_ticked: allows_many.then(|| self.ticked.contains(&slot)),
            detail: option.description.clone(),
            ..Choice::new(slot, &option.label)
        });
        let mut choices: Vec<_> = options.collect();
        choices.push(Choice::new(choices.len(), "Something else…"));
        choices.extend(allows_many.then(|| Choice::new(choices.len(), "Done")));
        choices
    }

    pub(super) fn choose(&mut self, slot: usize) -> Step {
        let question = self.question();
        match question.options.get(slot) {
            Some(_) if question.allows_many => {
                if !self.ticked.remove(&slot) {
                    self.ticked.insert(slot);
                }
                Step::Stay
            }
            Some(option) => self.answer(Some(option.label.clone())),
            None if slot == question.options.len() => Step::Type,
            None => self.answer(None),
        }
    }

    /// Answers with all that is ticked, and `words`.
    pub(super) fn answer(&mut self, words: Option<String>) -> Step {
        let ticked = mem::take(&mut self.ticked).into_iter();
        let labels = ticked.map(|slot| self.question().options[slot].label.clone());
        let answer = labels.chain(words).collect::<Vec<_>>().join(", ");
        self.answers.push(if answer.is_empty() { "None of these".into() } else { answer });
        if self.answers.len() < self.questions.len() {
            return Step::Next;
        }
        Step::Finished(mem::take(&mut self.answers))
    }

    pub(super) fn can_go_back(&self) -> bool {
        !self.answers.is_empty()
    }

    pub(super) fn back(&mut self) -> Step {
        self.answers.pop();
        self.ticked.clear();
        Step::Next
    }
}
