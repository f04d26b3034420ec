//! What the user has entered and the agent has not yet been given. Pastes in it are still folded.

use std::collections::VecDeque;

use crate::domain::OpId;

#[derive(Debug, Default)]
pub struct Outbox {
    pub task: Option<Task>,
    /// These wait only for the task.
    pub sending: VecDeque<String>,
    /// These wait for the turn to end, and go one to a turn.
    pub queued: VecDeque<String>,
    /// While one from the queue is being edited, how many were behind it.
    pub behind: usize,
}

/// What has to end before the next entry is sent.
#[derive(Debug)]
pub enum Task {
    /// The files that a prompt mentions are being read.
    Attaching {
        op: OpId,
        text: String,
    },
    Shell {
        op: OpId,
        command: String,
        output: String,
    },
}

impl Outbox {
    /// Whether `op` is the user's own shell command.
    pub fn runs(&self, op: OpId) -> bool {
        matches!(self.task, Some(Task::Shell { op: own, .. }) if own == op)
    }

    /// In the order that they will go.
    pub fn steering(&self) -> impl Iterator<Item = &str> {
        let attaching = match &self.task {
            Some(Task::Attaching { text, .. }) => Some(text),
            _ => None,
        };
        attaching.into_iter().chain(&self.sending).map(String::as_str)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.steering().chain(self.queued.iter().map(String::as_str))
    }

    /// Goes to the end, or back where it was taken from.
    pub fn queue(&mut self, text: String) {
        let behind = std::mem::take(&mut self.behind);
        self.queued.insert(self.queued.len().saturating_sub(behind), text);
    }

    /// Takes out the last entry that reads `text`. False if it has gone meanwhile.
    pub fn withdraw(&mut self, text: &str) -> bool {
        if let Some(at) = self.queued.iter().rposition(|it| it == text) {
            self.queued.remove(at);
            self.behind = self.queued.len() - at;
            return true;
        }
        let at = self.sending.iter().rposition(|it| it == text);
        let is_attaching =
            |task: &mut Task| matches!(task, Task::Attaching { text: it, .. } if it == text);
        at.and_then(|at| self.sending.remove(at)).is_some()
            || self.task.take_if(is_attaching).is_some()
    }

    /// Takes out every entry. A shell command that is running is left to end.
    pub fn drain(&mut self) -> Vec<String> {
        let texts = self.texts().map(str::to_owned).collect();
        let task = self.task.take().filter(|task| matches!(task, Task::Shell { .. }));
        *self = Self { task, ..Self::default() };
        texts
    }
}

/// The command in an entry that starts with `!`. One that starts as a Markdown image is prose.
pub fn shell_command(text: &str) -> Option<&str> {
    text.strip_prefix('!').filter(|command| !command.starts_with('['))
}
