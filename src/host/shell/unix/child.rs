//! A program that wych itself talks to: a hook, a server, `git`, `ssh`.

use std::io;
use std::process::{ExitStatus, Output};
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::Signal;
use nix::unistd::Pid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::{Watchdog, forget_when_empty, session};

/// How long a program has to clean up between being asked to end and being killed.
const STOP_GRACE: Duration = Duration::from_millis(500);
/// How long [`Child::output`] waits for pipes that something left in the background holds open.
const TRAILING_OUTPUT: Duration = Duration::from_millis(50);

/// Dropping it while it runs kills it, with all that it started. What it leaves behind by itself
/// runs until wych ends.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    process: tokio::process::Child,
    session: Pid,
    watchdog: Arc<Watchdog>,
}

impl Child {
    pub(in super::super) fn start(
        command: &mut Command,
        watchdog: &Arc<Watchdog>,
    ) -> io::Result<Self> {
        let (mut process, session) = watchdog.spawn(command)?;
        let (stdin, stdout) = (process.stdin.take(), process.stdout.take());
        let stderr = process.stderr.take();
        Ok(Self { stdin, stdout, stderr, process, session, watchdog: Arc::clone(watchdog) })
    }

    /// Cancel-safe.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }

    /// Gives it `input` and waits for its end. Of each stream, the first `max_bytes` are kept.
    /// To set a time limit or to cancel, drop the future.
    pub async fn output(mut self, input: &[u8], max_bytes: usize) -> io::Result<Output> {
        self.exchange(input, max_bytes).await
    }

    /// As [`output`](Self::output), but dropping the future leaves it to be [stopped](Self::stop).
    pub async fn exchange(&mut self, input: &[u8], max_bytes: usize) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let (feed, out, err) = (self.stdin.take(), self.stdout.take(), self.stderr.take());
        let talk = async {
            // A program need not read its input.
            let write = async { feed?.write_all(input).await.ok() };
            tokio::join!(
                write,
                keep(out, &mut stdout, max_bytes),
                keep(err, &mut stderr, max_bytes)
            )
        };
        let ended = async {
            _ = self.process.wait().await;
            sleep(TRAILING_OUTPUT).await;
        };
        tokio::select! {
            biased;
            _ = talk => {}
            () = ended => {}
        }
        Ok(Output { status: self.wait().await?, stdout, stderr })
    }

    /// Asks it and all that it started to end, and soon makes them.
    pub async fn stop(mut self) {
        session::signal(self.session, Signal::SIGTERM);
        _ = timeout(STOP_GRACE, self.wait()).await;
        session::signal(self.session, Signal::SIGKILL);
        _ = self.wait().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !matches!(self.process.try_wait(), Ok(Some(_))) {
            session::signal(self.session, Signal::SIGKILL);
        } else if session::group_exists(self.session) {
            let forget = forget_when_empty(self.session, Arc::clone(&self.watchdog));
            return drop(Handle::try_current().map(|runtime| runtime.spawn(forget)));
        }
        self.watchdog.forget(self.session);
    }
}

/// Reads to the end even past the cap, as a full pipe would stop the program.
async fn keep(stream: Option<impl AsyncRead + Unpin>, kept: &mut Vec<u8>, max_bytes: usize) {
    let Some(stream) = stream else { return };
    let mut start = stream.take(max_bytes as u64);
    while let Ok(1..) = start.read_buf(kept).await {}
    _ = tokio::io::copy(&mut start.into_inner(), &mut tokio::io::sink()).await;
}
