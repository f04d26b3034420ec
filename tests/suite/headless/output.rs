//! What is written, in each format, and what is sent.

use serde_json::json;
use wych::domain::Usage;

use super::{JSON, STREAM};
use crate::harness::Sandbox;
use crate::mock::{APIS, Answer, KEY, Provider, call, http_error, say};

#[test]
fn text_is_the_replies_and_nothing_else() {
    let provider = Provider::script([
        say("Lost").hang_up(),
        say("Looking.").call("Bash", json!({ "command": "printf x" })),
        say("Found it."),
    ]);
    let run = Sandbox::new(&provider).run(&["look"]);
    assert_eq!((run.code, &*run.stdout), (Some(0), "Looking.\nFound it.\n"));
    assert!(run.stderr.starts_with("Retry 1 of 8") && run.stderr.ends_with("[Bash] printf x\n"));
    assert_eq!(provider.request(2).tool_results()[0].text, "x");
}

#[test]
fn stream_json_tells_the_whole_run() {
    for api in APIS {
        let provider = Provider::script([
            http_error(429, "slow down").header("retry-after-ms", "7"),
            Answer::new().thinking("Hm.").call("Read", json!({ "file_path": "missing" })),
            say("It is not there."),
        ]);
        let run = Sandbox::speaking(api, &provider).run(&["-p", "look", STREAM]);
        let events = run.events();
        let kinds: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
        assert_eq!(kinds, ["system", "retry", "assistant", "user", "assistant", "result"]);
        assert!(events.iter().all(|event| event["session_id"] == events[0]["session_id"]));
        let (listed, sent) = (events[0]["tools"].as_array().unwrap(), provider.request(0));
        assert!(sent.tools().iter().all(|it| listed.contains(&json!(it)) != (*it == "Tool")));
        assert_eq!(
            (&events[0]["permissionMode"], &events[1]["delay_ms"]),
            (&json!("default"), &json!(7))
        );

        let (asked, told) = (&events[2]["message"], &events[3]["message"]["content"][0]);
        assert_eq!(asked["model"], events[0]["model"]);
        assert_eq!(asked["content"][0]["thinking"], "Hm.");
        assert_eq!(
            (&told["tool_use_id"], &told["is_error"]),
            (&asked["content"][1]["id"], &json!(true))
        );

        let result = run.result();
        assert_eq!((run.code, &result["subtype"]), (Some(0), &json!("success")));
        assert_eq!(
            (&result["result"], &result["num_turns"]),
            (&json!("It is not there."), &json!(2))
        );
        assert_eq!(result["usage"]["output_tokens"], 20);
    }
}

#[test]
fn cost_counts_each_kind_of_token() {
    let usage = Usage {
        input_tokens: 1000,
        output_tokens: 100,
        cache_creation_input_tokens: 2000,
        cache_read_input_tokens: 10_000,
    };
    let provider = Provider::script([say("Hi.").usage(usage)]);
    let run =
        Sandbox::new(&provider).run(&["run", "hi", "--output", "json", "-m", "claude-sonnet-4-6"]);
    assert_eq!(run.events().len(), 1);
    let cost = run.result()["total_cost_usd"].as_f64().unwrap();
    assert!((cost - (0.003 + 0.0015 + 0.0075 + 0.003)).abs() < 1e-9, "{cost}");
}

#[test]
fn what_would_ask_is_denied_and_listed() {
    let write = || call("Write", json!({ "file_path": "a", "content": "x" }));
    let provider = Provider::script([write(), say("Blocked."), write(), say("Written.")]);
    let sandbox = Sandbox::new(&provider);
    let run = sandbox.run(&["write", JSON]);
    assert_eq!((run.code, sandbox.read("a")), (Some(0), None));
    assert_eq!(run.result()["permission_denials"][0]["tool_input"]["file_path"], "a");
    assert!(run.stderr.starts_with("Denied Write: "));
    assert!(provider.request(1).tool_results()[0].text.contains("do not retry"));

    let run = sandbox.run(&["write", JSON, "--allowed-tools", "Write"]);
    assert_eq!(
        (&run.result()["permission_denials"], sandbox.read("a")),
        (&json!([]), Some("x".into()))
    );
}

#[test]
fn each_mode_allows_what_it_says() {
    let cases: [(&[&str], _); 5] = [
        (&["--permission-mode=default"], (false, false)),
        (&["--permission-mode=plan", "--allowed-tools=Write,Bash"], (false, false)),
        (&["--permission-mode=acceptEdits"], (true, false)),
        (&["--yolo"], (true, true)),
        (&["--yolo", "--disallowed-tools=Bash(sh *)"], (true, false)),
    ];
    for (flags, expected) in cases {
        let both = call("Write", json!({ "file_path": "written", "content": "" }))
            .call("Bash", json!({ "command": "true && sh script" }));
        let provider = Provider::script([both, say("Done.")]);
        let sandbox = Sandbox::new(&provider);
        sandbox.write("script", "touch ran");
        sandbox.run(&[&["go"], flags].concat());
        let found = (sandbox.read("written").is_some(), sandbox.read("ran").is_some());
        assert_eq!(found, expected, "{flags:?}");
    }
}

#[test]
fn structured_output_is_validated_in_depth() {
    let schema = r#"{"type":"object","properties":{"n":{"type":"array","items":{"minimum":1}}}}"#;
    let output = |n| call("StructuredOutput", json!({ "n": [n] }));
    let provider = Provider::script([output(0), output(2), say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("schema.json", format!("\u{feff}{schema}\r\n"));
    let run = sandbox.run(&["count", JSON, "--json-schema", "schema.json"]);
    assert!(provider.request(1).tool_results()[0].is_error);
    assert_eq!(run.result()["structured_output"], json!({ "n": [2] }));
}

#[test]
fn flags_shape_the_prompt_and_the_tools() {
    let provider = Provider::new(|_| say("Hi."));
    let sandbox = Sandbox::new(&provider);
    sandbox.run(&["hi"]);
    let first = provider.request(0);
    assert!(first.system().len() + first.body["tools"].to_string().len() <= 11_000);

    let flags = ["--system-prompt=One.", "--append-system-prompt=Two.", "--tools=Read,bash"];
    sandbox.run(&[&["hi", "--max-tokens=3000"], &flags[..]].concat());
    let second = provider.request(1);
    assert_eq!((&*second.system(), second.tools()), ("One.\n\nTwo.", vec!["Read", "Bash"]));
    assert_eq!(second.body["max_tokens"], 3000);
}

#[test]
fn the_key_reaches_no_command_session_or_log() {
    let provider = Provider::script([
        call("Bash", json!({ "command": "env" })).call("Read", json!({ "file_path": "notes" })),
        http_error(400, &format!("bad request from {KEY}")),
    ]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("notes", KEY);
    let run = sandbox.run(&["go", "--yolo", "--verbose", "--session-id=s"]);
    let environment = provider.request(1).tool_results().remove(0).text;
    let stored = ["logs/wych.log", "sessions/s.jsonl"]
        .map(|name| std::fs::read_to_string(sandbox.home.join(".wych").join(name)).unwrap());
    assert!(environment.contains("HOME=") && stored[0].contains("bad request"));
    for text in [&environment, &run.stderr, &stored[0], &stored[1]] {
        assert!(!text.contains(KEY), "{text}");
    }
}
