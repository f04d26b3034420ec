//! Reads instruction files under the permission policy, and saves notes.

use std::path::Path;

use super::executor::Executor;
use super::setup::selection::Selection;
use crate::app::Msg;
use crate::domain::settings::Scope;
use crate::domain::{Bucket, Effect, Instructions, Layer, Refresh, Refreshed};
use crate::host::credentials::Credentials;
use crate::host::instructions::Sources;
use crate::policy::{Mode, Policy, Verdict};

#[derive(Clone, Debug)]
pub struct Reader {
    sources: Sources,
    /// A project's file may import what `Read` could read without asking.
    policy: Policy,
    pub(super) selection: Selection,
}

impl Reader {
    pub fn new(policy: &Policy, project: &Path, credentials: Credentials) -> Self {
        let Policy { home, wych_home, .. } = policy.clone();
        let sources = Sources::new(home, wych_home, project.into(), credentials);
        // Skipping approvals is a trust in the model's judgement, not in a repository's.
        let mut policy = Policy { mode: Mode::Default, lifted: Vec::new(), ..policy.clone() };
        policy.workspace = vec![project.into(), sources.root().into()];
        policy.allow.retain(|rule| !rule.covers_tool("Read"));
        Self { sources, policy, selection: Selection::default() }
    }

    pub fn load(&self) -> Instructions {
        let (mut all, mut is_kept) = (self.sources.load(&|path| self.admit(path)), true);
        all.files.retain(|file| {
            is_kept = match file.layer {
                Layer::User | Layer::Notes(Bucket::User) => self.selection.has(Scope::User),
                Layer::Project => self.selection.has(Scope::Project),
                Layer::Local | Layer::Notes(_) => self.selection.has(Scope::Local),
                Layer::Import => is_kept,
            };
            is_kept
        });
        all
    }

    pub fn refresh(&self, Refresh { notes }: Refresh) -> Refreshed {
        let saved = notes.into_iter().map(|note| (note.clone(), self.sources.remember(&note)));
        Refreshed { notes: saved.collect(), instructions: self.load() }
    }

    pub(super) fn run(&self, refresh: Refresh, executor: &Executor) {
        let this = self.clone();
        executor.blocking(move || Ok(this.refresh(refresh)), Msg::Instructions);
    }

    fn admit(&self, path: &Path) -> Result<(), String> {
        // Remote addresses in a repository's configuration often carry a token.
        if path.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err("git's own files may hold secrets.".into());
        }
        let claim = self.policy.claim("Read", &[Effect::Read(path.into())], self.sources.root());
        match self.policy.decide(&claim, &[path.into()]) {
            Verdict::Allow => Ok(()),
            Verdict::Ask { reason, .. } => {
                Err(format!("{reason} To load it, allow it with a Read rule."))
            }
            Verdict::Deny { reason } => Err(reason),
        }
    }
}
