//! The Agent SDK's protocol. `tests/clients/test_sdk.py` has more, through the SDK itself.

use serde_json::{Value, json};

use super::peer::{ASKS, DUPLEX, Peer};
use super::{bash, obedient, question};
use crate::harness::Sandbox;
use crate::mock::{APIS, Answer, Provider};

#[test]
fn changed_arguments_run_unasked_but_not_past_a_deny_rule() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::sdk(&sandbox, &[ASKS, "--disallowedTools=Bash(touch denied)"]);
    program.say(json!([bash("touch a"), bash("touch b")]).to_string());
    for command in ["touch other", "touch denied"] {
        program.reply(json!({ "behavior": "allow", "updatedInput": { "command": command } }));
    }
    assert!(program.report()["results"][1].as_str().unwrap().starts_with("Denied"));
    let made = ["a", "b", "other", "denied"].map(|name| sandbox.read(name).is_some());
    assert_eq!(made, [false, false, true, false]);
}

#[test]
fn a_request_that_needs_no_answer_any_more_is_withdrawn_and_a_late_answer_does_nothing() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::sdk(&sandbox, &[ASKS]);
    program.say(json!([bash("touch a")]).to_string());
    let id = program.next("control_request")["request_id"].take();
    program.control(json!({ "subtype": "interrupt" }));
    assert_eq!(program.next("result")["terminal_reason"], "aborted_streaming");
    program.say(json!([bash("touch b")]).to_string());
    let late =
        json!({ "subtype": "success", "request_id": id, "response": { "behavior": "allow" } });
    program.send(json!({ "type": "control_response", "response": late }));
    program.reply(json!({ "behavior": "deny", "message": "Not today." }));
    assert_eq!(program.report()["results"][1], "Denied: Not today.");
    assert!(program.seen.contains(&json!({ "type": "control_cancel_request", "request_id": id })));
    assert_eq!(
        (sandbox.read("a"), sandbox.read("b"), program.finish().code),
        (None, None, Some(0))
    );
}

#[test]
fn a_program_that_leaves_is_not_waited_for() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    assert_eq!(Peer::sdk(&sandbox, &[]).finish().code, Some(0));

    let mut program = Peer::sdk(&sandbox, &[ASKS]);
    program.say(json!([bash("touch a"), bash("touch b"), question()]).to_string());
    program.next("control_request");
    drop(program.child.stdin.take());
    assert_eq!(program.next("result")["permission_denials"].as_array().unwrap().len(), 3);
    assert_eq!((sandbox.read("a"), program.finish().code), (None, Some(0)));
}

#[test]
fn partial_messages_add_up_to_the_reply_with_every_api() {
    for api in APIS {
        let input = json!({ "file_path": "a" });
        let reply = Answer::new().text_in_chunks("Läs 🌳 först", 2).call("Read", input.clone());
        let lost = Answer::new().text("Lost").hang_up();
        let provider = Provider::script([lost, reply, Answer::new().text("Done.")]);
        let flags = ["go", "--output-format=stream-json", "--include-partial-messages"];
        let events = Sandbox::speaking(api, &provider).run(&flags).events();

        let events = events.iter().skip_while(|it| it["type"] != "retry").skip(1);
        let events = events.take_while(|it| it["type"] != "assistant").map(|it| &it["event"]);
        let (mut kinds, mut blocks) = (Vec::new(), [String::new(), String::new()]);
        for event in events {
            let piece = event["delta"]["text"].as_str().or(event["delta"]["partial_json"].as_str());
            match piece {
                Some(piece) => blocks[event["index"].as_u64().unwrap() as usize] += piece,
                None => kinds.push(event["type"].as_str().unwrap()),
            }
        }
        let block = "content_block_start content_block_stop";
        let expected = format!("message_start {block} {block} message_delta message_stop");
        assert_eq!(
            (kinds.join(" "), blocks),
            (expected, ["Läs 🌳 först".into(), input.to_string()])
        );
    }
}

#[test]
fn a_run_that_cannot_start_says_why_to_the_first_request() {
    let sandbox = Sandbox::bare();
    for (flag, cause) in [
        ("--verbose", "No model is set up"),
        ("--plugin-dir=a", "(plugins) is not supported"),
        ("--permission-prompt-tool=mcp__a__b", "can_use_tool"),
        ("--settings={\"levitate\":true}", "levitate"),
        ("--settings=gone.json", "no file gone.json"),
        ("--setting-sources=moon", "`moon`"),
        ("--resume-session-at=a", "--fork-session"),
        ("--system-prompt-file=gone.md", "gone.md"),
    ] {
        let mut program = Peer::start(&sandbox, &[DUPLEX[0], DUPLEX[1], flag]);
        let error = program.control(json!({ "subtype": "initialize" }))["error"].take();
        assert!(error.as_str().is_some_and(|it| it.contains(cause)), "{flag}: {error}");
        assert_eq!(program.finish().code, Some(1));
    }
}

#[test]
fn a_command_runs_unless_it_needs_a_screen_or_the_prompt_is_verbatim() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::sdk(&sandbox, &[]);
    program.say("/rename Tidy up");
    assert_eq!(program.next("result")["result"], "Renamed to: Tidy up");
    program.say("/vim");
    assert_eq!(program.next("result")["errors"], json!(["/vim works only in the terminal."]));
    let message = json!({ "role": "user", "content": "/rename Other" });
    program.send(json!({ "type": "user", "message": message, "client_composed": true }));
    assert_eq!(program.report()["texts"].as_array().unwrap().last().unwrap(), "/rename Other");
}

#[test]
fn setting_sources_choose_settings_and_instructions_and_settings_adds_to_them() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    sandbox.write("AGENTS.md", "Mind the project. @more.md");
    sandbox.write("more.md", "Mind the import.");
    sandbox.write(".claude/settings.json", r#"{"permissions":{"deny":["Grep"]}}"#);
    sandbox.write("given.json", "\u{feff}{\"permissions\":\r\n\r\n{\"deny\":[\"Glob\"]}}\r\n");
    let seen = |flags: &[&str]| {
        let mut program = Peer::sdk(&sandbox, flags);
        program.say("hi");
        let report = program.report();
        let offers = |tool| report["tools"].as_array().unwrap().contains(&Value::from(tool));
        (
            report["system"].as_str().unwrap().matches("Mind the").count(),
            offers("Grep"),
            offers("Glob"),
        )
    };
    assert_eq!(seen(&["--setting-sources=user,project"]), (2, false, true));
    assert_eq!(seen(&["--setting-sources=", "--settings", "given.json"]), (0, true, false));
    assert_eq!(seen(&["--settings", r#"{"permissions":{"deny":["Glob"]}}"#]), (2, false, false));
}

#[test]
fn a_skill_is_offered_and_called_unless_the_prompt_is_verbatim_or_the_project_is_left_out() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".claude/commands/greet.md", "Say good morning.\n\nThen bow.");
    for (sources, is_verbatim) in [("project", false), ("project", true), ("user", false)] {
        let mut program = Peer::sdk(&sandbox, &["--setting-sources", sources]);
        let message = json!({ "role": "user", "content": "/greet" });
        program.send(json!({ "type": "user", "message": message, "client_composed": is_verbatim }));
        let commands = program.next("system")["slash_commands"].take();
        assert_eq!(commands.as_array().unwrap().contains(&json!("greet")), sources == "project");
        let told = program.report()["texts"].take();
        let is_expanded = |text: &Value| text.as_str().unwrap().contains("Then bow.");
        let was_called = told.as_array().unwrap().iter().any(is_expanded);
        assert_eq!(was_called, sources == "project" && !is_verbatim, "{told}");
    }
}

#[test]
fn initialize_sets_the_system_prompt_and_no_prompt_runs_while_it_stands_refused() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::start(&sandbox, &DUPLEX);
    program
        .control(json!({ "subtype": "initialize", "systemPrompt": ["Lost."], "toolAliases": {} }));
    program.say("hi");
    assert!(program.next("result")["errors"][0].as_str().unwrap().contains("toolAliases"));
    assert!(provider.requests().is_empty());

    let again =
        json!({ "subtype": "initialize", "systemPrompt": ["A", "B"], "appendSystemPrompt": "C" });
    assert_eq!(program.control(again)["subtype"], "success");
    program.say("hi");
    assert_eq!(program.report()["system"], "A\n\nB\n\nC");
}
