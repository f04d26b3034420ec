//! Decides what goes into the session's journal. A session without a message is never written.

use std::sync::Arc;

use super::title::Opening;
use super::{Agent, Event, Ledger};
use crate::domain::{Cmd, Entry, Message, Meta, Session, Stamp, System};

/// Whether the session's files have all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    Whole,
    Behind,
    /// Behind, and the user has been told since that leaving would lose the rest.
    Warned,
}

#[derive(Debug)]
pub struct Record {
    pub meta: Meta,
    pub saving: Saving,
    pub(super) opening: Option<Opening>,
    /// What the journal last said of the session, if it has been started.
    written: Option<Meta>,
    written_system: Option<System>,
    /// Whether messages have been added since the agent was last at rest.
    is_mid_turn: bool,
    /// Spent on the session before this run took it up.
    earlier_cost_usd: f64,
    /// Spent by this run on other sessions.
    other_cost_usd: f64,
}

impl Record {
    /// `saved` is what the journal holds, and `current` the session as this run starts it.
    pub fn new(saved: &Session, current: Meta, ledger: &Ledger) -> Self {
        Self {
            written: (!saved.messages.is_empty()).then(|| saved.meta.clone()),
            written_system: saved.system.clone(),
            is_mid_turn: false,
            earlier_cost_usd: current.cost_usd,
            other_cost_usd: ledger.cost_usd,
            meta: current,
            saving: Saving::Whole,
            opening: None,
        }
    }

    pub fn is_started(&self) -> bool {
        self.written.is_some()
    }

    /// Over all runs of the session.
    pub fn cost_usd(&self, ledger: &Ledger) -> f64 {
        self.earlier_cost_usd + (ledger.cost_usd - self.other_cost_usd)
    }

    pub fn observe(&mut self, event: &Event, agent: &Agent, at: Stamp, cmds: &mut Vec<Cmd>) {
        if self.note_goal(agent) && self.is_mid_turn {
            self.checkpoint(at, cmds);
        }
        match event {
            Event::Appended(message) => self.append(message, agent.system(), at, cmds),
            Event::Edited(entry) => cmds.push(Cmd::Journal(entry.clone())),
            _ => {}
        }
    }

    /// True if the goal has changed.
    pub fn note_goal(&mut self, agent: &Agent) -> bool {
        let has_changed = self.meta.goal.as_deref() != agent.goal();
        if has_changed {
            self.meta.goal = agent.goal().cloned().map(Box::new);
        }
        has_changed
    }

    fn append(&mut self, message: &Arc<Message>, system: System, at: Stamp, cmds: &mut Vec<Cmd>) {
        if self.meta.title.is_empty() {
            self.meta.title = self.opening.insert(Opening::new(message)).title();
        }
        if !self.is_mid_turn {
            self.is_mid_turn = true;
            self.checkpoint(at, cmds);
        }
        if self.written_system.as_ref() != Some(&system) {
            cmds.push(Cmd::Journal(Entry::System(self.written_system.insert(system).clone())));
        }
        cmds.push(Cmd::Journal(Entry::Message { message: Arc::clone(message) }));
    }

    /// Closes a turn in the journal, and saves a title, cost or goal that has changed since.
    /// True if it wrote anything.
    pub fn rest(&mut self, ledger: &Ledger, at: Stamp, cmds: &mut Vec<Cmd>) -> bool {
        self.meta.cost_usd = self.cost_usd(ledger);
        let Meta { title, cost_usd, goal, .. } = &self.meta;
        let is_stale =
            |it: &Meta| it.title != *title || it.cost_usd != *cost_usd || it.goal != *goal;
        let is_due = self.is_mid_turn || self.written.as_ref().is_some_and(is_stale);
        if is_due {
            self.is_mid_turn = false;
            self.checkpoint(at, cmds);
        }
        is_due
    }

    /// Journals a change to the history between turns.
    pub(super) fn rewrite(&mut self, entries: Vec<Entry>, at: Stamp) -> Vec<Cmd> {
        let mut cmds = Vec::new();
        self.checkpoint(at, &mut cmds);
        cmds.extend(entries.into_iter().map(Cmd::Journal));
        self.is_mid_turn = true;
        cmds
    }

    fn checkpoint(&mut self, at: Stamp, cmds: &mut Vec<Cmd>) {
        self.meta.updated = at;
        cmds.push(Cmd::Journal(Entry::Meta(self.meta.clone())));
        if self.written.replace(self.meta.clone()).is_none() {
            cmds.push(Cmd::Journal(Entry::Truncate { len: 0 }));
        }
    }
}
