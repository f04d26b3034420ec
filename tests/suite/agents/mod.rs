//! Subagents, worktrees, managed agents and tournaments.

mod kinds;
mod managed;
mod screens;
mod subagents;
mod tournament;
mod worktrees;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wych::agent::Report;
use wych::app::{Boot, Msg};
use wych::domain::setup::KeySource;
use wych::domain::{Block, ModelRequest, OpId};

use crate::harness::{Driver, Sandbox, reply, tool_call};
use crate::mock::{Answer, Provider, Request, call};

/// Lets the reducer find Anthropic's models.
pub fn give_key(boot: &mut Boot) {
    boot.config.found.keys.insert("ANTHROPIC_API_KEY".into(), KeySource::Environment);
}

/// Answers each conversation from the first script whose mark is in its opening, in order.
fn play<const N: usize>(scripts: [(&'static str, Vec<Answer>); N]) -> Provider {
    Provider::new(move |request| {
        let script = scripts.iter().find(|(mark, _)| opening(request).contains(mark));
        let (mark, answers) = script.unwrap_or_else(|| panic!("no script: {}", opening(request)));
        let step = request.messages().iter().filter(|it| it["role"] == "assistant").count();
        answers.get(step).unwrap_or_else(|| panic!("`{mark}` has no step {step}")).clone()
    })
}

fn opening(request: &Request) -> String {
    request.messages().iter().find(|it| it["role"] == "user").unwrap().to_string()
}

/// The last request of the conversation that has `mark` in its opening.
fn last(provider: &Provider, mark: &str) -> Request {
    provider.requests().into_iter().rfind(|it| opening(it).contains(mark)).expect(mark)
}

fn results(provider: &Provider, mark: &str) -> Vec<String> {
    last(provider, mark).tool_results().into_iter().map(|result| result.text).collect()
}

fn task(prompt: &str, kind: &str) -> Value {
    json!({ "description": prompt, "prompt": prompt, "subagent_type": kind })
}

fn write(path: &str, content: &str) -> Answer {
    call("Write", json!({ "file_path": path, "content": content }))
}

fn bash(command: &str) -> Answer {
    call("Bash", json!({ "command": command }))
}

fn git_in(sandbox: &Sandbox, dir: &Path, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(arguments.split(' ')).current_dir(dir).env_clear().envs(sandbox.env.iter().cloned());
    let output = git.output().unwrap();
    assert!(output.status.success(), "git {arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    git_in(sandbox, &sandbox.project, arguments)
}

/// A project that is a repository without a commit.
fn unborn(provider: &Provider) -> Sandbox {
    let sandbox = Sandbox::new(provider);
    std::fs::write(sandbox.home.join(".gitconfig"), "[user]\nname = U\nemail = u@example.com\n")
        .unwrap();
    git(&sandbox, "init -q -b main");
    sandbox
}

/// One with a commit of `a.txt` and `.gitignore`.
fn repository(provider: &Provider) -> Sandbox {
    let sandbox = unborn(provider);
    sandbox.write("a.txt", "one\n");
    sandbox.write(".gitignore", "ignored\n");
    git(&sandbox, "add .");
    git(&sandbox, "commit -qm first");
    sandbox
}

/// The same, with staged, unstaged, untracked and ignored work.
fn dirty(provider: &Provider) -> Sandbox {
    let sandbox = repository(provider);
    sandbox.write("a.txt", "one\nstaged\n");
    git(&sandbox, "add a.txt");
    sandbox.write("a.txt", "one\nstaged\nunstaged\n");
    sandbox.write("new.txt", "untracked\n");
    sandbox.write("ignored", "ignored\n");
    sandbox
}

/// Worktrees that git knows of beside the project, and files that wych keeps for any.
fn leftovers(sandbox: &Sandbox) -> usize {
    let files = |name| sandbox.home.join(".wych").join(name).read_dir().map_or(0, Iterator::count);
    git(sandbox, "worktree list").lines().count() - 1 + files("worktrees") + files("leases")
}

impl Driver {
    /// The latest request of the agent whose first prompt is `prompt`.
    fn request_of(&self, prompt: &str) -> (OpId, &ModelRequest) {
        let found = self.requests().into_iter().rfind(|it| it.1.messages[0].text() == prompt);
        found.unwrap_or_else(|| panic!("`{prompt}` made no request"))
    }

    fn answer_as(&mut self, prompt: &str, content: Vec<Block>) {
        self.send(Msg::Report(self.request_of(prompt).0, Report::Replied(Ok(reply(content)))));
    }

    /// Has the agent `prompt` start a general subagent for each of `tasks`.
    fn delegate(&mut self, prompt: &str, tasks: &[&str]) {
        let call = |it: &&str| tool_call(it, "Agent", task(it, "general"));
        self.answer_as(prompt, tasks.iter().map(call).collect());
    }

    fn told(&self, prompt: &str) -> String {
        let results = self.request_of(prompt).1.messages.iter().flat_map(|it| it.results());
        results.map(|result| result.outcome.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}
