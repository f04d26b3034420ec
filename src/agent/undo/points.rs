//! The prompts that a conversation can go back to, and the journal entries that take it there.

use std::sync::Arc;

use crate::domain::undo::{Span, Talk};
use crate::domain::{Entry, Role, Session, Stamp};

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// Among all the messages, compacted ones included.
    pub index: usize,
    pub text: String,
    pub is_compacted: bool,
    /// When it was sent or, if that is not known, the next prompt for which it is.
    pub sent: Option<Stamp>,
}

impl Point {
    /// Oldest first.
    pub fn all(session: &Session) -> Vec<Self> {
        let messages: Vec<_> = session.unabridged().collect();
        let (first_live, mut sent) = (first_live(session), None);
        let points = messages.into_iter().enumerate().rev().filter_map(|(index, message)| {
            sent = message.marks.sent.or(sent);
            let text = (message.role == Role::User).then(|| message.text())?;
            (!text.is_empty()).then_some(Self {
                index,
                text,
                is_compacted: index < first_live,
                sent,
            })
        });
        let mut points: Vec<_> = points.collect();
        points.reverse();
        points
    }

    pub fn span(&self) -> Span {
        self.sent.map_or(Span::Nothing, Span::Since)
    }

    /// The entries that end `whole` just before this prompt, and the way back.
    pub fn cut(&self, whole: &Session) -> (Vec<Entry>, Talk) {
        let (mut left, mut entries) = (whole.clone(), Vec::new());
        while self.index < first_live(&left) && entries.len() < whole.compactions.len() {
            left.apply(Entry::UndoCompaction);
            entries.push(Entry::UndoCompaction);
        }
        let len = left.messages.len().saturating_sub(whole.unabridged().count() - self.index);
        let back = match entries.is_empty() {
            true => {
                let removed = whole.messages[len..].iter();
                removed.map(|message| Entry::Message { message: Arc::clone(message) }).collect()
            }
            false => {
                whole.entries().into_iter().filter(|it| !matches!(it, Entry::Meta(_))).collect()
            }
        };
        left.messages.truncate(len);
        entries.push(Entry::Truncate { len });
        (entries, Talk { left: place(&left), entries: back })
    }
}

/// Tells whether a conversation has moved on.
pub fn place(session: &Session) -> (usize, Option<Stamp>) {
    (session.unabridged().count(), session.unabridged().filter_map(|it| it.marks.sent).last())
}

fn first_live(session: &Session) -> usize {
    let live = session.messages.len().saturating_sub(usize::from(!session.compactions.is_empty()));
    session.unabridged().count() - live
}
