//! Subagents: their names, and what the outside world does for them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::amounts::{counted, dollars, short};
use super::{Entry, OpId, SessionId};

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
    Journal {
        session: SessionId,
        transcript: SessionId,
        entries: Vec<Entry>,
        closes: bool,
    },
    /// Loads such a transcript.
    Read {
        session: SessionId,
        transcript: SessionId,
    },
    Git {
        op: OpId,
        job: super::worktree::Job,
    },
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

impl Tally {
    /// The cost, or the tokens of a model that has none, and the time.
    pub fn brief(&self) -> String {
        match self.cost_usd > 0.0 {
            true => format!("{} · {}s", dollars(self.cost_usd), self.seconds),
            false => format!("{} tokens · {}s", short(self.tokens), self.seconds),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} · ", counted(self.calls as usize, "call"))?;
        if self.cost_usd > 0.0 {
            write!(f, "{} tokens · ", short(self.tokens))?;
        }
        f.write_str(&self.brief())
    }
}
