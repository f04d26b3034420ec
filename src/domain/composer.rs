//! What the input box asks of the outside world, and what comes back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{OpId, Outcome};

/// Text as it stands in the input box. Stored in the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The folded pastes, by the token that stands for each in `text`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pastes: BTreeMap<String, Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// With the project's folder of prompts. These run in order, and before wych exits.
    Keep(PathBuf, Keep),
    /// Lists the project's files for `Find`.
    Index {
        root: PathBuf,
        hidden: Vec<String>,
    },
    /// Matches a query against the names in a folder, or with none against the index.
    Find {
        folder: Option<PathBuf>,
        query: String,
    },
    Attach {
        op: OpId,
        mentions: Vec<Mention>,
        dir: PathBuf,
        hidden: Vec<String>,
    },
    /// Saves the clipboard's image in this folder.
    PasteImage(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Keep {
    /// Moves the drafts that earlier runs left unsent into the history.
    Recover,
    ReadHistory,
    Remember(Draft),
    /// Replaces this run's unsent draft.
    Save(Draft),
}

/// Something in a prompt that may name a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// What it could mean. The first that exists is attached.
    pub paths: Vec<PathBuf>,
    /// If not, it is taken for a word such as `@override` when no path exists.
    pub must_exist: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    /// There was at least one draft to recover.
    Recovered,
    /// Newest first, and each text once.
    History(Vec<Draft>),
    NotKept(String),
    Indexed,
    /// Best first. A folder ends in a slash.
    Found(Vec<String>),
    /// Each file as `Read` gives it.
    Attached(OpId, Result<Vec<(PathBuf, Outcome)>, String>),
    /// The name of the saved file, or `None` if the clipboard holds no image.
    PastedImage(Result<Option<String>, String>),
}
