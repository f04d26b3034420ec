//! What the user's own editor can be opened on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Editable {
    /// Edited in a private, temporary Markdown file.
    Text(String),
    /// Edited in place. Its folder is made if need be.
    File(PathBuf),
}
