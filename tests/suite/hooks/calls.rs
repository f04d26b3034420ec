//! Hooks around tool calls.

use serde_json::json;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::hooks::{Action, Dialect, Hook, Job, Moment, Ran};
use wych::domain::{Cmd, OpId};

use super::{LOG, YOLO, answers, bash, claude, logged, results, sandbox, told, write};
use crate::harness::{Driver, START, boot, tool_call};
use crate::mock::{KEY, Provider, call, say};

#[test]
fn exit_2_blocks_and_tells_the_model_and_other_failures_only_warn() {
    let provider = Provider::script([bash("touch no"), bash("touch yes"), say("Done.")]);
    let guard =
        "if grep -q 'touch no'; then echo Not that one >&2; exit 2; fi; echo oops >&2; exit 1";
    let sandbox = sandbox(&provider, claude(&[("PreToolUse", "Bash", guard)]));
    let run = sandbox.run(&[YOLO, "--output-format=json", "go"]);
    assert!(sandbox.read("no").is_none() && sandbox.read("yes").is_some());
    assert!(results(&provider)[0].contains("objects: Not that one"));
    assert!(run.stderr.contains("exited with 1: oops"), "{run:?}");
    assert_eq!(run.result()["permission_denials"].as_array().unwrap().len(), 1);
}

#[test]
fn a_hook_gets_claude_codes_payload_and_no_key() {
    let provider = Provider::script([write("a.txt", "x"), bash("false"), say("Done.")]);
    let hooks = [
        ("PreToolUse", "Edit|Write", LOG),
        ("PostToolUse", "", LOG),
        ("PostToolUseFailure", "^Ba", LOG),
        ("SessionStart", "", "env > env"),
    ];
    let sandbox = sandbox(&provider, claude(&hooks));
    let id = sandbox.run(&[YOLO, "--output-format=json", "go"]).result()["session_id"].clone();
    let [before, after, failed] = &logged(&sandbox)[..] else { panic!("{:?}", logged(&sandbox)) };
    assert_eq!(
        before["tool_input"],
        json!({"file_path": sandbox.project.join("a.txt"), "content": "x"})
    );
    assert_eq!((&before["session_id"], &before["cwd"]), (&id, &json!(sandbox.project)));
    assert_eq!(before["permission_mode"], "bypassPermissions");
    assert!(std::path::Path::new(before["transcript_path"].as_str().unwrap()).exists());
    assert_eq!(
        (&after["tool_name"], &after["tool_response"]["success"]),
        (&json!("Write"), &json!(true))
    );
    assert!(failed["hook_event_name"] == "PostToolUseFailure" && failed["error"].is_string());
    assert!(!sandbox.read("env").unwrap().contains(KEY));
}

#[test]
fn an_allow_skips_the_question_but_lifts_no_rule_or_protection() {
    for (event, answer) in [
        ("PreToolUse", json!({"permissionDecision": "allow"})),
        ("PermissionRequest", json!({"decision": {"behavior": "allow"}})),
    ] {
        let calls = [bash("touch a"), bash("mkdir b"), bash("ln -s a c"), write(".claude/x", "")];
        let provider = Provider::script(calls.into_iter().chain([say("Done.")]));
        let mut settings = claude(&[(event, "*", &answers(answer))]);
        settings["permissions"] = json!({"deny": ["Bash(mkdir *)"], "ask": ["Bash(ln *)"]});
        sandbox(&provider, settings).run(&["go"]);
        let denied: Vec<_> = results(&provider).iter().map(|it| it.starts_with("Denied")).collect();
        assert_eq!(denied, [false, true, true, true], "{event}");
    }
}

#[test]
fn the_strictest_decision_stands_in_every_mode() {
    let provider = Provider::script([bash("touch a"), write("b", ""), say("Done.")]);
    let says = |word| answers(json!({"permissionDecision": word, "permissionDecisionReason": "R"}));
    let [allow, ask, deny] = ["allow", "ask", "deny"].map(says);
    let hooks =
        [("PreToolUse", "Write", &*deny), ("PreToolUse", "", &ask), ("PreToolUse", "", &allow)];
    sandbox(&provider, claude(&hooks)).run(&[YOLO, "go"]);
    let results = results(&provider);
    assert!(
        results[0].contains("wants approval: R") && results[1].contains("objects: R"),
        "{results:?}"
    );
}

#[test]
fn new_arguments_are_run_and_judged_in_place_of_the_models() {
    for (command, is_run) in [("echo changed", true), ("touch changed", false)] {
        let provider = Provider::script([bash("echo original"), say("Done.")]);
        let hook = answers(json!({"updatedInput": { "command": command }}));
        sandbox(&provider, claude(&[("PreToolUse", "Bash", &hook)])).run(&["go"]);
        assert!(results(&provider)[0].starts_with(if is_run { "changed" } else { "Denied" }));
        assert!(told(&provider, 1).contains(command));
    }
}

#[test]
fn a_hook_can_end_the_turn_before_any_later_call() {
    let provider = Provider::script([bash("touch a").call("Bash", json!({"command": "touch b"}))]);
    let hook = r#"echo '{"continue": false, "stopReason": "Enough"}'"#;
    let sandbox = sandbox(&provider, claude(&[("PostToolUse", "", hook)]));
    let run = sandbox.run(&[YOLO, "go"]);
    assert!(run.code == Some(1) && run.stderr.contains("ended the turn: Enough"), "{run:?}");
    assert!(sandbox.read("a").is_some() && sandbox.read("b").is_none());
}

#[test]
fn a_condition_picks_commands_and_args_need_no_shell() {
    let provider = Provider::script([bash("echo a"), bash("true && touch b"), say("Done.")]);
    let hook = json!({"command": "tee", "args": ["-a", "${CLAUDE_PROJECT_DIR}/log"], "if": "Bash(touch *)"});
    let sandbox = sandbox(&provider, json!({"hooks": {"PreToolUse": [{ "hooks": [hook] }]}}));
    sandbox.run(&[YOLO, "go"]);
    let [only] = &logged(&sandbox)[..] else { panic!("{:?}", logged(&sandbox)) };
    assert_eq!(only["tool_input"]["command"], "true && touch b");
}

#[test]
fn a_hook_for_edits_sees_each_file_of_a_patch() {
    let patch = "*** Begin Patch\n*** Add File: ok\n+a\n*** Add File: x.lock\n+b\n*** End Patch";
    let provider = Provider::script([call("ApplyPatch", json!({ "input": patch })), say("Done.")]);
    let guard = r#"! grep -q '"file_path":"[^"]*lock"' || exit 2"#;
    let sandbox = sandbox(&provider, claude(&[("PreToolUse", "Edit|Write", guard)]));
    sandbox.run(&[YOLO, "go"]);
    assert!(results(&provider)[0].contains("objects") && sandbox.read("ok").is_none());
}

#[test]
fn a_file_that_a_formatter_or_a_hook_has_changed_can_be_edited_at_once() {
    let edit =
        call("Edit", json!({"file_path": "a b.TXT", "old_string": "two", "new_string": "3"}));
    let format =
        json!({"formatter": {"sed": {"command": "sed -i s/one/1/", "extensions": [".txt"]}}});
    for settings in [format, claude(&[("PostToolUse", "Write", "sed -i s/one/1/ 'a b.TXT'")])] {
        let script =
            [write("a b.TXT", "one two"), edit.clone(), write("c.md", "one"), say("Done.")];
        let provider = Provider::script(script);
        let sandbox = sandbox(&provider, json!({}));
        sandbox.write("../home/.wych/settings.json", settings.to_string());
        sandbox.run(&[YOLO, "go"]);
        assert_eq!(
            [sandbox.read("a b.TXT").unwrap(), sandbox.read("c.md").unwrap()],
            ["1 3", "one"]
        );
        let was_changed: Vec<_> =
            results(&provider).iter().map(|it| it.contains("then changed")).collect();
        assert_eq!(was_changed, [true, false, false]);
    }
}

#[test]
fn the_model_hears_a_failed_formatter_and_a_linter_and_keeps_its_result() {
    let provider = Provider::script([write("a.py", "x"), say("Done.")]);
    let sandbox =
        sandbox(&provider, claude(&[("PostToolUse", "Write", "echo Line 1 is bad >&2; exit 2")]));
    let formatter = json!({"formatter": {"f": {"command": ["false"], "extensions": ["py"]}}});
    sandbox.write("../home/.wych/settings.json", formatter.to_string());
    sandbox.run(&[YOLO, "go"]);
    let told = told(&provider, 1);
    assert!(told.contains("exited with 1") && told.contains("Line 1 is bad"), "{told}");
    assert!(results(&provider)[0].starts_with("Created"));
}

#[test]
fn hooks_apply_to_subagents() {
    let task =
        call("Agent", json!({"description": "d", "prompt": "Do it", "subagent_type": "general"}));
    let provider = Provider::script([task, bash("touch a"), say("Could not."), say("Done.")]);
    let hooks = [
        (
            "SubagentStart",
            "general",
            &*format!("{LOG}; {}", answers(json!({"additionalContext": "Be brief"}))),
        ),
        ("SubagentStart", "explore", LOG),
        ("PreToolUse", "Task", LOG),
        ("PreToolUse", "Bash", &format!("{LOG}; exit 2")),
        ("SubagentStop", "", LOG),
        ("UserPromptSubmit", "", LOG),
    ];
    let sandbox = sandbox(&provider, claude(&hooks));
    sandbox.run(&[YOLO, "go"]);
    let log = logged(&sandbox);
    let events: Vec<_> = log.iter().map(|it| it["hook_event_name"].as_str().unwrap()).collect();
    assert_eq!(
        events,
        ["UserPromptSubmit", "PreToolUse", "SubagentStart", "PreToolUse", "SubagentStop"]
    );
    assert!(log[3]["agent_type"] == "general" && log[4]["last_assistant_message"] == "Could not.");
    assert!(told(&provider, 1).contains("Be brief") && sandbox.read("a").is_none());
}

/// A call that waits for one hook, and that hook's operation.
fn waiting(hook: serde_json::Value) -> (Driver, OpId) {
    let mut boot = boot(80, 24);
    boot.config.layers.run["hooks"] = json!({"PreToolUse": [{ "hooks": [hook] }]});
    let mut wych = Driver::new(boot);
    wych.submit("go");
    wych.answer(vec![tool_call("a", "Read", json!({"file_path": "a"}))]);
    let Some(&Cmd::Hooks(Job::Run { op, .. })) = wych.cmds.last() else { panic!() };
    (wych, op)
}

#[test]
fn a_late_hook_is_ended_and_blocks_only_if_it_says_so() {
    for (on_failure, jobs) in [("continue", 1), ("block", 0)] {
        let (mut wych, op) =
            waiting(json!({"command": "x", "timeout": 2, "onFailure": on_failure}));
        wych.wait(1999);
        assert!(wych.jobs().is_empty());
        wych.wait(1);
        assert!(wych.cmds.contains(&Cmd::Cancel(op)) && wych.jobs().len() == jobs);
        wych.submit("/hooks");
        assert!(wych.screen().contains("timed out after 2 s"));
    }
}

#[test]
fn an_interrupt_ends_the_hook_and_the_call_never_runs() {
    let (mut wych, op) = waiting(json!({"command": "x"}));
    wych.press("Esc");
    wych.send(Msg::Report(op, Report::Hooked(Ran { code: Some(0), ..Ran::default() })));
    assert!(wych.cmds.contains(&Cmd::Cancel(op)) && wych.jobs().is_empty());
    assert!(wych.state().core.is_idle() && wych.state().core.shared.hooks.deadline().is_none());
}

#[test]
fn a_callback_travels_as_a_command_and_a_message() {
    let (mut state, _) = wych::app::init(boot(80, 24), START).unwrap();
    let action = Action::Callback("hook_0".into());
    let hook = Hook::new(Moment::UserPromptSubmit, "", action.clone(), Dialect::Claude);
    state.core.shared.hooks.register(hook);
    state.core.agent.prompt("go");
    let (state, cmds) = wych::app::update(state, START, Msg::Tick);
    let run = cmds.into_iter().find_map(|cmd| match cmd {
        Cmd::Hooks(Job::Run { op, action, payload, .. }) => Some((op, action, payload)),
        _ => None,
    });
    let (op, sent, payload) = run.unwrap();
    assert!(sent == action && payload["prompt"] == "go");
    let stdout = json!({"decision": "block"}).to_string();
    let answer = Report::Hooked(Ran { code: Some(0), stdout, ..Ran::default() });
    let (state, _) = wych::app::update(state, START, Msg::Report(op, answer));
    assert!(state.core.is_idle() && state.core.agent.history().is_empty());
}

#[test]
fn undo_takes_back_what_a_formatter_and_hooks_did_to_a_written_file() {
    let provider = Provider::script([write("a.txt", "one two"), say("Done.")]);
    let hooks = [("PostToolUse", "Write", "sed -i s/two/2/ a.txt"), ("PostEdit", "", "sleep .1")];
    let sandbox = sandbox(&provider, claude(&hooks));
    let format = json!({"formatter": {"f": {"command": "sed -i s/one/1/", "extensions": ["txt"]}}});
    sandbox.write("../home/.wych/settings.json", format.to_string());
    sandbox.run(&[YOLO, "go"]);
    assert_eq!(sandbox.read("a.txt").unwrap(), "1 2");
    let run = sandbox.run(&["-c", "/undo"]);
    assert!(sandbox.read("a.txt").is_none(), "{run:?}");
}
