//! Keeps the transcripts of subagents, and runs git for their worktrees.

use std::collections::HashMap;
use std::sync::Arc;

use super::executor::Executor;
use super::setup::load::Sources;
use crate::agent::Report;
use crate::app::Msg;
use crate::domain::agents::Job;
use crate::domain::{Entry, SessionId};
use crate::host::sessions::{Journal, Store};
use crate::host::worktrees::{self, Leases};

pub struct Agents {
    store: Store,
    journals: HashMap<SessionId, Journal>,
    leases: Arc<Leases>,
}

impl Agents {
    pub fn new(store: Store, Sources { wych_home, project, .. }: &Sources) -> Self {
        Self {
            store,
            journals: HashMap::new(),
            leases: Arc::new(Leases::new(wych_home.clone(), project)),
        }
    }

    /// Starts to clear away the worktrees that a crash has left, if there may be any.
    pub fn sweep(&self, executor: &Executor) {
        let files = self.leases.listed();
        if !files.is_empty() {
            let (leases, shell) = (Arc::clone(&self.leases), executor.shell());
            tokio::spawn(async move { leases.sweep(files, &shell).await });
        }
    }

    pub fn run(&mut self, job: Job, executor: &mut Executor) {
        match job {
            Job::Journal { session, transcript, entries, closes } => {
                self.save(&session, &transcript, &entries);
                if closes {
                    self.journals.remove(&transcript);
                }
            }
            Job::Read { session, transcript } => {
                let store = self.store.of_children(&session);
                let read = move || match store.exists(&transcript) {
                    true => store.read(&transcript).map(Box::new).map_err(|it| it.to_string()),
                    false => Err("Its transcript is not kept with this session".into()),
                };
                executor.blocking(read, Msg::Transcript);
            }
            Job::Git { op, job } => {
                let (leases, shell) = (Arc::clone(&self.leases), executor.shell());
                let work = |cancel| async move {
                    Report::Git(worktrees::run(job, &leases, &shell, cancel).await)
                };
                executor.run(op, work, |why| Report::Git(Err(why.into())));
            }
        }
    }

    fn save(&mut self, session: &SessionId, transcript: &SessionId, entries: &[Entry]) {
        let journal = self.journals.entry(transcript.clone());
        let journal =
            journal.or_insert_with(|| self.store.child_journal(session, transcript.clone()));
        // An entry that fails is written with the next, and the session's own journal tells the user.
        for entry in entries {
            drop(journal.append(entry).inspect_err(|error| tracing::warn!("transcript: {error}")));
        }
    }
}
