//! Keeps the transcripts of subagents.

use std::collections::HashMap;

use crate::domain::SessionId;
use crate::domain::agents::Job;
use crate::host::sessions::{Journal, Store};

pub struct Agents {
    store: Store,
    journals: HashMap<SessionId, Journal>,
}

impl Agents {
    pub fn new(store: Store) -> Self {
        Self { store, journals: HashMap::new() }
    }

    pub fn run(&mut self, job: Job) {
        let Job::Journal { session, transcript, entries, closes } = job;
        let journal = self.journals.entry(transcript.clone());
        let journal =
            journal.or_insert_with(|| self.store.child_journal(&session, transcript.clone()));
        // An entry that fails is written with the next, and the session's own journal tells the user.
        for entry in &entries {
            drop(journal.append(entry).inspect_err(|error| tracing::warn!("transcript: {error}")));
        }
        if closes {
            self.journals.remove(&transcript);
        }
    }
}
