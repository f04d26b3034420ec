//! The modes and guards, as the reducer and the binary follow them.

use serde_json::json;
use wych::app::Msg;
use wych::domain::sandbox::Grant;
use wych::domain::settings::{Layer, Scope};
use wych::domain::shell::{Job, News};
use wych::domain::{Cmd, Outcome, setup};
use wych::policy::Mode;

use crate::harness::{Driver, Sandbox, boot, tool_call};
use crate::mock::{Provider, call, say};

fn sandboxed(probed: Result<&str, &str>) -> Driver {
    let mut driver = Driver::new(boot(100, 30));
    assert!(!driver.cmds.contains(&Cmd::Shell(Job::Probe)));
    driver.submit("/sandbox");
    assert!(driver.cmds.contains(&Cmd::Shell(Job::Probe)));
    driver.send(Msg::Shell(News::Probed(probed.map(Into::into).map_err(Into::into))));
    driver.submit("go");
    driver
}

#[test]
fn a_grant_is_asked_for_and_always_holds_for_that_command_alone() {
    let mut driver = sandboxed(Ok("Test."));
    assert!(format!("{:?}", driver.requests()[0].1.messages).contains("run in a sandbox"));
    let bash = |id, input| vec![tool_call(id, "Bash", input)];
    driver.answer(bash("a", json!({"command": "npm install", "grant": ["network"]})));
    driver.wait(2000);
    let screen = driver.screen();
    assert!(screen.contains("Widen the sandbox") && screen.contains("It may use the network"));
    assert!(screen.contains("allow `npm install` commands to use the network"), "{screen}");
    driver.press("2");
    for (done, id, command) in [("a", "b", "npm install x"), ("b", "c", "npm install && make")] {
        driver.finish(done, Outcome::ok(""));
        driver.answer(bash(id, json!({"command": command})));
    }
    let jobs = driver.jobs().into_iter().map(|(_, job)| job.terms.sandbox.clone().unwrap());
    let online: Vec<_> = jobs.map(|it| it.grants.contains(&Grant::Network)).collect();
    assert_eq!(online, [true, true, false]);
}

#[test]
fn a_proposed_rule_can_be_edited_and_must_then_cover_the_call() {
    let mut boot = boot(100, 30);
    let file = Layer::new(Scope::Local, "/project/local.json".into(), Some("/project".into()));
    boot.config.layers.files.push(file);
    let mut driver = Driver::new(boot);
    driver.submit("go");
    driver.answer(vec![tool_call("a", "Bash", json!({"command": "TOKEN=fake make test"}))]);
    for (rule, span, jobs) in [("Bash(make lint)", "1", 0), ("Bash(TOKEN=* make *)", "2", 1)] {
        driver.wait(2000);
        driver.press("5");
        assert!(driver.screen().contains("Bash(TOKEN=* make test *)"));
        driver.press("Ctrl+U");
        driver.submit("Bash(");
        assert!(driver.screen().contains("must end with"));
        driver.press("Ctrl+U");
        driver.submit(rule);
        driver.press(span);
        assert_eq!(driver.jobs().len(), jobs, "{}", driver.screen());
    }
    let saved = driver.cmds.iter().filter(|cmd| matches!(cmd, Cmd::Setup(setup::Job::Save { .. })));
    let saved = format!("{:?}", saved.collect::<Vec<_>>());
    assert!(saved.contains("TOKEN=* make *") && !saved.contains("lint"), "{saved}");
}

#[test]
fn a_model_that_starts_to_plan_stays_confined() {
    let mut driver = sandboxed(Ok("Test."));
    driver.answer(vec![tool_call("a", "EnterPlanMode", json!({}))]);
    driver.answer(vec![tool_call("b", "Bash", json!({"command": "git status"}))]);
    assert_eq!(driver.state().core.shared.policy.mode, Mode::Plan);
    assert!(driver.jobs().last().unwrap().1.terms.sandbox.is_some());
}

#[test]
fn without_a_sandbox_the_footer_says_so_and_commands_ask() {
    let mut driver = sandboxed(Err("No namespaces."));
    driver.answer(vec![tool_call("a", "Bash", json!({"command": "make"}))]);
    let screen = driver.screen();
    assert!(screen.contains("no sandbox: commands ask") && screen.contains("No namespaces."));
    assert!(screen.contains("Run this command?") && driver.jobs().is_empty(), "{screen}");
}

#[test]
fn dont_ask_refuses_what_it_would_ask() {
    let mut boot = boot(80, 24);
    boot.policy.mode = Mode::DontAsk;
    let mut driver = Driver::new(boot);
    driver.submit("go");
    driver.answer(vec![tool_call("a", "Bash", json!({"command": "make"}))]);
    driver.answer(vec![tool_call("b", "Bash", json!({"command": "ls"}))]);
    assert!(format!("{:?}", driver.requests()[1].1.messages).contains("Denied: `make`"));
    assert_eq!(driver.jobs().iter().map(|(_, job)| &*job.call.id).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn lifted_guards_are_listed_and_let_an_unread_file_outside_be_replaced() {
    let accepting = ["--permission-mode", "acceptEdits"];
    for (flags, variables, is_replaced, listed) in [
        (&["--yolo"][..], &[][..], false, 0),
        (&accepting, &["WYCH_NO_READ_BEFORE_WRITE"], false, 1),
        (&accepting, &["WYCH_NO_READ_BEFORE_WRITE", "WYCH_NO_PROJECT_ROOT"], true, 2),
        (&["--unrestricted"], &[], true, 3),
    ] {
        let write = call("Write", json!({"file_path": "~/notes", "content": "new"}));
        let provider = Provider::script([write, say("Done.")]);
        let sandbox = variables.iter().fold(Sandbox::new(&provider), |it, name| it.with(name, "1"));
        sandbox.write("../home/notes", "old");
        let run = sandbox.run(&[&["-p", "go"], flags].concat());
        assert_eq!(sandbox.read("../home/notes").unwrap() == "new", is_replaced, "{run:?}");
        assert_eq!(run.stderr.matches("(WYCH_NO_").count(), listed, "{run:?}");
    }
}
