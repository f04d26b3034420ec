//! Checkpoints of the user's files, as the reducer asks for work on them and hears of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Entry, OpId, Session, SessionId, Stamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Makes a checkpoint of what the operation `op`, which starts next, does to files.
    Watch {
        op: OpId,
        watch: Watch,
    },
    /// Starts on the first checkpoint of a folder, if that would take long. It has no answer.
    Prepare {
        folder: PathBuf,
        max_bytes: u64,
    },
    /// Reads a whole session from its files.
    Load(SessionId),
    Work {
        session: SessionId,
        project: PathBuf,
        work: Work,
    },
    /// Gives a fork the checkpoints from before `until`. It has no answer.
    Share {
        from: SessionId,
        to: SessionId,
        until: Option<Stamp>,
    },
}

/// What an operation may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// One line for the list of checkpoints.
    pub label: String,
    /// Anything below these may change.
    pub folders: Vec<PathBuf>,
    /// Paths that it names, wherever they are, with symlinks resolved.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub session: SessionId,
    /// When the prompt that it answers was sent.
    pub prompt: Stamp,
    /// For the checkpoints of all sessions together.
    pub max_bytes: u64,
    pub scope: Scope,
    /// It works outside these folders, so what changes in them may as well be the user's doing.
    pub is_apart: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    List,
    /// Says what a restore would do.
    Preview(Span),
    Restore {
        span: Span,
        on_conflict: OnConflict,
        /// Kept for a redo.
        talk: Option<Talk>,
    },
    /// The content of a file that matches `hidden` is not shown.
    Review {
        since: Stamp,
        hidden: Vec<String>,
    },
    /// Takes back the hunks with these ids.
    Revert {
        since: Stamp,
        hunks: Vec<u64>,
    },
}

/// Which changes to take back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    Nothing,
    /// Those for the prompt sent then, and for all later ones.
    Since(Stamp),
    /// The checkpoint with this number in the list, and all later ones.
    From(usize),
    /// The latest restore that has not been taken back.
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnConflict {
    /// Change nothing at all.
    Stop,
    /// Leave those files, and restore the others.
    Skip,
    /// Restore those too. A redo brings back what they held.
    Force,
}

/// The part of a conversation that a rewind removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Talk {
    /// What was left: the number of messages, and when the last prompt was sent.
    pub left: (usize, Option<Stamp>),
    /// They put it back.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Loaded(Box<Session>),
    Listed(Vec<Checkpoint>),
    Previewed(Restoration),
    /// A conflict stopped it before any file was changed.
    Stopped(Restoration),
    /// After a redo, with the conversation that goes with it.
    Restored(Restoration, Option<Talk>),
    Reviewed(Vec<Hunk>),
    Reverted(Restoration),
    Failed(String),
    /// About a watched operation, so at any time.
    Warning(String),
}

/// One operation that changed files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub prompt: Stamp,
    pub label: String,
    /// The first few.
    pub names: Vec<String>,
    pub files: usize,
}

/// What becomes of each file, under its name from the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Restoration(pub Vec<(String, Fate)>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fate {
    /// Each text here completes "name: ".
    Conflict(String),
    Failed(String),
    Uncovered(String),
    /// In spite of a conflict.
    Overwritten,
    Deleted,
    Recreated,
    /// With the user's later edits kept.
    Merged,
    Restored,
}

impl Fate {
    pub fn is_change(&self) -> bool {
        !matches!(self, Self::Conflict(_) | Self::Failed(_) | Self::Uncovered(_))
    }
}

impl Restoration {
    pub fn has(&self, is_such: impl Fn(&Fate) -> bool) -> bool {
        self.0.iter().any(|(_, fate)| is_such(fate))
    }

    pub fn has_conflicts(&self) -> bool {
        self.has(|fate| matches!(fate, Fate::Conflict(_)))
    }

    pub fn has_failures(&self) -> bool {
        self.has(|fate| matches!(fate, Fate::Failed(_)))
    }

    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, fate)| fate.is_change()).map(|(name, _)| name.as_str())
    }
}

/// One stretch of the agent's changes to a file, or a change that has no lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// The same for as long as the hunk is. `None` if it cannot be reverted.
    pub id: Option<u64>,
    pub name: String,
    /// The first line's number, before and after.
    pub start: (usize, usize),
    /// Each starts with a space, `-` or `+`, or with `\` for a remark.
    pub lines: Vec<String>,
}

impl Hunk {
    /// The numbers, before and after, that the line at `index` has or would have.
    pub fn numbers(&self, index: usize) -> (usize, usize) {
        let count =
            |sign| self.lines[..index].iter().filter(|it| it.starts_with([' ', sign])).count();
        (self.start.0 + count('-'), self.start.1 + count('+'))
    }

    /// Some of its lines in unified form, with a header.
    pub fn unified(&self, lines: std::ops::Range<usize>) -> String {
        let (from, to) = (self.numbers(lines.start), self.numbers(lines.end));
        let range =
            |from: usize, to: usize| format!("{},{}", from - usize::from(from == to), to - from);
        let header = format!("@@ -{} +{} @@\n", range(from.0, to.0), range(from.1, to.1));
        self.lines[lines].iter().fold(header, |text, line| text + line + "\n")
    }
}
