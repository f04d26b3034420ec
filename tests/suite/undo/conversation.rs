//! What the model is sent after a rewind and a redo.

use super::{Work, write};
use crate::mock::say;

#[test]
fn undo_and_redo_go_back_and_forth_over_several_prompts() {
    let work = Work::new();
    assert!(work.refuse("/undo").contains("no prompt"));
    assert!(work.refuse("/redo").contains("nothing to redo"));
    work.turn("First", [write("a", "1")]);
    work.turn("Second", [write("b", "2")]);
    work.run("/undo");
    work.run("/undo");
    assert!(work.picture().is_empty());
    assert!(work.run("/redo").starts_with("Redone.\n"));
    assert_eq!(work.run_in("one", "/rewind").stderr, "");
    assert_eq!(["a", "b"].map(|it| work.text(it)), ["1", "(none)"]);
    assert_eq!(work.prompts(), ["First", "Next"]);

    // The conversation has moved on.
    assert!(work.run("/redo").contains("files alone"));
    assert_eq!(work.text("b"), "2");
    assert_eq!(work.prompts(), ["First", "Next", "Next"]);
}

#[test]
fn either_part_goes_back_alone() {
    let work = Work::new();
    work.turn("First", [write("a", "1")]);
    work.turn("Second", [write("b", "2")]);
    work.run("/undo conversation");
    assert_eq!(work.text("b"), "2");
    work.run("/undo files");
    assert!(work.picture().is_empty());
    assert_eq!(work.prompts(), ["First", "Next"]);
}

#[test]
fn a_rewind_goes_back_through_compactions_and_a_redo_returns() {
    let work = Work::new();
    work.sandbox.write("../home/.wych/settings.json", r#"{"compact_keep_tokens": 0}"#);
    for name in ["First", "Second", "Third"] {
        work.turn(name, [write(name, "x")]);
        work.turn("/compact", [say(&format!("Summary after {name}"))]);
    }
    work.run("/undo");
    work.run("/undo");
    work.run("/redo");
    assert_eq!(work.picture().len(), 2);
    for (summary, gone) in [("Summary after Second", "Third"), ("Summary after First", "Second")] {
        assert_eq!(work.prompts(), ["Next"]);
        let sent = work.provider.requests().pop().unwrap().raw;
        assert!(sent.contains(summary) && !sent.contains(gone), "{sent}");
        work.run("/undo");
        work.run("/undo");
    }
    assert!(work.picture().is_empty());
}
