//! Commands that run in the background, and the monitors that watch their output.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::ToolCall;

macro_rules! id {
    ($name:ident, $prefix:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let number = text.trim().to_ascii_lowercase().trim_start_matches($prefix).parse();
                number.map(Self).map_err(|_| format!("`{text}` is no id such as {}1.", $prefix))
            }
        }
    };
}

id!(TaskId, "bg-");
id!(MonitorId, "mon-");

/// A task's news comes in order, and its start before the result of the call that started it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    Started {
        task: TaskId,
        call: ToolCall,
    },
    Watching {
        task: TaskId,
        monitor: MonitorId,
        call: ToolCall,
    },
    Matched {
        monitor: MonitorId,
        lines: Vec<String>,
        /// How many more matched.
        left_out: usize,
        /// The monitor has reached a limit and is gone.
        is_last: bool,
    },
    Unwatched(MonitorId),
    /// Its monitors have gone with it.
    Ended {
        task: TaskId,
        /// Such as "exited with code 1".
        how: String,
        /// The end of the output that no call has returned.
        unread: String,
        cause: Cause,
    },
    /// The end of each task's output, for the user.
    Outputs(Vec<(TaskId, String)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    Itself,
    /// A call stopped it or was waiting for it, so that call's result tells of it.
    Awaited,
    User,
}
