//! Against the reference server, which `.ci/with-mcp` installs.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{relayed, results, run, set_up};
use crate::harness::eventually;

const PROGRAM: &str = "mcp-server-everything";

fn exercise(mut server: Value) {
    server["roots"] = true.into();
    let tool = |name: &str, arguments| relayed(&format!("mcp__all__{name}"), arguments);
    let calls = [
        tool("echo", json!({"message": "héllo"})),
        tool("get-sum", json!({"a": 2, "b": 3})),
        tool("get-sum", json!({"a": "two"})),
        tool("get-tiny-image", json!({})),
        tool("get-structured-content", json!({"location": "Chicago"})),
        tool("trigger-long-running-operation", json!({"duration": 1, "steps": 2})),
        tool("get-env", json!({})),
        relayed("ReadMcpResource", json!({"server": "all"})),
        relayed(
            "ReadMcpResource",
            json!({"server": "all", "uri": "demo://resource/dynamic/blob/1"}),
        ),
        tool("get-roots-list", json!({})),
    ];
    let (provider, sandbox) = set_up(json!({ "all": server }), calls);
    run(&sandbox.with("PATH", &std::env::var("PATH").unwrap()), &["--allowed-tools=mcp__all"]);
    let results = results(&provider);
    let expected = [
        "Echo: héllo",
        "is 5",
        "!",
        "image",
        "temperature",
        "completed",
        "PATH",
        "demo://",
        "Resource 1",
        "/project",
    ];
    for (result, expected) in results.iter().zip(expected) {
        assert!(result.contains(expected), "{expected:?} is not in {result:?}");
    }
    assert_eq!(results.len(), expected.len());
    assert!(!results[6].contains(crate::mock::KEY));
    assert!(
        provider.requests().pop().unwrap().body.to_string().contains(r#""media_type":"image/png""#)
    );
}

#[test]
#[ignore = "needs server-everything: run .ci/with-mcp"]
fn its_prompt_is_a_command() {
    let (provider, sandbox) = set_up(json!({ "all": {"command": PROGRAM} }), []);
    sandbox
        .with("PATH", &std::env::var("PATH").unwrap())
        .run(&["/mcp__all__args-prompt Oslo Viken"]);
    assert!(provider.request(0).user_texts().concat().contains("in Oslo, Viken"));
}

#[test]
#[ignore = "needs server-everything: run .ci/with-mcp"]
fn over_stdio() {
    exercise(json!({ "command": PROGRAM }));
}

#[test]
#[ignore = "needs server-everything: run .ci/with-mcp"]
fn over_http() {
    over_the_network("streamableHttp", "http", "mcp");
}

#[test]
#[ignore = "needs server-everything: run .ci/with-mcp"]
fn over_sse() {
    over_the_network("sse", "sse", "sse");
}

fn over_the_network(mode: &str, kind: &str, path: &str) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new(PROGRAM);
    command.arg(mode).env_clear().env("PATH", std::env::var("PATH").unwrap());
    command.env("PORT", port.to_string()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let result = std::panic::catch_unwind(|| {
        eventually(|| TcpStream::connect(("127.0.0.1", port)).ok()).unwrap();
        exercise(json!({ "type": kind, "url": format!("http://127.0.0.1:{port}/{path}") }));
    });
    server.kill().unwrap();
    server.wait().unwrap();
    result.unwrap();
}
