//! Follows one `ssh` from its start to its result.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{sleep, timeout};

use super::Request;
use crate::domain::{Outcome, ToolJob, ssh};
use crate::host::shell::{Child, receiver};
use crate::tools::Args;
use crate::tools::bash::capture::{Ends, Live};
use crate::tools::run::{INTERRUPTED, Link, Ran, Runner};
use crate::tools::text::add_note;

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

/// How long output may trail the exit. A shared connection's master holds the pipe open.
const TRAILING_OUTPUT: Duration = Duration::from_millis(50);
const CHUNK_BYTES: usize = 64 << 10;
const LEFT_RUNNING: &str = "The command may still be running on the host";

async fn run(job: ToolJob, link: Link) -> Ran {
    let request = Request::parse(Args::of(&job.call), &job.equipment)?;
    let started = start(&request, &link);
    let (mut child, mut output) = started.map_err(|error| format!("Cannot run ssh: {error}."))?;
    let mut ends = Ends::default();
    let failure = tokio::select! {
        status = async {
            tokio::select! {
                () = collect(&mut output, &mut ends, &link) => child.wait().await,
                status = child.wait() => status,
            }
        } => failure(status),
        () = sleep(request.timeout) => {
            Some(format!("Timed out after {:?}. {LEFT_RUNNING}", request.timeout))
        }
        () = link.cancel.cancelled() => Some(format!("{INTERRUPTED}. {LEFT_RUNNING}")),
    };
    drop(child);
    _ = timeout(TRAILING_OUTPUT, collect(&mut output, &mut ends, &link)).await;
    let mut text = ends.text("To see them, save the output to a file on the host.");
    failure.iter().for_each(|note| add_note(&mut text, note));
    Ok(Outcome { is_error: failure.is_some(), ..Outcome::ok(text) })
}

fn start(request: &Request, link: &Link) -> io::Result<(Child, impl AsyncRead + Unpin + use<>)> {
    let (output, both) = io::pipe()?;
    let mut ssh = link.shell.command("ssh");
    ssh.args(request.host.arguments(request.command));
    ssh.stdin(Stdio::null()).stdout(both.try_clone()?).stderr(both);
    Ok((link.shell.spawn(&mut ssh)?, receiver(output)?))
}

async fn collect(output: &mut (impl AsyncRead + Unpin), ends: &mut Ends, link: &Link) {
    let (mut chunk, mut live) = (vec![0; CHUNK_BYTES], Live::new());
    while let Ok(length @ 1..) = output.read(&mut chunk).await {
        ends.push(&chunk[..length]);
        live.push(&chunk[..length]);
        if let Ok(slot) = link.progress.try_reserve() {
            slot.send(live.take());
        }
    }
}

fn failure(status: io::Result<ExitStatus>) -> Option<String> {
    match status.map(|status| status.code()) {
        Ok(Some(0)) => None,
        Ok(Some(code @ ssh::FAILED)) => Some(format!("Exit code {code}, as when ssh itself fails")),
        Ok(Some(code)) => Some(format!("Exit code {code}")),
        Ok(None) | Err(_) => Some(format!("ssh was killed. {LEFT_RUNNING}")),
    }
}
