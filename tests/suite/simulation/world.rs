//! Plays the executor and the model. Operations end in any order, cancelled ones included.

use std::time::Duration;

use serde_json::json;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::*;

use super::Rng;
use super::run::Performs;
use crate::harness::{reply, tool_call};

#[derive(Default)]
pub struct World {
    pending: Vec<(OpId, Cmd)>,
}

impl Performs for World {
    fn accept(&mut self, cmd: &Cmd) {
        if let Cmd::Request { op, .. } | Cmd::Resolve { op, .. } | Cmd::RunTool { op, .. } = cmd {
            self.pending.push((*op, cmd.clone()));
        }
    }
}

impl World {
    /// A report on some operation, if any is pending.
    pub fn next(&mut self, is_hostile: bool, rng: &mut Rng) -> Option<Msg> {
        let index = (!self.pending.is_empty()).then(|| rng.below(self.pending.len()))?;
        let (op, cmd) = &self.pending[index];
        let (is_interim, fails) = (is_hostile && rng.chance(30), is_hostile && rng.chance(20));
        let report = match cmd {
            Cmd::Request { .. } if is_interim => return Some(Msg::Report(*op, deltas(rng))),
            Cmd::Request { .. } if fails => Report::Replied(Err(error(rng))),
            Cmd::Request { .. } if is_hostile => Report::Replied(Ok(wild_reply(rng))),
            Cmd::Request { .. } => Report::Replied(Ok(reply(vec![Block::text("Done.")]))),
            Cmd::RunTool { .. } if is_interim => {
                return Some(Msg::Report(*op, Report::Progress("out\x1b[1m日\n".repeat(9))));
            }
            Cmd::RunTool { .. } if fails => Report::Finished(Outcome::error("It broke.")),
            Cmd::RunTool { .. } if rng.chance(15) => {
                Report::Finished(Outcome::ok("日本 and more\n".repeat(1500)))
            }
            Cmd::RunTool { .. } => Report::Finished(Outcome::ok("Fine.")),
            Cmd::Resolve { .. } if fails && rng.chance(20) => Report::Resolved(Vec::new()),
            Cmd::Resolve { paths, .. } => Report::Resolved(paths.clone()),
            _ => unreachable!("only operations are pending"),
        };
        Some(Msg::Report(self.pending.swap_remove(index).0, report))
    }
}

pub fn deltas(rng: &mut Rng) -> Report {
    let choices = [
        Delta::Text("Some *words* 日本\n```rs\nlet".into()),
        Delta::Thinking("Hmm. ".into()),
        Delta::Calling("Bash".into()),
        Delta::Usage(Usage { input_tokens: 9000, ..Usage::default() }),
    ];
    Report::Streamed((0..rng.below(3)).map(|_| rng.pick(&choices).clone()).collect())
}

pub fn error(rng: &mut Rng) -> ModelError {
    let retry_after = rng.chance(30).then(|| Duration::from_secs(*rng.pick(&[0, 3, 99_999])));
    let kind = match rng.below(8) {
        0 => ErrorKind::Fatal,
        1 => ErrorKind::Overflow,
        _ => ErrorKind::Transient { retry_after },
    };
    ModelError { kind, message: "It went wrong".into() }
}

fn wild_reply(rng: &mut Rng) -> Reply {
    let calls = [
        ("Read", json!({ "file_path": "a.rs" })),
        ("Read", json!({ "file_path": "/etc/outside" })),
        ("Grep", json!({ "pattern": "x" })),
        ("Write", json!({ "file_path": "a.rs", "content": "x" })),
        ("Bash", json!({ "command": "make all" })),
        ("Bash", json!({ "command": "make all" })),
        ("Bash", json!("{\"command\": \"make")),
        ("Edit", json!({ "wrong": 1 })),
        ("TodoWrite", json!({ "todos": [{ "content": "A task", "status": "in_progress" }] })),
        ("NoSuchTool", json!({})),
    ];
    let mut content = Vec::from_iter(rng.chance(60).then(|| Block::text("Some *words* 日本")));
    // Some servers number every reply's calls from 0.
    for index in 0..*rng.pick(&[0, 1, 1, 2, 4]) {
        let (name, input) = rng.pick(&calls);
        content.push(tool_call(&format!("call{index}"), name, input.clone()));
    }
    let stop = match rng.below(20) {
        0..3 => Stop::OutputLimit,
        3 => Stop::Paused,
        4 => Stop::Refused("no".into()),
        _ => Stop::Finished,
    };
    Reply { stop, ..reply(content) }
}
