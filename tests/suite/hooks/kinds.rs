//! Hooks that are not commands, and what a command can leave for the shell.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use wych::agent::Report;
use wych::domain::Cmd;

use super::{LOG, YOLO, bash, claude, logged, results, sandbox, told};
use crate::harness::{Driver, boot, tool_call};
use crate::mock::{Provider, call, say, site};

fn on(event: &str, hook: Value) -> Value {
    json!({"hooks": { event: [{ "hooks": [hook] }] }})
}

#[test]
fn an_http_hook_gets_the_payload_and_only_the_variables_that_it_lists() {
    let heard = Arc::<Mutex<Vec<String>>>::default();
    let kept = Arc::clone(&heard);
    let base = site::serve(move |visit| {
        heard.lock().unwrap().push(visit.header("authorization").into());
        let payload: Value = serde_json::from_slice(&visit.body).unwrap();
        let status = if payload["tool_input"]["command"] == "touch a" { 200 } else { 500 };
        (status, String::new(), json!({"decision": "block", "reason": "Not a."}))
    });
    let hook = json!({
        "type": "http",
        "url": format!("{base}/a-secret-path"),
        "headers": {"Authorization": "$MINE-${MINE}-$HOME-$ANTHROPIC_API_KEY-$5"},
        "allowedEnvVars": ["MINE", "ANTHROPIC_API_KEY"],
    });
    let provider = Provider::script([bash("touch a"), bash("touch b"), say("Done.")]);
    let sandbox = sandbox(&provider, on("PreToolUse", hook)).with("MINE", "m");
    let run = sandbox.run(&[YOLO, "go"]);
    assert_eq!(*kept.lock().unwrap(), ["m-m---$5"; 2]);
    let blocked = &results(&provider)[0];
    assert!(blocked.contains("Not a.") && !blocked.contains("secret-path"), "{blocked}");
    assert!(run.stderr.contains("it answered 500"), "{run:?}");
    assert!(sandbox.read("a").is_none() && sandbox.read("b").is_some());
}

#[test]
fn a_prompt_hook_keeps_the_turn_going_until_its_model_agrees() {
    let verdict = "```json\n{\"ok\": false, \"reason\": \"Run the {tests}.\"}\n```";
    let provider =
        Provider::script([say("Half."), say(verdict), say("All."), say(r#"{"ok": true}"#)]);
    let hook = json!({"type": "prompt", "prompt": "Under \\$1? $ARGUMENTS", "model": "haiku"});
    assert_eq!(sandbox(&provider, on("Stop", hook)).run(&["mend it"]).stdout, "Half.\nAll.\n");
    let asked = told(&provider, 1);
    assert!(asked.starts_with("Under $1? {") && asked.contains("[User] mend it"), "{asked}");
    assert!(
        provider.request(1).tools().is_empty() && told(&provider, 2).contains("Run the {tests}.")
    );
}

#[test]
fn a_prompt_hook_can_refuse_a_call_and_cannot_allow_one() {
    let no = r#"{"ok": false, "reason": "No."}"#;
    let allow = r#"{"ok": true, "hookSpecificOutput": {"permissionDecision": "allow"}}"#;
    for (answer, goes_on, flag, requests) in
        [(no, false, YOLO, 2), (no, true, YOLO, 3), (allow, false, "--trust", 3)]
    {
        let provider = Provider::script([bash("touch a"), say(answer), say("Done.")]);
        let hook = json!({"type": "prompt", "prompt": "Safe?", "continueOnBlock": goes_on});
        let sandbox = sandbox(&provider, on("PreToolUse", hook));
        sandbox.run(&[flag, "go"]);
        assert!(told(&provider, 1).contains("touch a") && sandbox.read("a").is_none());
        assert_eq!(provider.requests().len(), requests);
    }
}

/// A call that waits for one hook of this type.
fn waiting(kind: &str, budget: Option<f64>) -> Driver {
    let mut boot = boot(80, 24);
    boot.config.layers.run["hooks"] =
        on("PreToolUse", json!({"type": kind, "prompt": "Safe?"}))["hooks"].take();
    boot.config.limits.max_budget_usd = budget;
    let mut wych = Driver::new(boot);
    wych.submit("go");
    let mut reply = crate::harness::reply(vec![tool_call("a", "Read", json!({"file_path": "a"}))]);
    reply.usage.output_tokens = 1000;
    wych.model(Report::Replied(Ok(reply)));
    wych
}

#[test]
fn a_model_is_asked_only_within_the_budget_and_shows_in_the_cost() {
    for kind in ["prompt", "agent"] {
        assert_eq!(waiting(kind, Some(1e-9)).requests().len(), 1);
        let mut wych = waiting(kind, None);
        assert!(wych.requests().len() == 2 && wych.jobs().is_empty());
        wych.answer(vec![wych::domain::Block::text(r#"{"ok": true}"#)]);
        assert_eq!(wych.jobs().len(), 1);
        let run = wych.state().core.shared.hooks.log().next().unwrap();
        assert_eq!(run.result, "passed");
        wych.submit("/cost");
        assert!(wych.screen().contains("Hooks"), "{}", wych.screen());
    }
}

#[test]
fn a_model_that_is_late_or_interrupted_is_cancelled() {
    for kind in ["prompt", "agent"] {
        for is_late in [true, false] {
            let mut wych = waiting(kind, None);
            let op = wych.requests()[1].0;
            if is_late {
                wych.wait(60_000)
            } else {
                wych.press("Esc")
            }
            assert!(wych.cmds.contains(&Cmd::Cancel(op)));
            assert_eq!(wych.jobs().len(), usize::from(is_late));
            assert_eq!(wych.state().core.is_idle(), !is_late);
        }
    }
}

#[test]
fn an_agent_hook_looks_around_under_the_users_guards_and_sets_off_no_model() {
    let provider = Provider::script([
        bash("touch a"),
        call("Read", json!({"file_path": "policy"})),
        say(r#"I read it. {"ok": false, "reason": "It is frozen."}"#),
        say("Done."),
    ]);
    let mut settings = claude(&[("PreToolUse", "Read", LOG), ("SubagentStop", "", LOG)]);
    let agent = json!({"hooks": [{"type": "agent", "prompt": "Does the policy allow it?"}]});
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(agent);
    let sandbox = sandbox(&provider, settings);
    sandbox.write("policy", "Frozen until May.");
    assert_eq!(sandbox.run(&[YOLO, "go"]).stdout, "Done.\n");
    assert!(!provider.request(1).tools().contains(&"Edit"));
    assert!(provider.request(2).tool_results()[0].text.contains("until May"));
    assert!(results(&provider)[0].contains("It is frozen.") && sandbox.read("a").is_none());
    let log = logged(&sandbox);
    assert!(log.len() == 1 && log[0]["agent_type"] == "hook", "{log:?}");
}

#[test]
fn what_session_start_writes_to_the_env_file_is_run_before_each_command() {
    let hooks = [
        ("SessionStart", "", r#"sleep .1; echo 'export A="one two" B=1' >> "$CLAUDE_ENV_FILE""#),
        ("SessionStart", "", r#"printf 'export B=$B.2\r\nf() { echo f; }' >> "$CLAUDE_ENV_FILE""#),
    ];
    let command = "printenv A B; f; echo $LINENO; env | grep -c __WYCH_";
    // Where there is no sandbox, the rule lets it run.
    for flag in [YOLO, "--permission-mode=sandboxed"] {
        let provider = Provider::script([bash(command), say("Done.")]);
        sandbox(&provider, claude(&hooks)).run(&[flag, "--allowed-tools=Bash", "go"]);
        let result = &results(&provider)[0];
        assert!(result.starts_with("one two\n1.2\nf\n1\n0"), "{result}");
    }
}
