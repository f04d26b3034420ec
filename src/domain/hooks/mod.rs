//! Hooks: the user's own programs, run at set points of an agent's work. See `docs/hooks.md`.

mod action;
mod formatter;
mod matcher;
mod read;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use action::{Action, Inquiry, Post, fill_input};
pub use formatter::Formatter;
pub use matcher::Matcher;
pub use read::{Fault, faults, read};

use super::{OpId, Outcome};

/// The key of the settings, and of `hooks.json`.
pub const KEY: &str = "hooks";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    Notification,
    PostToolUse,
    PostToolUseFailure,
    PostEdit,
    SubagentStart,
    SubagentStop,
    PreCompact,
    PostCompact,
    Stop,
    SessionEnd,
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub moment: Moment,
    pub matcher: Matcher,
    /// A permission rule that the call has to match too.
    pub condition: Option<String>,
    pub action: Action,
    pub dialect: Dialect,
    pub timeout: Duration,
    /// Nothing waits for it, and what it says is not heard.
    pub is_detached: bool,
    pub blocks_on_failure: bool,
    /// Whether its model's objection ends the turn, rather than going back to the agent.
    pub halts_on_block: bool,
    /// The file that it is from, if any.
    pub source: Option<PathBuf>,
}

/// Which payload a hook expects, and how it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Claude,
    /// That of the list in `hooks.json`.
    Flat,
    /// Only its exit code counts.
    Formatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Answered with a [`Ran`]. The reducer keeps the time, and cancels a hook that is late.
    Run { op: OpId, action: Action, payload: Value, dir: PathBuf, project: PathBuf },
    /// Answered with `outcome`, brought up to date with the files that it says were written.
    Recheck { op: OpId, outcome: Outcome },
}

/// How a hook ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    /// `None` if it never came to exit, and `stderr` says why.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Moment {
    pub const ALL: [Self; 14] = [
        Self::SessionStart,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PermissionRequest,
        Self::Notification,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::PostEdit,
        Self::SubagentStart,
        Self::SubagentStop,
        Self::PreCompact,
        Self::PostCompact,
        Self::Stop,
        Self::SessionEnd,
    ];

    /// Whether an objection changes anything, so that a model is worth asking.
    pub fn takes_opinions(self) -> bool {
        use Moment::*;
        matches!(
            self,
            UserPromptSubmit
                | PreToolUse
                | PostToolUse
                | PostToolUseFailure
                | PostEdit
                | Stop
                | SubagentStop
        )
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(name.trim()))
    }
}

impl Hook {
    /// With the defaults of its dialect.
    pub fn new(moment: Moment, matcher: &str, action: Action, dialect: Dialect) -> Self {
        let millis = match (dialect, moment) {
            _ if let Action::Ask(it) = &action => {
                if it.has_tools {
                    60_000
                } else {
                    30_000
                }
            }
            (Dialect::Claude, Moment::SessionEnd) => 1500,
            (Dialect::Flat | Dialect::Formatter, _) | (_, Moment::UserPromptSubmit) => 30_000,
            (Dialect::Claude, _) => 600_000,
        };
        Self {
            moment,
            matcher: Matcher::new(matcher, dialect),
            condition: None,
            action,
            dialect,
            timeout: Duration::from_millis(millis),
            is_detached: false,
            blocks_on_failure: false,
            halts_on_block: false,
            source: None,
        }
    }

    /// `The Stop hook `make test``, to start a sentence.
    pub fn title(&self) -> String {
        const MAX_CHARS: usize = 60;
        let action = self.action.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut chars = action.chars();
        let start: String = chars.by_ref().take(MAX_CHARS).collect();
        let more = if chars.next().is_some() { "…" } else { "" };
        match self.dialect {
            Dialect::Formatter => format!("The formatter `{start}{more}`"),
            _ => format!("The {} hook `{start}{more}`", self.moment),
        }
    }
}

impl Ran {
    pub fn said(stdout: String) -> Self {
        Self { code: Some(0), stdout, ..Self::default() }
    }

    pub fn failed(why: impl Into<String>) -> Self {
        Self { stderr: why.into(), ..Self::default() }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
