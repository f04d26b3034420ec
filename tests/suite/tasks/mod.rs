//! Background shells and monitors, `PowerShell`, and the variables that commands get.

mod binary;
mod notices;
mod powershell;

use serde_json::Value;

use crate::harness::Sandbox;
use crate::mock::{Provider, call, say};

/// Makes the calls in turn, and gives their results and the last request.
fn run(
    prepare: impl FnOnce(Sandbox) -> Sandbox,
    calls: &[(&str, Value)],
) -> (Vec<String>, String, Sandbox) {
    let answers = calls.iter().map(|(tool, input)| call(tool, input.clone()));
    let provider = Provider::script(answers.chain([say("Done.")]));
    let sandbox = prepare(Sandbox::new(&provider));
    let run = sandbox.run(&["-p", "go", "--yolo"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    let last = provider.request(calls.len());
    let result = |at| provider.request(at).tool_results().pop().unwrap().text;
    ((1..=calls.len()).map(result).collect(), last.raw, sandbox)
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
