//! Runs shell commands: each in a session of its own, with no terminal and no input.
//!
//! Nothing that a command starts outlives wych, unless it leaves the session as a daemon does.

mod spill;
mod unix;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;

pub use self::spill::Spill;
use self::unix::Watchdog;
pub use self::unix::{Exit, Process, Whereabouts};
use super::credentials::Credentials;

/// Keeps programs from waiting for a person who is not there.
const UNATTENDED: &[(&str, &str)] = &[
    ("TERM", "dumb"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    // Git rejects an empty message by itself, and `rebase --continue` needs an editor to succeed.
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

/// Names of the user's terminal, through which a program could prompt on it.
const TERMINAL_VARS: &[&str] = &["GPG_TTY", "SSH_TTY", "TTY"];

#[derive(Debug)]
pub struct Shell {
    spill_dir: PathBuf,
    credentials: Credentials,
    watchdog: Arc<Watchdog>,
}

impl Shell {
    /// Long output is saved under `spill_dir`. Commands get no variable that holds a key.
    pub fn new(spill_dir: PathBuf, credentials: Credentials) -> Self {
        Self { spill_dir, credentials, watchdog: Arc::default() }
    }

    pub fn start(&self, command: &str, dir: &Path) -> io::Result<Process> {
        Process::start(command, dir, self.environment(), &self.watchdog)
    }

    /// Runs the user's own command on the terminal, and blocks until they have read its output.
    pub fn run_on_terminal(&self, command: &str) -> io::Result<ExitStatus> {
        const SCRIPT: &str = r#"bash -c "$1"; s=$?; read -rp $'\nEnter returns to wych '; exit $s"#;
        let mut bash = Command::new("bash");
        bash.args(["-c", SCRIPT, "bash", command]).env_clear().envs(self.without_keys()).status()
    }

    /// A place for one command's output. The file is made on the first write.
    pub fn spill(&self) -> Spill {
        Spill::new(&self.spill_dir)
    }

    fn without_keys(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let is_key = |name: &str| self.credentials.is_key_variable(name);
        std::env::vars_os().filter(move |(name, _)| !name.to_str().is_some_and(is_key))
    }

    fn environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let inherited = self.without_keys().filter(|(name, _)| {
            let replaced = UNATTENDED.iter().map(|(name, _)| *name);
            !replaced.chain(TERMINAL_VARS.iter().copied()).any(|other| name == other)
        });
        inherited.chain(UNATTENDED.iter().map(|&(name, value)| (name.into(), value.into())))
    }
}
