//! Input far past each limit, most of it endless, is refused by a wych whose memory is capped.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use super::linux::{assert_has, script};
use crate::harness::{Finished, Sandbox};
use crate::mock::{Answer, Provider, call, say};

/// Caps the heap and the stacks of all threads at 400 MB. `huge` makes a file of 5 GB that takes
/// no room, and `deep` JSON that is nested 100,000 times.
const PRELUDE: &str = "ulimit -d 400000
    huge() { mkdir -p \"$(dirname \"$1\")\"; truncate -s 5G \"$1\"; }
    deep() { printf '%100000s' | tr ' ' '['; }";

fn capped(sandbox: &Sandbox, steps: &str) -> Finished {
    script(sandbox, &[], &format!("{PRELUDE}\n{steps}"))
}

#[track_caller]
fn assert_each_says(code: i32, cases: &[(&str, &str)]) {
    let provider = Provider::new(|_| say("Done."));
    for (steps, cause) in cases {
        let run = capped(&Sandbox::new(&provider), steps);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(run.code == Some(code) && said.contains(cause), "{steps}: {run:?}");
    }
}

/// What the model is told of each call.
fn results(calls: &[(&str, Value)], before: &str) -> Vec<String> {
    let answer = calls.iter().fold(Answer::new(), |all, (name, it)| all.call(name, it.clone()));
    let provider = Provider::script([answer, say("Done.")]);
    let run = capped(&Sandbox::new(&provider), &format!("{before}\nwych go --yolo"));
    assert_eq!(run.code, Some(0), "{run:?}");
    provider.request(1).tool_results().into_iter().map(|it| it.text).collect()
}

/// The address of a server whose every response is `start` and then `piece` for ever.
fn endless(kind: &'static str, start: &'static str, piece: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, pieces) = (listener.local_addr().unwrap(), piece.repeat(10_000));
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\n\r\n{start}");
            while stream.write_all(pieces.as_bytes()).is_ok() {}
        }
    });
    format!("http://{address}")
}

#[test]
fn standard_input() {
    let lines = "wych -p --input-format stream-json";
    let message = r#"{"role":"user","content":"'$(printf %09000d 0)'"}"#;
    assert_each_says(
        1,
        &[
            ("yes | wych -p", "over 16 MiB"),
            (&format!("{lines} < /dev/zero"), "over 16 MiB"),
            (&format!("yes '{message}' | {lines}"), "over 16 MiB"),
            (&format!("deep | {lines}"), "recursion limit"),
        ],
    );
    assert_each_says(0, &[("head -c 500M /dev/zero | wych acp", "over 16 MiB")]);
}

#[test]
fn files_that_flags_and_variables_name() {
    let secure = "ANTHROPIC_BASE_URL=${ANTHROPIC_BASE_URL/http/https}";
    assert_each_says(
        1,
        &[
            ("wych go --system-prompt-file /dev/zero", "over the limit of 16 MB"),
            ("wych go --json-schema /dev/zero", "over the limit of 16 MB"),
            ("wych go --mcp-config /dev/zero", "over the limit of 16 MB"),
            (&format!("{secure} WYCH_CA_FILE=/dev/zero wych go"), "over the limit of 16 MB"),
            ("huge a; wych go --settings a", "over the limit of 1 MB"),
            ("huge a; wych replay --verify a", "over the limit of 1024 MB"),
            ("wych go --json-schema <(deep)", "recursion limit"),
            ("wych go --mcp-config <(deep)", "nesting depth"),
            ("deep > a; wych go --settings a", "nesting depth"),
            ("wych transcribe /dev/zero", "not WAV"),
        ],
    );
}

#[test]
fn files_that_are_read_at_the_start() {
    assert_each_says(
        1,
        &[
            ("huge .wych/settings.json; wych go", "over the limit of 1 MB"),
            ("huge .wych/hooks.json; wych go", "over the limit of 1 MB"),
            ("huge ~/.wych/auth.json; wych go", "over the limit of 1 MB"),
        ],
    );
    assert_each_says(
        0,
        &[
            ("huge .mcp.json; wych go", "over the limit of 1 MB"),
            ("deep > .mcp.json; wych go", "nesting depth"),
            ("huge ~/.claude.json; wych go", "over the limit of 64 MB"),
            ("huge .wych/commands/a.md; wych go", "over the limit of 1 MB"),
            ("huge AGENTS.md; wych go", "AGENTS.md was not loaded"),
        ],
    );
}

#[test]
fn files_that_tools_read() {
    let read = |name| ("Read", json!({ "file_path": name }));
    let edit = ("Edit", json!({ "file_path": "line", "old_string": "a", "new_string": "b" }));
    let grep = ("Grep", json!({ "pattern": "b", "path": "line" }));
    let before = r"huge big; head -c 130M /dev/zero | tr '\0' a > line
        printf '\x89PNG\r\n\x1a\n' > a.png; truncate -s 1G a.png
        printf 'GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\x02\x02D\x01\0;' > a.gif";
    let said = results(&[read("big"), edit, grep, read("a.png"), read("a.gif")], before);
    let causes =
        ["limit of 4096 MB", "limit of 128 MB", "could not be read", "limit of 64 MB", "pixels"];
    said.iter().zip(causes).for_each(|(text, cause)| assert_has(text, &[cause]));
}

/// A repository can bring these with it.
#[test]
fn ignore_files_without_an_end() {
    for spoil in ["huge $f", "ln -s /dev/zero $f", "mkfifo $f"] {
        for file in [".gitignore", ".ignore", "sub/.gitignore"] {
            let calls =
                [("Glob", json!({ "pattern": "*.rs" })), ("Bash", json!({ "command": "make" }))];
            let said = results(&calls, &format!("mkdir -p sub/in; touch a.rs; f={file}; {spoil}"));
            assert_has(&said[0], &["a.rs"]);
            assert_eq!(said[0].contains("could not be read"), file.starts_with("sub"), "{said:?}");
        }
    }
}

#[test]
fn an_event_without_an_end_is_not_retried() {
    for url in [
        endless("text/event-stream", "data: ", "aaaaaaaa"),
        endless("text/event-stream", "", &format!("data: {}\n", "a".repeat(99))),
        endless("application/x-ndjson", "", "aaaaaaaa"),
    ] {
        let run = capped(
            &Sandbox::new(&Provider::script([])),
            &format!("ANTHROPIC_BASE_URL={url} wych go"),
        );
        assert!(run.code == Some(1) && !run.stderr.contains("Retry"), "{run:?}");
        assert_has(&run.stderr, &["too large"]);
    }
}

#[test]
fn replies_of_mcp_servers() {
    let with = |server: Value| {
        format!("wych go --mcp-config '{}'", json!({ "mcpServers": { "a": server } }))
    };
    let over_http =
        |kind| with(json!({ "type": "http", "url": endless(kind, "data: ", "aaaaaaaa") }));
    let over_stdio = with(json!({ "command": "cat", "args": ["/dev/zero"] }));
    let over_stdio = over_stdio + r#" --settings '{"mcp_timeout": 2}'"#;
    assert_each_says(
        0,
        &[
            (&over_http("application/json"), "maximum size"),
            (&over_http("text/event-stream"), "MCP server a failed"),
            (&over_stdio, "MCP server a"),
        ],
    );
}

/// The parser takes 127 levels, and a journal adds its own to those of the arguments.
#[test]
fn arguments_too_deep_to_be_saved_are_not_run_and_the_session_stays_whole() {
    let deep = format!(r#"{{"file_path":"a","more":{}{}}}"#, "[".repeat(125), "]".repeat(125));
    let quoted = call("Tool", json!({ "name": "Read", "arguments": deep }));
    let provider = Provider::script([quoted.raw_call("Read", &deep), say("Done."), say("Again.")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("a", "text");
    let run = capped(&sandbox, "wych go && wych -c again");
    assert!(run.code == Some(0) && !run.stderr.contains("damaged"), "{run:?}");
    let results = provider.request(2).tool_results();
    assert!(results.len() == 2 && results.iter().all(|it| it.is_error), "{results:?}");
    assert_has(&results[1].text, &["nested"]);
}
