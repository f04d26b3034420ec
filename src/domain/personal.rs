//! The files that make the screen the user's own: key bindings, themes and the companion.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const COMPANION_FILE: &str = "companion.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Reads from wych's home, which is here.
    Load(PathBuf),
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
    /// Reads JSON, which may have comments and trailing commas. An error names the file.
    pub fn parse<T, E: ToString>(
        &self,
        read: impl FnOnce(Value) -> Result<T, E>,
    ) -> Result<T, String> {
        let (text, options) = (self.text.as_ref()?, Default::default());
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options);
        let root = parsed.map_err(|error| self.fault(&error.to_string()))?.value;
        read(root.map_or_else(|| json!({}), Value::from)).map_err(|it| self.fault(&it.to_string()))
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
