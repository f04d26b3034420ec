//! The tools, planned and run on real files and processes.

mod bash;
mod change;
mod child;
mod computer;
mod lsp;
mod notebook;
mod patch;
mod plan;
mod read;
mod search;
mod ssh;
mod web;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wych::domain::{Api, Effect, Equipment, Fact, Fingerprint, Outcome, Target, ToolCall, ToolJob};
use wych::host::credentials::Credentials;
use wych::host::lsp::Servers;
use wych::host::paths::resolve;
use wych::host::shell::Shell;
use wych::tools::run::{Link, run};
use wych::tools::{Place, Plan, Toolset};

use crate::harness::{Finished, Sandbox};
use crate::mock::{self, Provider};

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
    servers: Arc<Servers>,
    equipment: Equipment,
    temp: TempDir,
}

impl Project {
    fn new() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let root = resolve(temp.path()).join("project");
        fs::create_dir(&root).unwrap();
        Self {
            dir: root.clone(),
            servers: Arc::default(),
            equipment: Equipment { project: root.clone(), ..Equipment::default() },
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
        let equipment = Arc::new(self.equipment.clone());
        let place = Place { dir: &self.dir, home: self.temp.path(), equipment: &equipment };
        let effects = match toolset.plan(&call, place) {
            Plan::Answer(outcome) => return outcome,
            Plan::Run(effects) => effects,
            Plan::Ask(_) => panic!("there is nobody to ask"),
        };
        let paths = effects.iter().filter_map(Effect::path).map(|path| resolve(path));
        let targets =
            paths.map(|path| Target { seen: self.seen.get(&path).cloned(), path }).collect();
        let (dir, hidden, dry_run) = (self.dir.clone(), self.hidden.clone(), self.dry_run);
        let (cancel, progress) = (self.cancel.clone(), self.progress.clone());
        let link = Link {
            cancel,
            progress,
            shell: Arc::clone(&self.shell),
            servers: Arc::clone(&self.servers),
        };
        let outcome = run(
            ToolJob { call, dir, targets, hidden, equipment, dry_run, terms: Default::default() },
            link,
        )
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

/// Has the binary make these calls in turn, and returns the run and each result's text.
fn headless(
    sandbox: &mut Sandbox,
    flags: &[&str],
    calls: &[(&str, Value)],
) -> (Finished, Vec<String>) {
    let relayed =
        calls.iter().map(|(name, it)| mock::call("Tool", json!({"name": name, "arguments": it})));
    let provider = Provider::script(relayed.chain([mock::say("Done.")]));
    let variables = provider.env(Api::AnthropicMessages).into_iter();
    sandbox.env.extend(variables.map(|(name, value)| (name.into(), value)));
    let run = sandbox.run(&[&["-p", "go"], flags].concat());
    let requests = provider.requests();
    assert_eq!(requests.len(), calls.len() + 1, "{run:?}");
    let result = |request: &mock::Request| request.tool_results().pop().unwrap().text;
    (run, requests[1..].iter().map(result).collect())
}

/// A program of the test's own, which ends with it.
struct Running(std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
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
