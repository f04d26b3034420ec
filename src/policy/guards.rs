//! The three guards that hold unless the user lifts them for a run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Guard {
    ProjectRoot,
    Validator,
    ReadBeforeWrite,
}

impl Guard {
    pub const ALL: [Self; 3] = [Self::ProjectRoot, Self::Validator, Self::ReadBeforeWrite];

    /// The variable that lifts it.
    pub fn variable(self) -> &'static str {
        match self {
            Self::ProjectRoot => "WYCH_NO_PROJECT_ROOT",
            Self::Validator => "WYCH_NO_VALIDATOR",
            Self::ReadBeforeWrite => "WYCH_NO_READ_BEFORE_WRITE",
        }
    }

    fn without_it(self) -> &'static str {
        match self {
            Self::ProjectRoot => "Every folder counts as the workspace",
            Self::Validator => "Critical commands, such as wiping a disk, are not refused",
            Self::ReadBeforeWrite => "Files can be overwritten without being read",
        }
    }

    /// What the user is shown at the start, if any are lifted.
    pub fn banner(lifted: &[Self]) -> Option<String> {
        let line = |guard: &Self| format!("\n- {} ({})", guard.without_it(), guard.variable());
        let lines: String = lifted.iter().map(line).collect();
        (!lines.is_empty()).then(|| format!("Unrestricted: wych runs with guards off.{lines}"))
    }
}
