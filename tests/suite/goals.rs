//! Goals.

use serde_json::json;
use wych::domain::{Block, GoalStatus, Outcome, Usage};

use crate::harness::{Driver, Sandbox, boot, tool_call};
use crate::mock::{Answer, Provider, call, say};

const JSON: &str = "--output-format=json";
const EDITS: &str = "--permission-mode=acceptEdits";

fn write(name: &str) -> Answer {
    call("Write", json!({"file_path": name, "content": "x"}))
}

fn claim(evidence: &str) -> Answer {
    call("GoalComplete", json!({"audit_summary": "All there.", "evidence": evidence}))
}

fn status(driver: &Driver) -> Option<GoalStatus> {
    driver.state().core.agent.goal().map(|goal| goal.status)
}

/// One turn of a goal, with a call that has not been made before.
fn work(driver: &mut Driver, turn: usize) {
    let id = format!("call-{turn}");
    driver.answer(vec![tool_call(&id, "Read", json!({"file_path": format!("file-{turn}")}))]);
    driver.finish(&id, Outcome::ok("text"));
    driver.answer(vec![Block::text("So far so good.")]);
}

#[test]
fn a_goal_goes_on_until_a_claim_with_evidence() {
    let provider = Provider::script([
        say("I could do that."),
        claim("It surely works."),
        write("made.txt"),
        claim("Wrote made.txt"),
        say("Done."),
    ]);
    let sandbox = Sandbox::new(&provider);
    let run = sandbox.run(&[EDITS, "/goal make a file"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert!(run.stdout.ends_with("All there.\n\n**Evidence.** Wrote made.txt\nDone.\n"));
    assert!(provider.request(2).tool_results().last().unwrap().is_error);
    assert!(run.stderr.contains("The claim is rejected. The evidence"));
    assert!(sandbox.run(&["-c", "/goal"]).stdout.starts_with("Goal (complete): make a file"));
}

#[test]
fn the_check_decides_and_runs_unasked_at_the_top_of_the_workspace() {
    let provider = Provider::script([
        write("sub/wanted.txt"),
        call("Bash", json!({"command": "cd sub"})),
        claim("Wrote wanted.txt"),
        write("../wanted.txt"),
        claim("Wrote wanted.txt"),
        say("Done."),
    ]);
    let sandbox = Sandbox::new(&provider);
    let goal = "/goal make it --check 'touch ran; ls wanted.txt # comment'";
    let run = sandbox.run(&[EDITS, JSON, goal]);
    assert_eq!(run.result()["subtype"], "success", "{run:?}");
    let results = provider.request(5).tool_results();
    assert!(results[2].is_error && results[2].text.contains("No such file"), "{results:?}");
    assert!(!results[4].is_error && sandbox.read("ran").is_some());
}

#[test]
fn a_goal_that_goes_nowhere_pauses_and_outlives_the_process() {
    let provider = Provider::new(|_| say("Hm."));
    let sandbox = Sandbox::new(&provider);
    let run = sandbox.run(&[JSON, "/goal think"]);
    assert_eq!((run.code, &run.result()["stop_reason"]), (Some(2), &json!("goal_paused")));
    assert_eq!(provider.requests().len(), 3);
    assert_eq!(sandbox.run(&["-c", "hello"]).code, Some(0));
    assert_eq!(provider.requests().len(), 4);
    sandbox.run(&["-c", "/goal resume"]);
    assert!(sandbox.run(&["-c", "/goal status"]).stdout.contains("Turns: 6"));
    sandbox.run(&["-c", "/goal clear"]);
    assert!(sandbox.run(&["-c", "/goal"]).stdout.starts_with("There is no goal"));
}

#[test]
fn no_request_starts_past_the_budget_even_within_a_turn() {
    let usage = Usage { input_tokens: 400, cache_read_input_tokens: 9000, ..Usage::default() };
    let mut count = 0;
    let provider = Provider::new(move |_| {
        count += 1;
        write(&format!("{count}.txt")).usage(usage)
    });
    let sandbox = Sandbox::new(&provider);
    let run = sandbox.run(&[EDITS, JSON, "/goal --tokens 1K write"]);
    assert_eq!(run.result()["subtype"], "error_goal_budget");
    assert_eq!(provider.requests().len(), 3);
    assert!(sandbox.run(&["-c", "/goal resume"]).stderr.contains("tokens are spent"));
    sandbox.run(&[EDITS, "-c", "/goal resume --tokens 500"]);
    assert_eq!(provider.requests().len(), 5);
    assert!(sandbox.run(&["-c", "/goal"]).stdout.starts_with("Goal (budget_limited)"));
}

#[test]
fn goals_can_be_turned_off() {
    let provider = Provider::script([]);
    let run = Sandbox::new(&provider).with("WYCH_GOALS", "0").run(&["/goal anything"]);
    assert!(run.code == Some(1) && run.stderr.contains("WYCH_GOALS"), "{run:?}");
}

#[test]
fn the_guard_pauses_after_200_turns() {
    let mut boot = boot(80, 24);
    boot.config.layers.run["auto_compact"] = false.into();
    let mut driver = Driver::new(boot);
    driver.submit("/goal read it all");
    (0..199).for_each(|turn| work(&mut driver, turn));
    assert!(driver.screen().contains("goal, turn 200"));
    work(&mut driver, 199);
    assert_eq!((status(&driver), driver.requests().len()), (Some(GoalStatus::Paused), 400));
    driver.submit("/goal resume");
    work(&mut driver, 200);
    assert_eq!(status(&driver), Some(GoalStatus::Active));
}

#[test]
fn a_pause_lets_the_turn_end_and_an_interrupt_pauses() {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("/goal read it all");
    driver.submit("/goal pause");
    work(&mut driver, 0);
    assert!(driver.state().core.agent.is_idle());
    driver.submit("/goal resume");
    driver.press("Esc");
    assert_eq!(status(&driver), Some(GoalStatus::Paused));
    assert!(driver.screen().contains("goal paused"));
}

#[test]
fn an_interrupted_check_completes_nothing() {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("/goal --check 'make test' read it all");
    work(&mut driver, 0);
    let claim = json!({"audit_summary": "Read.", "evidence": "file-0"});
    driver.answer(vec![tool_call("claim", "GoalComplete", claim)]);
    driver.press("Esc");
    driver.finish("claim", Outcome::error("Interrupted"));
    assert_eq!(status(&driver), Some(GoalStatus::Paused));
    assert!(driver.state().core.agent.is_idle());
}

#[test]
fn a_goal_is_said_again_after_a_compaction() {
    let mut boot = boot(80, 24);
    boot.config.layers.run["compact_threshold"] = 0.001.into();
    boot.config.layers.run["compact_keep_tokens"] = 1.into();
    let mut driver = Driver::new(boot);
    driver.submit("/goal polish the zeppelin");
    work(&mut driver, 0);
    while driver.state().core.agent.turn().unwrap().is_compacting() {
        driver.answer(vec![Block::text("A summary.")]);
    }
    let agent = &driver.state().core.agent;
    assert!(agent.compacted().is_some() && status(&driver) == Some(GoalStatus::Active));
    assert!(format!("{:?}", agent.history()).contains("The goal: polish the zeppelin"));
}

#[test]
fn a_check_speaks_only_for_the_goal_that_it_was_run_for() {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("/goal --check true first");
    work(&mut driver, 0);
    let claim = json!({"audit_summary": "Read.", "evidence": "file-0"});
    driver.answer(vec![tool_call("claim", "GoalComplete", claim)]);
    driver.submit("/goal --check false second");
    driver.finish("claim", Outcome::ok(""));
    assert_eq!(status(&driver), Some(GoalStatus::Active));
}

#[test]
fn the_budget_holds_for_the_turn_that_a_pause_lets_end() {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("/goal --tokens 2000 read it all");
    driver.submit("/goal pause");
    driver.answer(vec![tool_call("a", "Read", json!({"file_path": "a"}))]);
    driver.finish("a", Outcome::ok("text"));
    assert_eq!((status(&driver), driver.requests().len()), (Some(GoalStatus::BudgetLimited), 1));
}

#[test]
fn a_command_that_was_denied_is_no_evidence() {
    let test = call("Bash", json!({"command": "cargo test"}));
    let ends = std::iter::repeat_with(|| say("Hm.")).take(3);
    let provider = Provider::script([test, claim("cargo test passes")].into_iter().chain(ends));
    assert_eq!(Sandbox::new(&provider).run(&["/goal test it"]).code, Some(2));
}
