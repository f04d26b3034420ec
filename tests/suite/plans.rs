//! Plan mode.

use serde_json::json;
use wych::app::Msg;
use wych::domain::{Cmd, Editable, Guest};
use wych::policy::Mode;

use crate::harness::{Driver, Pty, Sandbox, boot, tool_call};
use crate::mock::{Provider, call, say};

const PLAN: &str = "# Steps\n\n1. Rename **parse**";

fn proposing(mode: Mode) -> Driver {
    let mut boot = boot(80, 24);
    boot.policy.mode = mode;
    boot.policy.allow.push("ExitPlanMode".parse().unwrap());
    let mut driver = Driver::new(boot);
    driver.submit("/plan tidy up");
    driver.answer(vec![tool_call("a", "ExitPlanMode", json!({"plan": PLAN}))]);
    driver.wait(2000);
    driver
}

fn mode(driver: &Driver) -> Mode {
    driver.state().core.shared.policy.mode
}

fn result(driver: &Driver) -> String {
    let results = driver.state().core.agent.history().iter().flat_map(|it| it.results());
    results.last().unwrap().outcome.text.clone()
}

#[test]
fn a_plan_is_shown_and_only_a_yes_ends_the_mode() {
    for (before, key, after) in [
        (Mode::Default, "1", Mode::Default),
        (Mode::Default, "2", Mode::AcceptEdits),
        (Mode::Default, "3", Mode::Plan),
        (Mode::BypassPermissions, "1", Mode::BypassPermissions),
        (Mode::Plan, "1", Mode::Default),
    ] {
        let mut driver = proposing(before);
        let screen = driver.screen();
        assert!(screen.contains("1. Rename parse") && screen.contains("this plan?"), "{screen}");
        assert_eq!((mode(&driver), driver.requests().len()), (Mode::Plan, 1));
        driver.type_text(key);
        assert_eq!(mode(&driver), after);
        assert_eq!(result(&driver).starts_with("The user approved"), after != Mode::Plan);
    }
}

#[test]
fn a_plan_that_is_sent_back_leaves_the_mode_on() {
    let mut driver = proposing(Mode::Default);
    driver.type_text("4");
    driver.submit("keep the name");
    assert_eq!(mode(&driver), Mode::Plan);
    assert_eq!(driver.requests()[1].1.messages.last().unwrap().text(), "keep the name");
}

#[test]
fn the_users_edit_is_asked_about_again_and_reaches_the_model() {
    let mut driver = proposing(Mode::Default);
    driver.type_text("5");
    assert!(driver.cmds.contains(&Cmd::Lend(Guest::Editor(Editable::Text(PLAN.into())))));
    driver.send(Msg::Returned(Ok("Delete parse".into())));
    driver.wait(2000);
    assert!(driver.screen().contains("Delete parse"));
    assert_eq!(mode(&driver), Mode::Plan);
    driver.type_text("1");
    assert!(result(&driver).ends_with("\nDelete parse"));
}

#[test]
fn entering_the_mode_stops_a_write_in_the_same_reply() {
    let mut boot = boot(80, 24);
    boot.policy.mode = Mode::BypassPermissions;
    let mut driver = Driver::new(boot);
    driver.submit("go");
    let write = tool_call("b", "Write", json!({"file_path": "a", "content": ""}));
    driver.answer(vec![tool_call("a", "EnterPlanMode", json!({})), write]);
    assert!(driver.jobs().is_empty() && result(&driver).starts_with("Denied: Plan mode"));
}

#[test]
fn outside_the_mode_a_plan_grants_nothing() {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("go");
    driver.answer(vec![tool_call("a", "ExitPlanMode", json!({"plan": PLAN}))]);
    assert!(result(&driver).contains("plan mode is off"));
}

#[test]
fn an_approved_plan_is_carried_out_in_the_terminal() {
    let write = || call("Write", json!({"file_path": "a.txt", "content": "x"}));
    let submit = call("Tool", json!({"name": "ExitPlanMode", "arguments": {"plan": PLAN}}));
    let provider = Provider::script([write(), submit, write(), say("All done.")]);
    let sandbox = Sandbox::new(&provider);
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.submit("/plan add a file");
    pty.wait_for("❯ 1 Yes");
    assert_eq!(sandbox.read("a.txt"), None);
    pty.send("2");
    pty.wait_for("All done.");
    assert_eq!(sandbox.read("a.txt").unwrap(), "x");
}

#[test]
fn headless_the_plan_is_the_answer_and_the_mode_cannot_be_left() {
    let write = call("Write", json!({"file_path": "a.txt", "content": "x"}));
    let provider =
        Provider::script([call("ExitPlanMode", json!({"plan": "p"})), write, say("The plan.")]);
    let sandbox = Sandbox::new(&provider);
    let run = sandbox.run(&["--permission-mode", "acceptEdits", "/plan add a file"]);
    assert!(run.stdout.ends_with("The plan.\n"), "{run:?}");
    assert_eq!(sandbox.read("a.txt"), None);
}
