//! Takes a shell command apart into all that it would run and touch.

use std::path::Path;

pub use super::claim::{Access, Use};

/// All that a call would run and touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub commands: Vec<Command>,
    pub files: Vec<Access>,
    pub doubts: Vec<Doubt>,
}

/// One program or builtin that may run.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Its words without their quotes, joined by spaces.
    pub text: String,
    /// Other spellings that deny and ask rules must catch, such as `rm x` for `/bin/rm x`.
    pub aliases: Vec<String>,
    /// `NAME=value` for each variable that may change what it does.
    pub env: Vec<String>,
    pub risk: Risk,
    /// The pattern of a `Bash` rule that is fit to offer for it.
    pub proposal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// Provably read-only, or a wrapper whose inner command is judged in its place.
    Safe,
    /// Normally only reads, but what it reads cannot be told.
    Low,
    /// Any other program.
    Medium,
    /// Can destroy work, or gains privileges.
    High,
    /// Never runs. Holds the harm that it would do.
    Critical(&'static str),
}

impl Risk {
    /// Completes a sentence that starts with the command.
    pub(super) fn note(self) -> &'static str {
        match self {
            Self::Safe => "only reads",
            Self::Low => "may read more than the files it names",
            Self::Medium => "is not known to be read-only, and no rule allows it",
            Self::High => "is high-risk, and no rule allows it",
            Self::Critical(harm) => harm,
        }
    }
}

/// Something that cannot be told without running the command.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub unknown: Unknown,
    /// Completes a sentence that starts with "The command".
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// The text was not understood, so it may hold anything.
    Syntax,
    /// Which program runs.
    Command,
    /// Which file is used.
    Path,
    /// What a construct does to the commands around it.
    Effect,
}

/// Whether this can name a shell variable.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Adds to `script` all that `text` would run and touch, if bash ran it in `dir`.
pub(super) fn analyse(_text: &str, _dir: &Path, _home: &Path, script: &mut Script) {
    script.doubts.push(Doubt { unknown: Unknown::Command, what: "was not analysed".into() });
}
