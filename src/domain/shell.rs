//! What the reducer tells the part of wych that starts programs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Settings;
use super::tasks::{self, TaskId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Applies to programs that start from now on.
    SetEnvironment(Environment),
    /// Tries the sandbox. The answer comes before any later command's.
    Probe,
    StopTask(TaskId),
    /// Asks for the end of each task's output.
    PeekTasks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// What enforces the sandbox, or why nothing can.
    Probed(Result<String, String>),
    Tasks(tasks::News),
}

/// How the environment of a program differs from wych's own, apart from the keys that it lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    /// The keys that it gets after all, by variable.
    pub passed_keys: Vec<String>,
}

impl From<&Settings> for Environment {
    fn from(settings: &Settings) -> Self {
        Self { variables: settings.env.clone(), passed_keys: settings.pass_keys.clone() }
    }
}
