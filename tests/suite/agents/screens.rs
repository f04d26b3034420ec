//! The live tree, and what the user can do to a subagent.

use serde_json::json;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::{Block, Cmd, Delta, Outcome};

use crate::harness::{Driver, assert_screen, boot, tool_call};

fn at_work() -> Driver {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("lead");
    wych.delegate("lead", &["Fix the parser", "Update the docs", "Find the callers"]);
    wych.wait(2000);
    wych.delegate("Fix the parser", &["Write a failing test"]);
    let read = tool_call("read", "Read", json!({ "file_path": "docs/guide.md" }));
    wych.answer_as("Update the docs", vec![Block::text("First the **guide**."), read]);
    wych.answer_as("Find the callers", vec![Block::text("There are two.")]);
    wych
}

#[test]
fn the_tree_shows_what_each_is_doing_and_has_cost() {
    let mut wych = at_work();
    assert_screen("agents_tree", &wych.screen());
    wych.submit("/agents");
    assert_screen("agents_list", &wych.screen());
}

#[test]
fn a_transcript_is_live_and_takes_steering() {
    let mut wych = at_work();
    wych.submit("/agents 2");
    wych.submit("and the README");
    assert_screen("agents_transcript", &wych.screen());
    wych.finish("read", Outcome::ok("text"));
    let (op, request) = wych.request_of("Update the docs");
    assert_eq!(request.messages.last().unwrap().text(), "and the README");
    assert_eq!(wych.request_of("lead").1.messages.len(), 1);

    let lines: String = (0..60).map(|number| format!("line {number}\n")).collect();
    wych.send(Msg::Report(op, Report::Streamed(vec![Delta::Text(lines)])));
    assert!(wych.screen().contains("line 59"));
    wych.press("Home");
    assert!(wych.screen().contains("First the guide."));
}

#[test]
fn stopping_one_stops_those_below_it_and_its_parent_goes_on() {
    let mut wych = at_work();
    wych.submit("/agents");
    wych.press("Ctrl+X Esc");
    assert!(wych.cmds.contains(&Cmd::Cancel(wych.request_of("Write a failing test").0)));
    wych.finish("read", Outcome::ok("text"));
    wych.answer_as("Update the docs", vec![Block::text("Updated.")]);
    let told = wych.told("lead");
    assert!(told.contains("Stopped by the user") && told.contains("Updated."), "{told}");
    wych.submit("/agents stop 1");
    assert!(wych.screen().contains("Agent 1 has finished."));
}

#[test]
fn an_approval_names_its_asker_and_a_no_stops_only_that_one() {
    let mut wych = at_work();
    wych.answer_as(
        "Write a failing test",
        vec![tool_call("b", "Bash", json!({ "command": "make" }))],
    );
    wych.wait(1000);
    assert!(wych.screen().contains("Asked by agent 4 (general: Write a failing test)"));
    wych.press("Esc");
    assert!(wych.told("Fix the parser").contains("declined"));
    assert_eq!(wych.state().core.tree.live().count(), 2);
}

#[test]
fn every_size_of_screen_is_drawn() {
    for (columns, rows) in [(0, 0), (1, 1), (12, 3), (30, 8), (200, 60)] {
        let mut wych = at_work();
        wych.send(Msg::Resize { columns, rows });
        wych.draw();
        wych.submit("/agents");
        wych.draw();
        wych.press("Enter Up PageUp Home End");
        assert_eq!(wych.draw().area.height, rows);
    }
}
