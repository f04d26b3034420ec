//! The `uuid` of each event. A message's is worked out from the message, so that it still names it
//! in a later run of the same session.

use std::sync::Arc;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use crate::agent::Core;
use crate::domain::{Cmd, Message, SessionId};
use crate::ui::headless::json;

/// Counts requests, and the events that are no message.
#[derive(Debug, Default)]
pub(super) struct Ids(u64);

impl Ids {
    pub(super) fn request(&mut self) -> String {
        self.0 += 1;
        format!("request-{}", self.0)
    }

    /// The event as a line, with a `uuid` if it has none.
    pub(super) fn event(&mut self, mut event: Value, core: &Core) -> Cmd {
        if event["uuid"].is_null() {
            self.0 += 1;
            event["uuid"] = uuid(&format!("{} {}", core.shared.seed, self.0)).into();
        }
        json::line(event, core)
    }
}

/// Of a message in the main agent's history.
pub fn of(message: &Arc<Message>, core: &Core) -> Option<String> {
    let index = core.agent.history().iter().rposition(|it| Arc::ptr_eq(it, message))?;
    Some(name(&core.record.meta.id, index, message))
}

/// Where the message is that `uuid` names.
pub fn find(uuid: &str, session: &SessionId, history: &[Arc<Message>]) -> Result<usize, String> {
    let mut names = history.iter().enumerate().map(|(index, it)| name(session, index, it));
    names.position(|name| name.eq_ignore_ascii_case(uuid)).ok_or_else(|| {
        format!("Session {session} has no message {uuid}, or has been compacted since.")
    })
}

/// A compaction moves messages. An earlier name then fits none, and never another one.
fn name(session: &SessionId, index: usize, message: &Message) -> String {
    let reply = message.origin.as_ref().map_or("", |origin| &origin.id);
    let calls: String = message.results().map(|result| result.call_id.as_str()).collect();
    uuid(&format!("{session} {index} {reply} {calls} {}", message.text()))
}

fn uuid(source: &str) -> String {
    let bytes = xxh3_128(source.as_bytes()).to_le_bytes();
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}
