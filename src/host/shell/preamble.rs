//! The shell code that `SessionStart` hooks leave, to be run before each command.

use std::collections::BTreeMap;
use std::ffi::OsString;

use parking_lot::Mutex;

use crate::domain::OpId;

/// Each hook's name and code, in the order that the hooks were started in.
#[derive(Debug, Default)]
pub struct Preamble(Mutex<BTreeMap<OpId, (String, String)>>);

impl Preamble {
    /// In place of what the same hook left earlier.
    pub fn set(&self, op: OpId, hook: String, script: String) {
        let mut scripts = self.0.lock();
        if !script.trim().is_empty() {
            scripts.retain(|_, (earlier, _)| *earlier != hook);
            scripts.insert(op, (hook, script));
        }
    }

    /// The code goes in variables, where other users cannot see it as they can an argument.
    pub(super) fn variables(&self) -> Vec<(OsString, OsString)> {
        let scripts = self.0.lock();
        let scripts = scripts.values().map(|(_, script)| script.replace('\0', "").into());
        (0..).map(|index| name(index).into()).zip(scripts).collect()
    }

    /// Has `command` run those first, on the same line, so that it keeps its line numbers.
    pub(super) fn before(&self, command: &str) -> String {
        let run = |name| format!("export -n {name}; eval \"${{{name}-}}\"; unset {name}; ");
        (0..self.0.lock().len()).map(name).map(run).collect::<String>() + command
    }
}

fn name(index: usize) -> String {
    format!("__WYCH_{index}")
}
