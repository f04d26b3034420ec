//! Work on saved sessions, as the reducer asks for it and hears of it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Session, SessionId, Stamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Makes this the session that is journalled. Its answer comes before any other message.
    Resume(SessionId),
    /// Journals this new session from now on, starting with any history that it has.
    Begin(Box<Session>),
    /// Brings one session up to date in the index.
    Index(SessionId),
    IndexAll,
    Search(String),
    Delete(SessionId),
    Export(Export),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Resumed {
        session: Box<Session>,
        warnings: Vec<String>,
    },
    /// There is no such session to resume.
    Missing(SessionId),
    /// The index has caught up with all the files.
    Indexed,
    Found(Found),
    Exported(PathBuf),
    /// Nothing was written, as there is a file of that name.
    InTheWay(Export),
    /// The journal cannot be written, for this reason.
    NotSaving(String),
    /// One more entry was not written, for a reason that the user knows.
    Unsaved,
    /// It can again, and nothing is missing from it.
    Saving,
    /// Says what could not be done, and why.
    Failed(String),
}

impl Done {
    /// What the user is told of a journal that cannot be written.
    pub fn not_saving(cause: &str) -> String {
        format!("This conversation is not being saved: {cause}")
    }
}

/// What a run without a screen waits for, before it can give a command's result.
#[derive(Debug)]
pub enum Errand {
    /// The sessions that match these words.
    List(String),
    Export,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub query: String,
    /// The first of them.
    pub sessions: Vec<Listing>,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub id: SessionId,
    pub title: String,
    pub cwd: PathBuf,
    pub model: String,
    pub updated: Stamp,
    pub prompts: u32,
    /// Excerpts, each of which may be empty.
    pub matched: String,
    pub last_prompt: String,
    pub last_answer: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// As the program has it, which is used if the files are not up to date.
    pub session: Box<Session>,
    pub path: PathBuf,
    pub may_replace: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Markdown,
    Json,
    Html,
}

impl ExportFormat {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    /// By its ending, if that names one.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }
}
