//! Runs hooks, and looks at the files that they may have changed.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use serde_json::Value;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::executor::Executor;
use crate::agent::Report;
use crate::app::Msg;
use crate::domain::hooks::{Action, Job, Ran};
use crate::domain::{Fact, Outcome};
use crate::host::credentials::Credentials;
use crate::host::files;
use crate::host::shell::{Child, Shell, programs};

/// Of each stream. A hook may print the whole of a `Write` as its new arguments.
const MAX_OUTPUT_BYTES: usize = 4 << 20;
const MAX_FILE_BYTES: u64 = 128 << 20;

pub fn start(job: Job, credentials: &Credentials, executor: &mut Executor) {
    match job {
        Job::Run { op, action, payload, dir, project } => {
            let (shell, credentials) = (executor.shell(), credentials.clone());
            let head_start = executor.head_start.filter(|until| Instant::now() < *until);
            let work = move |cancel| async move {
                OptionFuture::from(head_start.map(sleep_until)).await;
                let ran = run(action, payload, [dir, project], shell, cancel).await;
                let Ran { code, stdout, stderr } =
                    ran.unwrap_or_else(|it| Ran::failed(it.to_string()));
                let [stdout, stderr] = [stdout, stderr].map(|text| credentials.redact(&text));
                Report::Hooked(Ran { code, stdout, stderr })
            };
            executor.run(op, work, |why| Report::Hooked(Ran::failed(why)));
        }
        Job::Recheck { op, outcome } => {
            let as_it_was = outcome.clone();
            executor.blocking(
                || Ok(recheck(outcome)),
                move |outcome| Msg::Report(op, Report::Finished(outcome.unwrap_or(as_it_was))),
            );
        }
    }
}

async fn run(
    action: Action,
    payload: Value,
    places: [PathBuf; 2],
    shell: Arc<Shell>,
    cancel: CancellationToken,
) -> io::Result<Ran> {
    // Starting a process takes long enough to hold up a key.
    let mut child = spawn_blocking(move || spawn(action, places, &shell)).await??;
    let input = format!("{payload}\n");
    let talk = child.exchange(input.as_bytes(), MAX_OUTPUT_BYTES);
    let Some(output) = cancel.run_until_cancelled(talk).await.transpose()? else {
        child.stop().await;
        return Ok(Ran::failed("interrupted"));
    };
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
    Ok(match output.status.code() {
        None => Ran::failed(output.status.to_string()),
        code => Ran { code, stdout, stderr },
    })
}

fn spawn(action: Action, [dir, project]: [PathBuf; 2], shell: &Shell) -> io::Result<Child> {
    let words = match action {
        Action::Shell(command) => vec!["bash".into(), "-c".into(), programs::script(&command)],
        Action::Program(words) => words,
        Action::Callback(_) => return Err(io::Error::other("no program is there to answer it")),
    };
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = shell.command(program);
    // A guard must still run after its agent has removed the folder that it was in.
    command.args(arguments).current_dir(if dir.is_dir() { &dir } else { &project });
    command.envs(["CLAUDE_PROJECT_DIR", "WYCH_PROJECT_DIR"].map(|name| (name, &project)));
    shell
        .spawn(&mut command)
        .map_err(|it| io::Error::other(format!("cannot start {program}: {it}")))
}

/// Lets the model edit on without reading again, and tells it that the text has moved.
fn recheck(mut outcome: Outcome) -> Outcome {
    for fact in &mut outcome.facts {
        if let Fact::Saw { path, fingerprint } = fact
            && let Ok(now) = files::read(path, MAX_FILE_BYTES).map(|it| files::fingerprint(&it))
            && now != *fingerprint
        {
            *fingerprint = now;
            let name = path.file_name().unwrap_or_default().display();
            outcome.text += &format!(
                "\n[A formatter or hook then changed {name}. Read the lines you wrote before you \
                 match them in an edit.]"
            );
        }
    }
    outcome
}
