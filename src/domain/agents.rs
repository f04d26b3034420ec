//! Subagents: their names, and what the outside world does for them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::amounts::{dollars, short};
use super::{Entry, SessionId};

/// A subagent's number within a run, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChildId(pub u32);

impl fmt::Display for ChildId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Adds to a subagent's transcript, which is kept with `session`, before the next command
    /// starts. The entries are its last if `closes`.
    Journal { session: SessionId, transcript: SessionId, entries: Vec<Entry>, closes: bool },
}

/// What a subagent's work came to, with that of its own subagents. Stored in session files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub transcript: SessionId,
    pub calls: u32,
    pub tokens: u64,
    pub cost_usd: f64,
    pub seconds: u64,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { calls, tokens, cost_usd, seconds, .. } = *self;
        let plural = if calls == 1 { "" } else { "s" };
        write!(f, "{calls} call{plural} · {} tokens", short(tokens))?;
        if cost_usd > 0.0 {
            write!(f, " · {}", dollars(cost_usd))?;
        }
        write!(f, " · {seconds}s")
    }
}
