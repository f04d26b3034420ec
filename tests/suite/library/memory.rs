//! The `Memory` tool.

use serde_json::json;

use crate::harness::{Driver, Sandbox, boot, tool_call};
use crate::mock::{Provider, call, say};

#[test]
fn a_note_is_saved_once_allowed_and_can_be_forgotten() {
    let note = |forget| call("Memory", json!({"note": "Uses pnpm", "forget": forget}));
    let script = [note(false), say("a"), note(false), say("b"), note(true), say("c"), say("d")];
    let provider = Provider::script(script);
    let sandbox = Sandbox::new(&provider);
    assert!(sandbox.run(&["go"]).stderr.contains("Denied Memory"));
    (0..3).for_each(|_| drop(sandbox.run(&["--allowedTools", "Memory", "go"])));
    let knows = |at| provider.request(at).system().contains("- Uses pnpm (extracted)");
    assert_eq!([2, 4, 6].map(knows), [false, true, false]);
}

#[test]
fn the_question_shows_the_note() {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("go");
    wych.answer(vec![tool_call("a", "Memory", json!({"note": "Uses pnpm"}))]);
    let screen = wych.screen();
    assert!(screen.split("Allow Memory?").nth(1).unwrap().contains("Uses pnpm"), "{screen}");
}
