//! `/managed-agents`, and the manager and budgets that it sets up.

use std::fs;

use serde_json::{Value, json};
use wych::domain::Block;
use wych::domain::setup::KeySource;

use super::{give_key, last, leftovers, play, repository, results, write};
use crate::harness::{Driver, Sandbox, boot, tool_call};
use crate::mock::{Provider, call, say};

fn saved(sandbox: &Sandbox) -> Value {
    let text = fs::read_to_string(sandbox.home.join(".wych/settings.json")).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["managed_agents"].take()
}

fn command(sandbox: &Sandbox, arguments: &str) -> Result<String, String> {
    let run = sandbox.run(&["-p", &format!("/managed-agents {arguments}")]);
    if run.code == Some(0) { Ok(run.stdout) } else { Err(run.stderr) }
}

#[test]
fn each_subcommand_is_saved_or_says_what_is_wrong() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    let command = |arguments| command(&sandbox, arguments);
    assert!(command("setup").unwrap().contains("configure budget-split"));
    assert!(command("enable").unwrap_err().contains("manager-model"));
    for line in [
        "configure manager-model anthropic/claude-opus-4-6",
        "configure executor-model anthropic/claude-sonnet-4-6",
        "configure executor-turns 7",
        "configure concurrent 2",
        "configure isolation on",
        "configure budget-split percentage:20",
        "budget 5.00",
        "enable",
    ] {
        command(line).unwrap();
    }
    let status = command("status").unwrap();
    assert!(status.contains("7 turns each, 2 at once, isolation on"), "{status}");
    assert!(status.contains("(manager $1.00, executors $4.00)"), "{status}");

    let before = saved(&sandbox);
    for (line, why) in [
        ("configure concurrent 17", "1 to 16"),
        ("configure executor-turns 0", "above 0"),
        ("configure isolation maybe", "on or off"),
        ("configure budget-split percentage:100", "1 to 99"),
        ("configure budget-split fixed:1", "fixed:MANAGER:EXECUTOR"),
        ("configure executor-model gemini/any", "GEMINI_API_KEY"),
        ("configure colour red", "Name a parameter"),
        ("budget -1", "dollars"),
        ("budget NaN", "dollars"),
        ("preset google-tiered", "GEMINI_API_KEY"),
        ("preset none", "anthropic-tiered"),
        ("dance", "takes status"),
    ] {
        assert!(command(line).unwrap_err().contains(why), "{line}");
    }
    assert_eq!(saved(&sandbox), before);

    assert!(command("budget 0").unwrap().contains("Budget: no limit"));
    assert!(command("disable").unwrap().contains("are off") && saved(&sandbox)["concurrent"] == 2);
    command("reset").unwrap();
    assert_eq!(saved(&sandbox), Value::Null);
}

#[test]
fn every_preset_has_models_whose_prices_are_known() {
    let keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"];
    let mut boot = boot(80, 24);
    boot.config.found.keys.extend(keys.map(|key| (key.into(), KeySource::Environment)));
    let mut wych = Driver::new(boot);
    wych.submit("/managed-agents budget 1");
    let provider = Provider::script([]);
    let presets = command(&Sandbox::new(&provider), "presets").unwrap();
    for line in presets.lines() {
        let (name, crew) = line.split_once(": ").unwrap();
        wych.send(wych::app::Msg::Paste(format!("/managed-agents preset {name}")));
        wych.press("Enter");
        assert!(
            crew.starts_with(&wych.state().core.agent.setup.model.name())
                && wych.draft().is_empty(),
            "{line}"
        );
    }
    assert_eq!(presets.lines().count(), 6);
    wych.submit("/managed-agents configure executor-model claude-unheard-of");
    assert!(wych.screen().contains("The budget cannot be kept"));
}

#[test]
fn the_manager_only_delegates_to_executors_on_their_own_model() {
    let delegate = call("Agent", json!({ "prompt": "child" }));
    let own = write("own.txt", "x").call("Read", json!({ "file_path": "a.txt" }));
    let provider = play([
        ("lead", vec![own, delegate, say("Over.")]),
        ("child", vec![write("b.txt", "x"), say("Did.")]),
    ]);
    let sandbox = repository(&provider);
    command(&sandbox, "preset anthropic-budget").unwrap();
    sandbox.run(&["-p", "lead", "--yolo"]);

    let (manager, executor) = (last(&provider, "lead"), last(&provider, "child"));
    assert_eq!(
        (&manager.body["model"], &executor.body["model"]),
        (&json!("claude-sonnet-5-6"), &json!("claude-haiku-5-5"))
    );
    assert!(manager.user_texts().concat().contains("Your role: manager"));
    assert!(!executor.tools().contains(&"Agent") && !executor.raw.contains("Your role"));
    assert!(results(&provider, "lead")[..2].iter().all(|told| told.contains("only delegates")));
    assert!(sandbox.read("own.txt").is_none() && sandbox.read("b.txt").is_some());

    fs::remove_file(sandbox.project.join("b.txt")).unwrap();
    command(&sandbox, "configure isolation on").unwrap();
    sandbox.run(&["-p", "lead", "--yolo"]);
    assert!(sandbox.read("b.txt").is_none() && leftovers(&sandbox) == 2);
}

/// Every reply costs $0.0675.
fn managed(more: Value) -> Driver {
    let mut boot = boot(80, 24);
    give_key(&mut boot);
    let terms = &mut boot.config.layers.run["managed_agents"];
    *terms = more;
    terms["enabled"] = true.into();
    (terms["manager_model"], terms["executor_model"]) =
        ("claude-sonnet-4-6".into(), "claude-sonnet-4-6".into());
    Driver::new(boot)
}

/// How many replies each gets, when the manager delegates twice and nobody ever finishes.
fn replies(mut wych: Driver) -> [usize; 3] {
    wych.submit("lead");
    wych.delegate("lead", &["one", "two"]);
    for number in 0.. {
        if wych.state().core.is_idle() {
            break;
        }
        wych.answer(vec![tool_call("a", "NoSuchTool", json!({ "number": number }))]);
    }
    let count =
        |prompt| wych.requests().iter().filter(|it| it.1.messages[0].text() == prompt).count();
    ["lead", "one", "two"].map(count)
}

#[test]
fn each_split_of_the_budget_is_kept() {
    let split = |budget, split| {
        replies(managed(json!({ "budget": budget, "budget_split": split, "concurrent": 1 })))
    };
    assert_eq!(split(0.3, "shared"), [1, 4, 0]);
    assert_eq!(split(1.0, "percentage:80"), [12, 3, 0]);
    assert_eq!(split(0.0, "fixed:0.2:0.1"), [3, 2, 2]);
    assert_eq!(split(0.25, "fixed:0.2:0.1"), [1, 2, 1]);
    assert_eq!(
        replies(managed(
            json!({ "executor_turns": 2, "concurrent": 1, "budget_split": "fixed:0.1:9" })
        )),
        [2, 3, 3]
    );
}

#[test]
fn a_spent_share_is_named_to_the_manager_and_to_the_user() {
    let split = json!({ "budget": 0.1, "budget_split": "percentage:90", "concurrent": 1 });
    let mut wych = managed(split);
    wych.submit("lead");
    wych.delegate("lead", &["one", "two"]);
    wych.answer(vec![tool_call("a", "NoSuchTool", json!({}))]);
    let history = format!("{:?}", wych.state().core.agent.history());
    assert_eq!(history.matches("its share of the budget is spent").count(), 2);
    assert_eq!(history.matches("Start none").count(), 1);
    let screen = wych.screen();
    assert!(screen.contains("the manager has no budget left") && !screen.contains("Start none"));
}

#[test]
fn a_model_that_cannot_be_used_is_named_before_it_is_enabled() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    command(&sandbox, "configure manager-model opus").unwrap();
    let status = command(&sandbox, "configure executor-model gemini/any").unwrap();
    assert!(status.contains("are off") && status.contains("GEMINI_API_KEY"), "{status}");
}

#[test]
fn disabling_gives_the_model_and_the_tools_back() {
    let mut wych = managed(json!({}));
    wych.submit("lead");
    wych.answer(vec![Block::text("Ready.")]);
    wych.submit("/model claude-opus-4-6");
    assert!(wych.screen().contains("manager's model"));
    wych.press("Ctrl+U");
    wych.submit("/managed-agents disable");
    wych.submit("read");
    let request = wych.request_of("lead").1;
    assert_eq!(request.model.id, "claude-sonnet-5-5");
    assert!(format!("{:?}", request.messages.last()).contains("no longer a manager"));
    wych.answer(vec![tool_call("a", "Read", json!({ "file_path": "a" }))]);
    assert_eq!(wych.jobs().len(), 1);
}

#[test]
fn a_configuration_that_cannot_work_stops_the_run_before_any_request() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    fs::create_dir(sandbox.home.join(".wych")).unwrap();
    let settings =
        json!({ "managed_agents": { "enabled": true, "manager_model": "claude-opus-4-6" } });
    fs::write(sandbox.home.join(".wych/settings.json"), settings.to_string()).unwrap();
    let run = sandbox.run(&["-p", "lead"]);
    assert!(run.code == Some(1) && run.stderr.contains("executor-model"), "{run:?}");
}
