//! Finds or starts the server for a file, and puts one question to it.
#![allow(clippy::disallowed_methods)]

mod edits;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gen_lsp_types::{Position, Uri};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

pub use self::edits::Watch;
use super::report::{self, MAX_ROWS};
use super::{Action, Spot};
use crate::domain::lsp::LanguageServer;
use crate::domain::{Outcome, ToolJob};
use crate::host::lsp::{self, Client, Findings};
use crate::host::paths;
use crate::tools::run::{Link, Ran, Runner, shown, target, unreadable, within};
use crate::tools::text::add_note;
use crate::tools::{Args, hidden};

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

const START_PATIENCE: Duration = Duration::from_secs(60);
/// How long a server may go on loading or checking before it is asked anyway.
const BUSY_PATIENCE: Duration = Duration::from_secs(45);
const PATIENCE: Duration = Duration::from_secs(90);

async fn run(job: ToolJob, link: Link) -> Ran {
    let (args, file) = (Args::of(&job.call), &target(&job)?.path);
    let action = Action::parse(args)?;
    file.metadata().map_err(|error| unreadable(&job, file, &error))?;
    // By the name that was judged, which a symlink's target need not share.
    let servers = installed(&job.dir.join(args.required("file")?), &job, &link)?;
    if job.dry_run {
        return Ok(Outcome::ok(""));
    }
    let client = start(&servers, &root(&job, file), &link).await?;
    let answer = within(PATIENCE, &link, answer(action, &client, &job, file)).await;
    let failed = |why: String| {
        format!("{} cannot answer: {}.", client.server.name, why.trim_end_matches('.'))
    };
    answer.map(Outcome::ok).map_err(failed)
}

fn installed(file: &Path, job: &ToolJob, link: &Link) -> Result<Vec<LanguageServer>, String> {
    let own = &job.equipment.language_servers;
    let (found, missing): (Vec<_>, Vec<_>) = (LanguageServer::candidates(own, file).into_iter())
        .partition(|server| own.contains(server) || link.shell.has_program(&server.command));
    if found.is_empty() {
        let names: Vec<_> = missing.into_iter().map(|server| server.command).collect();
        return Err(format!(
            "No language server for this file is on the PATH: {}.",
            names.join(", ")
        ));
    }
    Ok(found)
}

/// The project, or the checkout that the file is in if that lies within it or the agent works there.
fn root(job: &ToolJob, file: &Path) -> PathBuf {
    let project = &job.equipment.project;
    let is_own = |dir: &Path| {
        dir.starts_with(project) || (job.dir.starts_with(dir) && !project.starts_with(dir))
    };
    let is_root = |dir: &&Path| dir == project || (is_own(dir) && dir.join(".git").exists());
    file.ancestors().find(is_root).unwrap_or(project).into()
}

/// The first of `servers` that works.
async fn start(
    servers: &[LanguageServer],
    root: &Path,
    link: &Link,
) -> Result<Arc<Client>, String> {
    let running = link.servers.running(servers, root);
    let mut failures = Vec::new();
    for server in servers.iter().filter(|it| running.as_ref().is_none_or(|own| own.server == **it))
    {
        let attempt = async {
            let client = link.servers.start(server, root, &link.shell)?;
            let introduced = within(START_PATIENCE, link, client.initialize()).await.map(drop);
            // A server takes one introduction, so after half of one it is of no use.
            introduced.inspect_err(|_| link.servers.stop(&client)).map(|()| client)
        };
        match attempt.await {
            Ok(client) => return Ok(client),
            Err(why) => failures.push(format!("{} did not start: {why}", server.name)),
        }
        if link.cancel.is_cancelled() {
            break;
        }
    }
    Err(failures.join("\n"))
}

async fn answer(
    action: Action,
    client: &Arc<Client>,
    job: &ToolJob,
    file: &Path,
) -> Result<String, String> {
    let (text, after_news) = client.open(file).await?;
    let deadline = Instant::now() + BUSY_PATIENCE;
    let at = |spot: Spot| Ok::<_, String>(json!({"position": spot.position(&text)?}));
    let (method, params) = match action {
        Action::Hover(spot) => ("hover", at(spot)?),
        Action::Definition(spot) => ("definition", at(spot)?),
        Action::References(spot) => {
            let context = json!({"includeDeclaration": true});
            ("references", json!({"position": spot.position(&text)?, "context": context}))
        }
        Action::Symbols => ("documentSymbol", json!({})),
        Action::Diagnostics => {
            let findings = client.diagnose(file, after_news, deadline).await?;
            client.swap_told(file, findings.diagnostics.clone(), findings.are_all);
            return Ok(diagnostics(findings, &shown(job, file), &text));
        }
    };
    let is_settled = client.settle(after_news, deadline).await;
    let answer = client.ask(method, file, params).await?;
    let mut report = match action {
        Action::Hover(_) => report::hover(parse(answer)?),
        Action::Symbols => report::symbols(parse(answer)?, &text),
        _ => {
            let (places, job) = (report::places(parse(answer)?), job.clone());
            spawn_blocking(move || quote(&places, &job)).await.map_err(|it| it.to_string())??
        }
    };
    if !is_settled {
        add_note(&mut report, "The server is still at work, so this may be incomplete.");
    }
    Ok(report)
}

fn parse<T: DeserializeOwned>(answer: Value) -> Result<T, String> {
    serde_json::from_value(answer).map_err(|error| format!("its answer is malformed ({error})"))
}

fn diagnostics(
    Findings { mut diagnostics, are_current, are_all }: Findings,
    file: &str,
    text: &str,
) -> String {
    diagnostics.sort_by_key(|it| !report::is_error(it));
    let rows = diagnostics.iter().map(|it| report::diagnostic(it, file, text));
    let mut report = report::listing(rows, diagnostics.len(), MAX_ROWS, "No errors or warnings.");
    if !(are_current && are_all) {
        add_note(&mut report, "The server has not confirmed this for the file as it is now.");
    }
    report
}

/// Each place with its line, but for those in files that the user's rules hide. It blocks.
fn quote(places: &[(Uri, Position)], job: &ToolJob) -> Result<String, String> {
    let (hidden, mut rows, mut left_out, mut total) =
        (crate::tools::run::hidden(job)?, Vec::new(), 0, 0);
    let is_hidden = |path: &Path| path.ancestors().any(|part| hidden.is_match(part));
    for same in places.chunk_by(|a, b| a.0 == b.0) {
        let path = lsp::path_of(&same[0].0);
        if path.as_ref().is_some_and(|path| is_hidden(path) || is_hidden(&paths::resolve(path))) {
            left_out += 1;
            continue;
        }
        total += same.len();
        let wanted = &same[..same.len().min(MAX_ROWS - rows.len())];
        let text = path.as_ref().filter(|_| !wanted.is_empty()).and_then(|it| lsp::read(it).ok());
        let name = path.map_or_else(|| same[0].0.0.clone(), |path| shown(job, &path));
        rows.extend(wanted.iter().map(|(_, position)| {
            let (at, row) = report::locate(text.as_deref().unwrap_or_default(), *position);
            format!("{name}:{at}: {}", report::excerpt(row))
        }));
    }
    let mut report = report::listing(rows.into_iter(), total, MAX_ROWS, "None found.");
    if left_out > 0 {
        add_note(&mut report, hidden::remark(left_out).trim());
    }
    Ok(report)
}
