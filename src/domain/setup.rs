//! Work on the user's own set-up, as the reducer asks for it and hears of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::settings::Change;

/// Jobs run one at a time, in order, and those that write finish before the program ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Save { path: PathBuf, change: Change },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    /// Says what could not be done, and why.
    Failed(String),
}
