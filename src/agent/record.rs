//! Decides what goes into the session's journal. A session without a message is never written.

use std::sync::Arc;

use super::{Event, Ledger};
use crate::domain::{Cmd, Entry, Message, Meta};

const MAX_TITLE_CHARS: usize = 80;

#[derive(Debug)]
pub struct Record {
    pub meta: Meta,
    /// What the journal last said of the session, if it has been started.
    written: Option<Meta>,
    /// Spent in earlier runs.
    earlier_cost_usd: f64,
}

impl Record {
    /// `saved` is what the journal holds, and `current` the session as this run starts it.
    pub fn new(saved: Option<Meta>, current: Meta) -> Self {
        Self { earlier_cost_usd: current.cost_usd, meta: current, written: saved }
    }

    pub fn is_started(&self) -> bool {
        self.written.is_some()
    }

    /// Over all runs of the session.
    pub fn cost_usd(&self, ledger: &Ledger) -> f64 {
        self.earlier_cost_usd + ledger.cost_usd
    }

    pub fn observe(&mut self, event: &Event, ledger: &Ledger, cmds: &mut Vec<Cmd>) {
        match event {
            Event::Appended(message) => {
                if self.meta.title.is_empty() {
                    self.meta.title = title(message);
                }
                self.checkpoint(cmds);
                cmds.push(Cmd::Journal(Entry::Message { message: Arc::clone(message) }));
            }
            Event::Edited(entry) => cmds.push(Cmd::Journal(entry.clone())),
            Event::Ended { .. } if self.is_started() => {
                self.meta.cost_usd = self.cost_usd(ledger);
                self.checkpoint(cmds);
            }
            _ => {}
        }
    }

    fn checkpoint(&mut self, cmds: &mut Vec<Cmd>) {
        if self.written.as_ref() == Some(&self.meta) {
            return;
        }
        cmds.push(Cmd::Journal(Entry::Meta(self.meta.clone())));
        if self.written.replace(self.meta.clone()).is_none() {
            cmds.push(Cmd::Journal(Entry::Truncate { len: 0 }));
        }
    }
}

fn title(first: &Message) -> String {
    let text = first.text();
    text.trim_start().lines().next().unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect()
}
