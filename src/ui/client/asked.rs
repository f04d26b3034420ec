//! The approvals and questions that have been put to a client, and wait for its answer.

use serde_json::json;

use crate::agent::{Core, Pending};
use crate::domain::OpId;

#[derive(Debug, Default)]
pub struct Asked(Vec<(OpId, String)>);

impl Asked {
    /// The ids of the requests that need no answer any more, each once.
    pub fn withdrawn(&mut self, core: &Core) -> Vec<String> {
        let closed = self.0.extract_if(.., |(id, _)| core.pending().all(|it| it.id != *id));
        closed.map(|(_, name)| name).collect()
    }

    /// What has not been put yet, each with an id for its request that starts with the session's.
    pub fn fresh<'a>(&mut self, core: &'a Core) -> Vec<(String, Pending<'a>)> {
        let fresh = core.pending().filter(|it| self.0.iter().all(|(id, _)| *id != it.id));
        let name = |id| format!("{}/{}", core.record.meta.id, json!(id));
        let fresh: Vec<_> = fresh.map(|it| (name(it.id), it)).collect();
        self.0.extend(fresh.iter().map(|(name, it)| (it.id, name.clone())));
        fresh
    }

    /// What the answer to this request is for, unless it comes too late.
    pub fn take<'a>(&mut self, request: &str, core: &'a Core) -> Option<Pending<'a>> {
        let (id, _) = self.0.extract_if(.., |(_, name)| name == request).next()?;
        core.pending().find(|it| it.id == id)
    }
}
