//! What a tool is offered as, what a call would do, and what came of it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sandbox::{Confinement, Grant};
use super::{Equipment, Image, Reach, ToolCall};

/// A tool as a model sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// Something a call would do. Permissions are decided from these, not from the tool's name.
/// Paths are absolute but may still hold `..` and symlinks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    /// Reads a file, or anything under a folder.
    Read(PathBuf),
    Write(PathBuf),
    /// Runs a shell command.
    Run(String),
    Reach(Reach),
    /// Has the sandbox, if there is one, give the call's commands more.
    Grant(Grant),
}

impl Effect {
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Read(path) | Self::Write(path) => Some(path),
            _ => None,
        }
    }

    pub fn only_reads(&self) -> bool {
        match self {
            Self::Reach(reach) => reach.only_reads(),
            _ => matches!(self, Self::Read(_)),
        }
    }
}

/// A call that has passed the policy, with everything that its runner needs to know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolJob {
    pub call: ToolCall,
    /// The agent's working directory.
    pub dir: PathBuf,
    /// The paths of the call's effects, in order. Runners use these and never the arguments, so
    /// the file that was judged is the file that is touched.
    pub targets: Vec<Target>,
    /// Glob patterns over absolute paths that a search or a listing must leave out.
    pub hidden: Vec<String>,
    /// As it was when the call was judged.
    pub equipment: Arc<Equipment>,
    /// Work out the change and report it, but write nothing.
    pub dry_run: bool,
    pub terms: Terms,
}

/// What the policy holds a job to while it runs. The default is for the user's own commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// If set, the job's commands run confined or not at all.
    pub sandbox: Option<Arc<Confinement>>,
    pub may_write_unread: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// With symlinks resolved.
    pub path: PathBuf,
    /// The content that the model last read or wrote there.
    pub seen: Option<Fingerprint>,
}

/// A hash of a file's whole content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(pub String);

/// How a call ended. Stored in session files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// With the images, all that the model is told.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
}

impl Outcome {
    pub fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new(), is_error: false, facts: Vec::new() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::ok(text) }
    }

    #[must_use]
    pub fn with(mut self, fact: Fact) -> Self {
        self.facts.push(fact);
        self
    }
}

/// What wych itself learns from a call. An agent's working memory is a fold over these, so a
/// resumed conversation knows all that it knew before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// The model now knows this content of the file.
    Saw {
        path: PathBuf,
        fingerprint: Fingerprint,
    },
    Changed(FileChange),
    /// The shell ended in another directory.
    Moved(PathBuf),
    Todos(Vec<Todo>),
    Delegated(super::agents::Tally),
    /// The main agent moved into this worktree.
    Entered(super::worktree::Worktree),
    /// The value that `--json-schema` asked for.
    Output(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub created: bool,
    pub added: usize,
    pub removed: usize,
    /// Unified-diff hunks, without file headers.
    pub diff: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Todo {
    pub content: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    Pending,
    InProgress,
    Completed,
}
