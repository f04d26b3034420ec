//! Follows one command from its start to its result.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod denial;
mod layout;
mod repository;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until, timeout_at};

use self::denial::Scene;
use super::capture::{Ends, Live};
use super::{Request, STARTED, powershell};
use crate::domain::sandbox::Layout;
use crate::domain::{Fact, Outcome, ToolJob};
use crate::host::paths;
use crate::host::shell::tasks::Explain;
use crate::host::shell::{Exit, Process, Spill, Whereabouts};
use crate::tools::Args;
use crate::tools::run::{INTERRUPTED, Link, Ran, Runner};
use crate::tools::text::add_note;

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// How long output may trail the shell's exit, as it does through `> >(tee log)`.
const TRAILING_OUTPUT: Duration = Duration::from_millis(50);
/// How long a command has to clean up between being asked to end and being killed.
const TERMINATION_GRACE: Duration = Duration::from_millis(250);
const MAX_SURVIVORS_NAMED: usize = 10;

async fn run(job: ToolJob, link: Link) -> Ran {
    let request = Request::parse(Args::of(&job.call))?;
    let text = match job.call.name.as_str() {
        powershell::NAME => powershell::in_bash(request.command),
        _ => request.command.to_owned(),
    };
    if request.is_background {
        return in_background(&text, job, &link).await;
    }
    let (process, layout) = start(&text, &job, &link).await?;
    let mut command = Command { process, ends: Ends::default(), spill: link.shell.spill() };

    let stopped = command.follow(request.timeout, &link).await;
    let mut survivors = None;
    if stopped.is_some() {
        command.stop().await;
    } else {
        command.drain(TRAILING_OUTPUT).await;
        survivors = command.survivors().await;
    }

    let Command { mut process, ends, spill } = command;
    let mut outcome = Outcome::ok(ends.text(&where_saved(&spill)));
    let failure = stopped.or_else(|| failure(process.exit()?));
    let whereabouts = process.whereabouts();
    process.release(spill);

    let denial = explainer(&job, layout)(&outcome.text, failure.is_some());
    match whereabouts {
        Whereabouts::NeverEntered => return Ok(leave(job.dir).await),
        Whereabouts::EndedIn(dir) if !is_same_dir(&job.dir, &dir).await => {
            outcome.facts.push(Fact::Moved(dir));
        }
        _ => {}
    }
    for note in denial.iter().chain(&survivors).chain(&failure) {
        add_note(&mut outcome.text, note);
    }
    Ok(Outcome { is_error: failure.is_some(), ..outcome })
}

/// Inside the sandbox, if the job says so, and then with what it is confined to.
async fn start(
    command: &str,
    job: &ToolJob,
    link: &Link,
) -> Result<(Process, Option<Layout>), String> {
    let (mut layout, mut wrapper) = (None, None);
    if let Some(confinement) = job.terms.sandbox.clone() {
        let shell = Arc::clone(&link.shell);
        let confine = move || shell.confine(|variable| layout::of(&confinement, variable));
        let confined = spawn_blocking(confine).await.map_err(|error| error.to_string()).flatten();
        (layout, wrapper) = Some(confined.map_err(|why| format!("Not run. {why}"))?).unzip();
    }
    let process = link.shell.start(command, &job.dir, wrapper);
    Ok((process.map_err(|error| format!("Cannot start bash: {error}."))?, layout))
}

/// What says which of a command's errors the sandbox caused.
fn explainer(job: &ToolJob, layout: Option<Layout>) -> Explain {
    let (confined, dir) = (job.terms.sandbox.clone().zip(layout), job.dir.clone());
    Box::new(move |output, has_failed| {
        let (confinement, layout) = confined.as_ref()?;
        Scene { confinement, layout, dir: &dir }.explain(output, has_failed)
    })
}

async fn in_background(command: &str, job: ToolJob, link: &Link) -> Ran {
    link.shell.tasks.check_room()?;
    let (process, layout) = start(command, &job, link).await?;
    let explain = explainer(&job, layout);
    let id = link.shell.tasks.adopt(job.call, process, link.shell.spill(), explain).await;
    Ok(Outcome::ok(format!(
        "[{STARTED}{id}. You will be told when it ends. Give `task_id` to BashOutput to read it or \
         `wait` for it, to Monitor, or to KillShell. It is stopped when wych exits]"
    )))
}

struct Command {
    process: Process,
    ends: Ends,
    spill: Spill,
}

impl Command {
    /// Collects output until the shell exits, or returns why it has to be stopped.
    async fn follow(&mut self, timeout: Duration, link: &Link) -> Option<String> {
        let mut live = Live::new();
        let deadline = Instant::now() + timeout;
        let mut next_progress = Instant::now() + PROGRESS_INTERVAL;
        while self.process.exit().is_none() {
            tokio::select! {
                chunk = self.process.next() => {
                    live.push(&chunk);
                    self.keep(&chunk).await;
                }
                () = sleep_until(next_progress), if !live.is_empty() => {
                    if let Ok(slot) = link.progress.try_reserve() {
                        slot.send(live.take());
                    }
                    next_progress = Instant::now() + PROGRESS_INTERVAL;
                }
                () = sleep_until(deadline) => return Some(format!("Timed out after {timeout:?}")),
                () = link.cancel.cancelled() => return Some(INTERRUPTED.to_owned()),
            }
        }
        None
    }

    async fn stop(&mut self) {
        self.process.terminate().await;
        self.drain(TERMINATION_GRACE).await;
        self.process.kill().await;
        self.drain(TRAILING_OUTPUT).await;
    }

    /// Collects output until there can be no more, or `patience` runs out.
    async fn drain(&mut self, patience: Duration) {
        let deadline = Instant::now() + patience;
        while !self.process.is_over() && Instant::now() < deadline {
            let chunk = timeout_at(deadline, self.process.next()).await;
            self.keep(&chunk.unwrap_or_default()).await;
        }
        let rest = self.process.buffered();
        self.keep(&rest).await;
    }

    async fn keep(&mut self, chunk: &[u8]) {
        let unsaved = self.ends.push(chunk);
        if !unsaved.is_empty() {
            self.spill.write(&unsaved).await;
        }
    }

    /// A note on what the shell left running.
    async fn survivors(&mut self) -> Option<String> {
        let mut names = self.process.survivors().await?;
        names.truncate(MAX_SURVIVORS_NAMED);
        let names = if names.is_empty() { "a detached process".into() } else { names.join(", ") };
        let mut note = format!("{}: {names}.", super::STILL_RUNNING);
        if !self.process.is_over() {
            // Creates the file, so that it can be named.
            self.spill.write(&[]).await;
            if let Some(path) = self.spill.path().filter(|_| !self.spill.is_cut()) {
                note += &format!(" Further output goes to {}", path.display());
            }
        }
        Some(note)
    }
}

fn failure(exit: Exit) -> Option<String> {
    match exit {
        Exit::Code(0) => None,
        Exit::Code(code) => Some(format!("Exit code {code}")),
        Exit::Signal(signal) => Some(format!("Killed by signal {signal}")),
    }
}

fn where_saved(spill: &Spill) -> String {
    match spill.path().map(Path::display) {
        None => "They could not be saved.".to_owned(),
        Some(path) if spill.is_cut() => {
            format!("The first {} bytes of the output are in {path}", spill.saved_bytes())
        }
        Some(path) => format!("The whole output is in {path}"),
    }
}

/// The shell reports its directory with symlinks resolved.
async fn is_same_dir(before: &Path, after: &Path) -> bool {
    before == after || {
        let before = before.to_owned();
        spawn_blocking(move || paths::resolve(&before)).await.is_ok_and(|before| before == after)
    }
}

/// Moves out of a directory that is gone. The command is not run there instead, where its
/// relative paths would name other files.
async fn leave(gone: PathBuf) -> Outcome {
    let lost = format!("Not run: the working directory {} is gone or closed.", gone.display());
    let nearest = move || gone.ancestors().skip(1).find(|dir| dir.is_dir()).map(Path::to_owned);
    match spawn_blocking(nearest).await {
        Ok(Some(dir)) => {
            Outcome::error(format!("{lost} It is now {}.", dir.display())).with(Fact::Moved(dir))
        }
        _ => Outcome::error(lost),
    }
}
