//! A subagent's transcript is a session of its own, kept with the session that it worked for.

use std::sync::Arc;

use crate::agent::{Core, Event};
use crate::domain::agents::{ChildId, Job};
use crate::domain::{Cmd, Entry, Meta};

impl Core {
    /// The command that saves what a subagent's event adds to its transcript.
    pub fn journal_child(&self, id: ChildId, event: &Event) -> Option<Cmd> {
        let child = self.tree.get(id)?;
        let meta = || {
            Entry::Meta(Meta {
                id: child.charter.transcript.clone(),
                title: child.charter.name(),
                model: child.agent.setup.model.name(),
                cwd: child.charter.dir.clone(),
                cost_usd: child.used.cost_usd,
                updated: self.now,
                goal: None,
                ..self.record.meta.clone()
            })
        };
        let entries = match event {
            Event::Appended(message) => {
                let first = child.agent.history().first();
                let head = first.filter(|first| Arc::ptr_eq(first, message)).into_iter();
                let head = head.flat_map(|_| [meta(), Entry::System(child.agent.system())]);
                head.chain([Entry::Message { message: Arc::clone(message) }]).collect()
            }
            Event::Edited(entry) => vec![entry.clone()],
            Event::Ended { .. } => vec![meta()],
            _ => return None,
        };
        Some(Cmd::Agents(Job::Journal {
            session: self.record.meta.id.clone(),
            transcript: child.charter.transcript.clone(),
            entries,
            closes: matches!(event, Event::Ended { .. }),
        }))
    }
}
