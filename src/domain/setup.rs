//! The user's own set-up: what was found on the machine, and the work that changes it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::{Change, Grant, Layer};
use super::{Endpoint, Model};

/// What the environment and the files say, apart from the settings. It holds no key's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The addresses of providers and search services, by variable.
    pub addresses: BTreeMap<String, String>,
    /// The keys that there are, by variable.
    pub keys: BTreeMap<String, KeySource>,
    /// Where each added folder, as the settings write it, really is.
    pub folders: BTreeMap<String, PathBuf>,
    /// Those of the project's key bindings and themes that are trusted.
    pub personal: super::personal::Files,
    /// The MCP servers that are the user's own, or trusted.
    pub servers: Vec<super::mcp::Entry>,
    /// The user's SSH hosts, and those of the project that are trusted.
    pub hosts: Vec<super::ssh::SshHost>,
    /// Whether the user trusts the folder itself, by an answer or with `--trust`.
    pub is_trusted: bool,
    /// What the project's files ask for, and do not get without the user's trust.
    pub withheld: Vec<Grant>,
    /// Whether any of that is new since the user was last asked.
    pub is_trust_due: bool,
    /// Whether `pwsh` is on the `PATH`.
    pub has_powershell: bool,
}

impl Found {
    /// A variable as choosing a model needs it: of a key, only that there is one.
    pub fn var(&self, name: &str) -> Option<String> {
        let key = || self.keys.contains_key(name).then(|| "set".into());
        self.addresses.get(name).cloned().or_else(key)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum KeySource {
    Environment,
    File(PathBuf),
}

impl fmt::Display for KeySource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Environment => f.write_str("the environment"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub files: Vec<Layer>,
    pub found: Found,
    pub warnings: Vec<String>,
}

/// Jobs on files run one at a time, in order, and finish before the program ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Save {
        path: PathBuf,
        change: Change,
    },
    /// Reads all the files again.
    Load,
    /// Remembers the user's answer for these grants.
    Trust {
        digests: Vec<String>,
        is_trusted: bool,
    },
    FindFolder(String),
    /// Asks each server which models it has.
    ListModels(Vec<Endpoint>),
    /// From now on, what the user types is kept from the reducer, which hears only how much it is.
    ReadKey,
    /// Ends [`Job::ReadKey`], and stores what was typed as the key of this name.
    StoreKey(String),
    /// Gets a key from OpenRouter, whose API is at this address, through the user's browser.
    SignIn(String),
    /// Ends [`Job::ReadKey`] or [`Job::SignIn`], and keeps nothing.
    Abandon,
    Examine {
        model: Arc<Model>,
        is_live: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    /// Says what could not be done, and why.
    Failed(String),
    Loaded(Box<Loaded>),
    Folder(PathBuf),
    /// Of the servers that answered.
    Listed(Vec<(Endpoint, Vec<String>)>),
    /// The length of the key so far.
    Typed(usize),
    /// The page at which the user signs in.
    Visit(String),
    /// The key's name, and the files as they now are.
    KeyStored(String, Result<Box<Loaded>, String>),
    Examined(Vec<Check>),
}

/// One line of the doctor's report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub health: Health,
    pub subject: String,
    /// What was found and, unless all is well, what to do.
    pub finding: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Health {
    Good,
    /// Nothing to do today.
    Note,
    Warning,
    Fault,
}

impl Health {
    pub fn of(self, subject: &str, finding: impl Into<String>) -> Check {
        Check { health: self, subject: subject.into(), finding: finding.into() }
    }
}

impl Check {
    /// The mark and the subject, padded so that findings line up.
    pub fn label(&self) -> String {
        let mark = match self.health {
            Health::Good => '✓',
            Health::Note => '·',
            Health::Warning => '!',
            Health::Fault => '✗',
        };
        format!("{mark} {:<11}", self.subject)
    }
}
