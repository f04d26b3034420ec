//! The programs that can borrow the terminal.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Guest {
    /// Answers with the text as it was saved.
    Editor(Editable),
    /// The user's own command, which may ask them things. Answers with how it ended.
    Command(String),
}

/// What the user's own editor can be opened on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Editable {
    /// Edited in a private, temporary Markdown file.
    Text(String),
    /// Edited in place. Its folder is made if need be.
    File(PathBuf),
}
