//! A program that wych itself talks to: a hook, a server, `git`, `ssh`.

use std::io;
use std::process::ExitStatus;
use std::sync::Arc;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::job::{self, Job, Watchdog};
use super::programs;

/// Dropping it while it runs kills it, with all that it started. What it leaves behind by itself
/// runs until wych ends.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    process: tokio::process::Child,
    job: Option<Job>,
    watchdog: Arc<Watchdog>,
}

impl Child {
    pub(in super::super) fn start(
        command: &mut Command,
        watchdog: &Arc<Watchdog>,
    ) -> io::Result<Self> {
        // A shell that still goes by its bare name was not found.
        if programs::is_shell(command.as_std().get_program()) {
            programs::shell("bash")?;
        }
        let (mut process, job) = job::spawn(command)?;
        let (stdin, stdout) = (process.stdin.take(), process.stdout.take());
        let stderr = process.stderr.take();
        Ok(Self { stdin, stdout, stderr, process, job: Some(job), watchdog: Arc::clone(watchdog) })
    }

    /// Cancel-safe.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }

    /// Ends it and all that it started. Windows has no way to ask first.
    pub async fn stop(mut self) {
        self.job = None;
        _ = self.wait().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(Some(_))) {
            self.watchdog.keep(self.job.take());
        }
    }
}
