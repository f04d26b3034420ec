//! Times `Bash` running `true` with and without the sandbox, in a repository and a lived-in home.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio_util::sync::CancellationToken;
use wych::domain::{Terms, ToolCall, ToolJob};
use wych::host::credentials::Credentials;
use wych::host::shell::{Shell, sandbox};
use wych::policy::{Policy, Sandbox};
use wych::tools::run::{Link, run};

const RUNS: usize = 301;
const SET_UP: &str = "mkdir -p .ssh .aws .config/gh .cargo/{registry,git} .npm .wych/output; \
    touch .npmrc .bashrc .bash_history; git init -q project; cd project; mkdir .claude; touch .env";

fn main() -> ExitCode {
    if let Some(code) = sandbox::run_helper() {
        return code.into();
    }
    let temp = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let home = temp.path().canonicalize().unwrap();
    let made = Command::new("bash").args(["-ec", SET_UP]).current_dir(&home).status();
    assert!(made.unwrap().success());
    let (project, wych_home) = (home.join("project"), home.join(".wych"));
    let shell = Arc::new(Shell::new(wych_home.join("output"), Credentials::default()));
    let workspace = vec![project.clone()];
    let policy = Policy { sandbox: Sandbox::On, workspace, home, wych_home, ..Policy::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();

    let start = Instant::now();
    println!("{} The probe took {:.2?}.", shell.sandbox.probe().unwrap(), start.elapsed());
    let time = |terms| runtime.block_on(time(&shell, &project, terms));
    let turn = |_| (time(Terms::default()), time(policy.terms()));
    let (bare, confined): (Vec<_>, Vec<_>) = (0..RUNS).map(turn).unzip();
    let [bare, confined] = [bare, confined].map(|mut times| *times.select_nth_unstable(RUNS / 2).1);
    println!(
        "bare {bare:.2?}, confined {confined:.2?}, added {:.2?}",
        confined.saturating_sub(bare)
    );
    ExitCode::SUCCESS
}

async fn time(shell: &Arc<Shell>, dir: &Path, terms: Terms) -> Duration {
    let call = ToolCall { id: "1".into(), name: "Bash".into(), input: json!({"command": "true"}) };
    let (targets, hidden) = Default::default();
    let job = ToolJob {
        call,
        dir: dir.into(),
        targets,
        hidden,
        equipment: Default::default(),
        dry_run: false,
        terms,
    };
    let (progress, shell) = (tokio::sync::mpsc::channel(1).0, Arc::clone(shell));
    let start = Instant::now();
    let outcome = run(
        job,
        Link { cancel: CancellationToken::new(), progress, shell, servers: Default::default() },
    )
    .await;
    assert!(!outcome.is_error, "{}", outcome.text);
    start.elapsed()
}
