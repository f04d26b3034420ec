//! The files that make the screen the user's own: key bindings, themes and the companion.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub const COMPANION_FILE: &str = "companion.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Reads from wych's home, and then from a trusted project's `.wych`.
    Load { home: PathBuf, project: Option<PathBuf> },
    /// Never replaces a file.
    Create { path: PathBuf, text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Loaded(Files),
    Created,
    Failed(String),
}

/// In each list a later file wins. Those that are missing or blank are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files {
    pub keybindings: Vec<File>,
    pub themes: Vec<File>,
    pub companion: Option<File>,
    /// The login name.
    pub user: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub path: PathBuf,
    /// Or why it cannot be read, which names the file.
    pub text: Result<String, String>,
}

impl File {
    /// Fails with a message that names the file.
    pub fn parse<T, E: ToString>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, String> {
        parse(self.text.as_ref()?).map_err(|cause| self.fault(&cause.to_string()))
    }

    pub fn fault(&self, cause: &str) -> String {
        format!("{}: {cause}", self.path.display())
    }
}

/// What the terminal's window is asked to do, apart from showing cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Window {
    Title(String),
    Bell,
    /// A desktop notification.
    Notify(String),
    /// Whether the terminal shows what is typed, in plain mode.
    Echo(bool),
}
