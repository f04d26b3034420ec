//! Adds to an edit's result the errors that it brought. Only a server that is running is asked, and
//! a slow or broken one never fails the edit.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use gen_lsp_types::Diagnostic;
use tokio::time::Instant;

use super::root;
use crate::domain::lsp::LanguageServer;
use crate::domain::{Fact, Outcome, ToolJob};
use crate::host::lsp::Client;
use crate::tools::lsp::report;
use crate::tools::run::{Link, shown, within};
use crate::tools::text::add_note;
use crate::tools::{apply_patch, edit, write};

const EDITORS: [&str; 3] = [write::TOOL.name, edit::TOOL.name, apply_patch::TOOL.name];
/// How long a server has to check the files, before an edit and again after it.
const CHECK_TIME: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(4);
const MAX_FILES: usize = 10;
const MAX_ERRORS: usize = 10;

/// The files of one call that a server knows about.
pub struct Watch(Vec<Watched>);

struct Watched {
    client: Arc<Client>,
    path: PathBuf,
    name: String,
}

impl Watch {
    /// Learns which errors the files have already.
    pub async fn begin(job: &ToolJob, link: &Link) -> Self {
        if job.dry_run || link.servers.is_empty() || !EDITORS.contains(&job.call.name.as_str()) {
            return Self(Vec::new());
        }
        let watched = job.targets.iter().filter_map(|target| {
            let servers = LanguageServer::candidates(&job.equipment.language_servers, &target.path);
            let client = link.servers.running(&servers, &root(job, &target.path))?;
            Some(Watched { client, path: target.path.clone(), name: shown(job, &target.path) })
        });
        let watched: Vec<_> = watched.take(MAX_FILES).collect();
        let unknown = watched.iter().filter(|it| !it.client.has_told(&it.path));
        join_all(unknown.map(|it| within(PATIENCE, link, it.check()))).await;
        Self(watched)
    }

    pub async fn report(self, outcome: &mut Outcome, link: &Link) {
        let was_created = |path: &Path| {
            outcome.facts.iter().find_map(|fact| match fact {
                Fact::Changed(change) if change.path == path => Some(change.created),
                _ => None,
            })
        };
        let changed = self.0.iter().filter_map(|it| Some((it, was_created(&it.path)?)));
        let checks = changed.map(|(file, is_new)| within(PATIENCE, link, file.new_errors(is_new)));
        let errors: Vec<_> = join_all(checks).await.into_iter().flatten().flatten().collect();
        if let total @ 1.. = errors.len() {
            add_note(&mut outcome.text, "The language server finds new errors:");
            outcome.text +=
                &format!("\n{}", report::listing(errors.into_iter(), total, MAX_ERRORS, ""));
        }
    }
}

impl Watched {
    /// The file's text, and its diagnostics as they last were and as they now are.
    async fn check(&self) -> Result<(Arc<str>, Option<Vec<Diagnostic>>, Vec<Diagnostic>), String> {
        let Self { client, path, .. } = self;
        let (text, after_news) = client.open(path).await?;
        let findings = client.diagnose(path, after_news, Instant::now() + CHECK_TIME).await?;
        let now = findings.are_current.then_some(findings.diagnostics).ok_or("too slow")?;
        Ok((text, client.swap_told(path, now.clone(), findings.are_all), now))
    }

    async fn new_errors(&self, is_new: bool) -> Result<Vec<String>, String> {
        let (text, before, now) = self.check().await?;
        let before = if is_new { Vec::new() } else { before.ok_or("nothing to compare with")? };
        let new = report::new_errors(&before, &now).into_iter();
        Ok(new.map(|it| report::diagnostic(it, &self.name, &text)).collect())
    }
}
