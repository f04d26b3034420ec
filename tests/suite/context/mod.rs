//! Compaction, the user's edits to the context, costs and side calls.

mod asides;
mod compaction;
mod editing;
mod overflow;
mod reports;

use serde_json::{Value, json};
use wych::agent::Report;
use wych::app::Boot;
use wych::domain::*;

use crate::harness::{Driver, boot, tool_call};

/// A 200,000-token window and replies of up to 32,000, so the threshold is 168,000.
fn start(settings: Value) -> Boot {
    let mut boot = boot(100, 40);
    boot.policy.mode = wych::policy::Mode::BypassPermissions;
    (boot.model.window, boot.model.max_output) = (200_000, Some(32_000));
    for (key, value) in settings.as_object().unwrap() {
        boot.config.layers.run[key] = value.clone();
    }
    boot
}

/// Answers the latest request, which the provider says had this usage.
fn bill(wych: &mut Driver, content: Vec<Block>, usage: Usage) {
    let reply = Reply { id: "reply".into(), content, stop: Stop::Finished, usage };
    wych.model(Report::Replied(Ok(reply)));
}

fn say(wych: &mut Driver, text: &str, input_tokens: u64) {
    bill(wych, vec![Block::text(text)], Usage { input_tokens, ..Usage::default() });
}

/// One step in which the model reasons and runs `command`.
fn run(wych: &mut Driver, command: &str, outcome: Outcome, input_tokens: u64) {
    let thought = Block::Thinking { text: "Hm.".into(), signature: Some("signed".into()) };
    let content = vec![thought, tool_call("call", "Bash", json!({ "command": command }))];
    bill(wych, content, Usage { input_tokens, ..Usage::default() });
    wych.finish("call", outcome);
}

fn fail(wych: &mut Driver, kind: ErrorKind) {
    wych.model(Report::Replied(Err(ModelError { kind, message: "Refused.".into() })));
}

fn last(wych: &Driver) -> &ModelRequest {
    wych.requests().last().unwrap().1
}

fn is_side_call(wych: &Driver) -> bool {
    last(wych).tools.is_empty()
}

/// All that the latest request holds, as JSON text.
fn sent(wych: &Driver) -> String {
    serde_json::to_string(&last(wych).messages).unwrap()
}

/// The session as it would be read back from the journal.
fn saved(wych: &Driver) -> Session {
    let mut session = boot(0, 0).session;
    for cmd in &wych.cmds {
        if let Cmd::Journal(entry) = cmd {
            session.apply(serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap());
        }
    }
    session
}

fn resume(wych: &Driver) -> Driver {
    Driver::new(Boot { session: saved(wych), ..start(json!({})) })
}

#[track_caller]
fn assert_shows(wych: &mut Driver, text: &str) {
    let screen = wych.screen();
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains(text), "no {text:?} in\n{screen}");
}
