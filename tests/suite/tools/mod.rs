//! The tools, planned and run on real files and processes.

mod bash;
mod change;
mod child;
mod patch;
mod plan;
mod read;
mod search;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wych::domain::{Effect, Fact, Fingerprint, Outcome, Target, ToolCall, ToolJob};
use wych::host::credentials::Credentials;
use wych::host::paths::resolve;
use wych::host::shell::Shell;
use wych::tools::run::{Link, run};
use wych::tools::{Plan, Toolset};

fn call(name: &str, input: Value) -> ToolCall {
    ToolCall { id: "1".into(), name: name.into(), input }
}

/// A project folder, and as much of an agent as remembers what it has seen and where it is.
struct Project {
    root: PathBuf,
    dir: PathBuf,
    seen: HashMap<PathBuf, Fingerprint>,
    hidden: Vec<String>,
    dry_run: bool,
    cancel: CancellationToken,
    progress: mpsc::Sender<String>,
    shell: Arc<Shell>,
    temp: TempDir,
}

impl Project {
    fn new() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let root = resolve(temp.path()).join("project");
        fs::create_dir(&root).unwrap();
        Self {
            dir: root.clone(),
            root,
            seen: HashMap::new(),
            hidden: Vec::new(),
            dry_run: false,
            cancel: CancellationToken::new(),
            progress: mpsc::channel(1).0,
            shell: Arc::new(Shell::new(temp.path().join("spill"), credentials())),
            temp,
        }
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.root.join(name)).unwrap()
    }

    async fn call(&mut self, name: &str, input: Value) -> Outcome {
        let call = call(name, input);
        let toolset = Toolset::new(|_| true, None).unwrap();
        let effects = match toolset.plan(&call, &self.dir, self.temp.path()) {
            Plan::Answer(outcome) => return outcome,
            Plan::Run(effects) => effects,
            Plan::Ask(_) => panic!("there is nobody to ask"),
        };
        let paths = effects.iter().filter_map(Effect::path).map(|path| resolve(path));
        let targets =
            paths.map(|path| Target { seen: self.seen.get(&path).cloned(), path }).collect();
        let (dir, hidden, dry_run) = (self.dir.clone(), self.hidden.clone(), self.dry_run);
        let (cancel, progress) = (self.cancel.clone(), self.progress.clone());
        let link = Link { cancel, progress, shell: Arc::clone(&self.shell) };
        let outcome =
            run(ToolJob { call, dir, targets, hidden, dry_run, terms: Default::default() }, link)
                .await;
        for fact in outcome.facts.clone() {
            match fact {
                Fact::Saw { path, fingerprint } => _ = self.seen.insert(path, fingerprint),
                Fact::Moved(dir) => self.dir = dir,
                _ => {}
            }
        }
        outcome
    }

    async fn ok(&mut self, name: &str, input: Value) -> String {
        let outcome = self.call(name, input).await;
        assert!(!outcome.is_error, "{}", outcome.text);
        outcome.text
    }

    async fn error(&mut self, name: &str, input: Value) -> String {
        let outcome = self.call(name, input).await;
        assert!(outcome.is_error, "{}", outcome.text);
        outcome.text
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Takes a variable that every test has for a key.
fn credentials() -> Credentials {
    let credentials = Credentials::default();
    credentials.replace([("CARGO_PKG_NAME".into(), "wych".into())].into_iter());
    credentials
}
