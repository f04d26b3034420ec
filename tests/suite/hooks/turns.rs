//! Hooks on prompts, turns, compactions and sessions.

use serde_json::json;

use super::{LOG, YOLO, claude, logged, sandbox, told, write};
use crate::harness::{Pty, eventually};
use crate::mock::{Provider, say};

#[test]
fn a_prompt_is_refused_or_sent_with_what_hooks_print() {
    let provider = Provider::script([say("Done.")]);
    let check = "if grep -q password; then echo No secrets >&2; exit 2; fi; echo On branch main";
    let hooks = [("UserPromptSubmit", "", check), ("SessionStart", "startup", "echo Sprint 12")];
    let sandbox = sandbox(&provider, claude(&hooks));
    let run = sandbox.run(&["my password"]);
    assert!(run.code == Some(1) && run.stderr.contains("No secrets"), "{run:?}");
    assert!(
        !sandbox.home.join(".wych/sessions").read_dir().is_ok_and(|mut it| it.next().is_some())
    );
    sandbox.run(&["go"]);
    assert!(
        told(&provider, 0).contains("On branch main") && told(&provider, 0).contains("Sprint 12")
    );
}

#[test]
fn a_stop_hook_keeps_the_turn_going_but_not_for_ever() {
    let provider = Provider::script([say("Done."), say("Really done.")]);
    let once = r#"grep -q '"stop_hook_active":true' || echo '{"decision":"block","reason":"Run the tests"}'"#;
    let run = sandbox(&provider, claude(&[("Stop", "", once)])).run(&["go"]);
    assert!(run.code == Some(0) && told(&provider, 1).contains("Run the tests"));

    let provider = Provider::new(|_| say("Done."));
    let run = sandbox(&provider, claude(&[("Stop", "", "exit 2")])).run(&["go"]);
    assert!(provider.requests().len() == 9 && run.stderr.contains("8 times"), "{run:?}");
}

#[test]
fn a_compaction_cannot_be_blocked_and_hooks_hear_of_both_its_ends() {
    let provider = Provider::script([say("One."), say("The gist.")]);
    let block = format!("{LOG}; exit 2");
    let hooks = [
        ("PreCompact", "manual", &*block),
        ("PostCompact", "", LOG),
        ("SessionStart", "compact", "touch again"),
    ];
    let sandbox = sandbox(&provider, claude(&hooks));
    sandbox.run(&["go"]);
    assert_eq!(sandbox.run(&["-c", "/compact keep names"]).code, Some(0));
    let [before, after] = &logged(&sandbox)[..] else { panic!("{:?}", logged(&sandbox)) };
    assert_eq!(before["custom_instructions"], "keep names");
    assert!(after["compact_summary"].as_str().unwrap().contains("The gist."));
    assert!(sandbox.read("again").is_some());
}

#[test]
fn the_flat_list_has_its_own_payload_names_and_paths() {
    let provider =
        Provider::script([write("doc/../src/a/b.rs", "x"), write("c.rs", "x"), say("Done.")]);
    let sandbox = sandbox(&provider, json!({}));
    let hook = |event, matcher| json!({"event": event, "matcher": matcher, "command": LOG, "timeout": 60_000});
    let hooks = [
        hook("SessionStart", ""),
        hook("UserPromptSubmit", ""),
        hook("PreToolUse", "edit_file|write_file:src/**"),
        hook("PostEdit", "*:/*.rs"),
        hook("Stop", ""),
        hook("SessionEnd", ""),
    ];
    sandbox.write("../home/.wych/hooks.json", json!({ "hooks": hooks }).to_string());
    sandbox.run(&[YOLO, "go"]);
    let log = logged(&sandbox);
    assert_eq!(
        log.iter().map(|it| &it["event"]).collect::<Vec<_>>(),
        hooks.each_ref().map(|it| &it["event"])
    );
    assert_eq!(log[0], json!({"event": "SessionStart", "workingDir": sandbox.project}));
    assert!(log[1]["userPrompt"] == "go" && log[2]["toolName"] == "write_file");
    assert_eq!(log[3]["filePath"], json!(sandbox.project.join("c.rs")));
    assert!(log[4]["finalMessage"] == "Done." && log[5]["endReason"] == "exit");
}

#[test]
fn nothing_waits_for_an_async_hook_and_it_does_not_outlive_wych() {
    let provider =
        Provider::script([super::bash("until [ -s pid ]; do sleep .01; done"), say("Done.")]);
    let sandbox = sandbox(&provider, json!({}));
    let hook = json!({"event": "PreToolUse", "command": "sleep 999 & echo $! > pid; wait; exit 2", "async": true});
    sandbox.write("../home/.wych/hooks.json", json!({ "hooks": [hook] }).to_string());
    assert_eq!(sandbox.run(&[YOLO, "go"]).stdout, "Done.\n");
    let stat = format!("/proc/{}/stat", sandbox.wait_for_line("pid"));
    let is_alive = || std::fs::read_to_string(&stat).is_ok_and(|it| !it.contains(") Z"));
    assert!(eventually(|| (!is_alive()).then_some(())).is_some());
}

#[test]
fn a_new_conversation_ends_one_session_and_starts_another() {
    let provider = Provider::script([say("Done.")]);
    let check = "! grep -q password || exit 2";
    let hooks =
        [("SessionStart", "", LOG), ("SessionEnd", "", LOG), ("UserPromptSubmit", "", check)];
    let sandbox = sandbox(&provider, claude(&hooks));
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.submit("password");
    pty.wait("the prompt, given back", |it| {
        it.contents().contains("Not sent") && it.contents().contains("❯ password")
    });
    pty.send("\x15");
    pty.submit("go");
    pty.wait_for("Done.");
    pty.submit("/clear");
    eventually(|| (logged(&sandbox).len() == 3).then_some(())).unwrap();
    pty.send("\x04");
    assert_eq!(pty.finish(), 0);
    let log = logged(&sandbox);
    let find = |key, word| &log.iter().find(|it| it[key] == word).unwrap()["session_id"];
    assert_eq!(find("source", "startup"), find("reason", "clear"));
    assert_eq!(find("source", "clear"), find("reason", "prompt_input_exit"));
    assert_ne!(find("source", "startup"), find("source", "clear"));
}
