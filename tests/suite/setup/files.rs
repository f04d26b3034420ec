//! The settings files and trust, through the binary.

use serde_json::json;

use super::USER;
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::{Provider, call, say};

const PROJECT: &str = ".wych/settings.json";
const LOCAL: &str = ".wych/settings.local.json";

fn touching() -> Provider {
    Provider::new(|request| match request.tool_results().is_empty() {
        true => call("Bash", json!({ "command": "touch made" })),
        false => say("over"),
    })
}

#[test]
fn later_files_win_and_flags_win_over_all() {
    let provider = Provider::new(|_| say("ok"));
    let sandbox = Sandbox::new(&provider);
    let asked = |flags: &[&str]| {
        sandbox.run(&[&["hi"], flags].concat());
        provider.requests().pop().unwrap().body["model"].clone()
    };
    for (file, name) in [(USER, "user"), (PROJECT, "project"), (LOCAL, "local")] {
        sandbox.write(file, format!("\u{feff}// why\r\n{{ \"model\": \"{name}\", }}\r\n"));
        assert_eq!(asked(&["--trust"]), name);
    }
    assert_eq!(asked(&["--trust", "--model", "flag"]), "flag");
    // Which provider gets to see the code is not for a stranger's repository to say.
    assert_eq!(asked(&[]), "user");
}

#[test]
fn a_fault_names_its_file_line_and_key() {
    let provider = Provider::new(|_| say("ok"));
    let sandbox = Sandbox::new(&provider);
    for (text, code, expected) in [
        ("{\n\"idle_timeout\": \"x\"}", 1, ":2: idle_timeout: invalid type"),
        ("{\"permissions\": {\"deny\": [\n\"Read\",\n\"Bash(rm\"]}}", 1, ":3: permissions.deny.1"),
        ("{\"permissions\": []}", 1, ":1: permissions: expected an object"),
        ("{\n\n\"model\": }", 1, ":3: "),
        ("{\n\"modle\": \"x\"}", 0, ":2: modle: no such setting; did you mean `model`?"),
    ] {
        sandbox.write(PROJECT, text);
        let run = sandbox.run(&["hi"]);
        assert!(run.stderr.contains(&format!("{PROJECT}{expected}")), "{run:?}");
        assert_eq!(run.code, Some(code));
    }
}

#[test]
fn saving_keeps_comments_and_spares_a_broken_file() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    let text = "\u{feff}// mine\r\n{\r\n\t\"animations\": true, // calm\r\n}\r\n";
    sandbox.write(USER, text);
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.submit("/config animations false");
    let saved = eventually(|| sandbox.read(USER).filter(|now| now != text));
    assert_eq!(saved.unwrap(), text.replace("true", "false"));

    sandbox.write(USER, "{ \"animations\": [");
    wych.submit("/config idle_timeout 5");
    wych.wait_for("not saved");
    assert_eq!(sandbox.read(USER).unwrap(), "{ \"animations\": [");
}

#[test]
fn a_projects_allow_rules_need_trust_and_its_deny_rules_do_not() {
    let provider = touching();
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(touch *)"]}}"#);
    let run = sandbox.run(&["go"]);
    assert!(run.stderr.contains("--trust: .claude/settings.json: permissions.allow"), "{run:?}");
    sandbox.write(LOCAL, r#"{"permissions": {"deny": ["Bash(touch *)"]}}"#);
    sandbox.run(&["go", "--yolo"]);
    assert_eq!(sandbox.read("made"), None);
    sandbox.write(LOCAL, "");
    sandbox.run(&["go", "--trust"]);
    assert!(sandbox.read("made").is_some());
}

#[test]
fn trust_is_asked_once_applies_at_once_and_is_asked_again_on_change() {
    let provider = touching();
    let sandbox = Sandbox::new(&provider);
    sandbox.write(PROJECT, r#"{"permissions": {"allow": ["Bash(touch *)"]}}"#);
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.wait_for("Trust this folder?");
    wych.send("2");
    wych.wait_for("Settings reloaded.");
    wych.submit("/permissions");
    wych.wait_for("allow  Bash(touch *)");

    sandbox.write(PROJECT, r#"{"animations": false, "permissions": {"allow": ["Bash(touch *)"]}}"#);
    assert!(!sandbox.run(&["go"]).stderr.contains("--trust"));
    assert!(sandbox.read("made").is_some());
    sandbox.write(PROJECT, r#"{"permissions": {"allow": ["Bash"]}}"#);
    Pty::wych(&sandbox, &[]).wait_for("Trust this folder?");
}

#[test]
fn a_folder_and_a_rule_that_the_user_adds_hold_in_the_next_run() {
    let read = call("Read", json!({ "file_path": "../other/note" }));
    let provider = Provider::script([read, say("over")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../other/note", "from outside");
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.submit("/permissions allow Bash(make *)");
    wych.wait_for("Saved for this project");
    wych.submit("/add-dir ../other");
    eventually(|| sandbox.read(LOCAL).filter(|it| it.contains("make") && it.contains("other")))
        .unwrap();
    assert!(!sandbox.run(&["go"]).stderr.contains("--trust"));
    assert!(provider.request(1).tool_results()[0].text.contains("from outside"));
    assert!(sandbox.run(&["go", "--add-dir", "none"]).stderr.contains("none is not a folder"));
}

#[test]
fn the_schema_takes_the_defaults_and_describes_every_key() {
    let schema = serde_json::from_str(&Sandbox::bare().run(&["schema"]).stdout).unwrap();
    let defaults = serde_json::to_value(wych::domain::Settings::default()).unwrap();
    assert!(jsonschema::is_valid(&schema, &defaults));
    assert!(!jsonschema::is_valid(&schema, &json!({ "effort": "hard" })));
    for key in defaults.as_object().unwrap().keys() {
        assert!(schema["properties"][key]["description"].is_string(), "{key}");
    }
}

#[test]
fn completions_work_in_bash_and_the_manual_lists_the_flags() {
    let sandbox = Sandbox::bare();
    let script = sandbox.run(&["completions", "bash"]).stdout
        + "COMP_WORDS=(wych --max-b); COMP_CWORD=1; _wych wych --max-b wych; echo $COMPREPLY";
    sandbox.write("script", script);
    let bash = std::process::Command::new("bash").arg(sandbox.project.join("script")).output();
    assert_eq!(bash.unwrap().stdout, b"--max-budget-usd\n");
    assert!(sandbox.run(&["man"]).stdout.contains(r"\-\-max\-budget\-usd"));
}

#[test]
fn claude_codes_variables_reach_commands_and_its_keys_do_not() {
    let echo =
        crate::mock::call("Bash", json!({ "command": "echo \"$FOO $N [$OPENAI_API_KEY]\"" }));
    let provider = crate::mock::Provider::script([echo, crate::mock::say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    let env = json!({ "FOO": "bar", "N": 1, "OPENAI_API_KEY": "theirs" });
    let settings = json!({ "env": env, "outputStyle": "Explanatory" });
    sandbox.write("../home/.claude/settings.json", settings.to_string());
    assert!(!sandbox.run(&["--yolo", "go"]).stderr.contains("style"));
    assert_eq!(provider.request(1).tool_results()[0].text.trim(), "bar 1 []");
}
