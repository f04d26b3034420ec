//! The permission modes, under Claude Code's names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    #[default]
    #[serde(alias = "manual")]
    Default,
    AcceptEdits,
    Plan,
    BypassPermissions,
    /// Claude Code's `auto` is also for working unasked within limits.
    #[serde(alias = "auto")]
    Sandboxed,
    /// As `Default`, but what would be asked is refused.
    DontAsk,
}

impl Mode {
    pub const ALL: [Self; 6] = [
        Self::Default,
        Self::AcceptEdits,
        Self::Plan,
        Self::BypassPermissions,
        Self::Sandboxed,
        Self::DontAsk,
    ];

    /// The mode after Shift+Tab. A stray key must never switch the prompts off.
    #[must_use]
    pub fn next(self) -> Self {
        match self {
            Self::Default => Self::AcceptEdits,
            Self::AcceptEdits => Self::Plan,
            _ => Self::Default,
        }
    }

    /// The one of the two that allows less.
    #[must_use]
    pub fn at_most(self, other: Self) -> Self {
        let narrowest_first =
            [Self::Plan, Self::DontAsk, Self::Default, Self::AcceptEdits, Self::Sandboxed];
        narrowest_first.into_iter().find(|mode| [self, other].contains(mode)).unwrap_or(self)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Plan => "plan",
            Self::BypassPermissions => "bypassPermissions",
            Self::Sandboxed => "sandboxed",
            Self::DontAsk => "dontAsk",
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
        let aliases = [("manual", Self::Default), ("auto", Self::Sandboxed)];
        let mut names = Self::ALL.map(|mode| (mode.name(), mode)).into_iter().chain(aliases);
        let known =
            names.find(|(name, _)| name.eq_ignore_ascii_case(&text.replace(['-', '_'], "")));
        known.map(|(_, mode)| mode).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("unknown permission mode `{text}`; the modes are {names}")
        })
    }
}
