//! Takes a shell command apart into all that it would run and touch.
//!
//! Every branch counts as taken, and whatever cannot be told from the text becomes a [`Doubt`].

mod danger;
mod dirs;
mod git;
mod invoke;
mod options;
mod parse;
pub mod powershell;
mod propose;
mod readers;
mod simple;
mod variables;
mod walk;
mod word;
mod wrappers;

pub use variables::is_name;
pub use walk::analyse;

use super::claim::Access;

/// The most variables that a reason names.
const MAX_NAMED: usize = 3;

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
    /// The tool whose allow rules cover it.
    pub shell: &'static str,
    /// Its words without their quotes, joined by spaces.
    pub text: String,
    /// Other spellings that deny and ask rules must catch, such as `rm x` for `/bin/rm x`.
    pub aliases: Vec<String>,
    /// The text with `*` for each word that is only known when it runs, if it has any.
    pub outline: Option<String>,
    /// `NAME=value` for each variable that may change what it does.
    pub env: Vec<String>,
    pub risk: Risk,
    /// It does nothing but run another command, or steer the shell.
    pub is_wrapper: bool,
    /// The pattern of a `Bash` rule that is fit to offer for it.
    pub proposal: Option<String>,
}

impl Command {
    /// Why it needs a rule, to complete a sentence that starts with the command.
    pub fn note(&self) -> String {
        let names: Vec<_> = self.env.iter().filter_map(|it| it.split('=').next()).collect();
        match self.risk {
            Risk::Medium if !names.is_empty() => format!(
                "runs with {} set, which may change what it does, and no rule allows that",
                names[..names.len().min(MAX_NAMED)].join(", ")
            ),
            risk => risk.note().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// Provably read-only.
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
    fn note(self) -> &'static str {
        match self {
            Self::Safe => "only reads",
            Self::Low => "may reach more than the files it names",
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
    /// Which file a redirection or `cd` uses.
    Path,
    /// Which file a command uses. That command needs a rule anyway.
    Operand,
    /// What a construct does to the commands around it.
    Effect,
}
