//! The permission modes, under Claude Code's names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    #[default]
    Default,
    AcceptEdits,
    Plan,
    BypassPermissions,
}

impl Mode {
    pub const ALL: [Self; 4] =
        [Self::Default, Self::AcceptEdits, Self::Plan, Self::BypassPermissions];

    /// The mode after Shift+Tab. A stray key must never switch the prompts off.
    #[must_use]
    pub fn next(self) -> Self {
        match self {
            Self::Default => Self::AcceptEdits,
            Self::AcceptEdits => Self::Plan,
            Self::Plan | Self::BypassPermissions => Self::Default,
        }
    }

    /// The one of the two that allows less.
    #[must_use]
    pub fn at_most(self, other: Self) -> Self {
        let narrowest_first = [Self::Plan, Self::Default, Self::AcceptEdits];
        narrowest_first.into_iter().find(|mode| [self, other].contains(mode)).unwrap_or(self)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Plan => "plan",
            Self::BypassPermissions => "bypassPermissions",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = |mode: &Self| mode.name().eq_ignore_ascii_case(&text.replace(['-', '_'], ""));
        Self::ALL.into_iter().find(known).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("unknown permission mode `{text}`; the modes are {names}")
        })
    }
}
