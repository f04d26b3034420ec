//! Servers' programs: what they are given, and that they end.

use serde_json::json;

use super::fake::Fake;
use super::{relayed, results, run, set_up};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::KEY;

/// Never answers, and has a child that ignores a polite request to end.
const MUTE: &str = "read -r; (trap '' TERM; exec sleep 600) & echo $$ $! >> pids; wait";

fn pids(sandbox: &Sandbox, starts: usize) -> Vec<String> {
    let all = || Some(Vec::from_iter(sandbox.read("pids")?.split_whitespace().map(str::to_owned)));
    eventually(|| all().filter(|pids| pids.len() == starts * 2)).unwrap()
}

fn assert_gone(pids: &[String]) {
    let lives = |pid| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|it| !it.contains(") Z"))
    };
    assert!(eventually(|| (!pids.iter().any(lives)).then_some(())).is_some(), "{pids:?} live on");
}

#[test]
fn reconnecting_disabling_and_being_killed_each_end_the_whole_tree() {
    let (_provider, sandbox) =
        set_up(json!({ "s": {"command": "bash", "args": ["-c", MUTE]} }), []);
    let mut pty = Pty::wych(&sandbox, &[]);
    pids(&sandbox, 1);
    pty.submit("hello");
    pty.wait_for("Done.");
    pty.submit("/mcp");
    pty.wait_for("connecting");
    for starts in [1, 2] {
        pty.send("r");
        assert_gone(&pids(&sandbox, starts + 1)[..starts * 2]);
    }
    pty.send("d");
    pty.wait_for("disabled");
    assert_gone(&pids(&sandbox, 3));
    pty.send("d");
    let all = pids(&sandbox, 4);
    rustix::process::kill_process(pty.pid(), rustix::process::Signal::KILL).unwrap();
    assert_gone(&all);
}

#[test]
fn broken_servers_are_named_and_hold_up_no_other() {
    let servers = json!({
        "mute": {"command": "bash", "args": ["-c", MUTE]},
        "missing": {"command": "wych-has-no-such-program"},
        "quits": {"command": "bash", "args": ["-c", "echo 'No database.' >&2; exit 3"]},
        "old": {"type": "ws", "url": "http://localhost/sse"},
        "unset": {"command": "bash", "args": ["${NOT_SET}"]},
        "wrong": {"command": "bash", "args": "-c"},
        "good": Fake::with("echo").after("echo 'A banner, which is not JSON.'"),
    });
    let calls = ["mcp__good__echo", "mcp__quits__echo"].map(|name| relayed(name, json!({})));
    let (provider, sandbox) = set_up(servers, calls);
    sandbox.write("../home/.wych/settings.json", r#"{"mcp_timeout": 5}"#);
    let stderr = run(&sandbox, &["--yolo"]).stderr;
    assert_eq!(
        results(&provider),
        ["echo got {}", "!The MCP server quits has no tools now (failed)."]
    );
    for told in [
        "mute failed: it did not connect within 5 s",
        "missing failed: cannot start wych-has-no-such-program",
        "quits failed: it ended (exit status: 3). No database.",
        "old failed: the type `ws` is not supported",
        "unset failed: the variable NOT_SET is not set (in ",
        "wrong failed: `args`: invalid type",
    ] {
        assert!(stderr.contains(told), "{told:?} is not in:\n{stderr}");
    }
    assert_gone(&pids(&sandbox, 1));
}

#[test]
fn a_call_that_crashes_its_server_is_not_repeated_and_the_next_starts_it_again() {
    let fake = Fake::with("crash echo");
    let calls = ["mcp__s__crash", "mcp__s__echo"].map(|name| relayed(name, json!({})));
    let (provider, sandbox) = set_up(json!({ "s": fake.after("echo $$ $$ >> pids") }), calls);
    run(&sandbox, &["--yolo"]);
    let results = results(&provider);
    assert!(results[0].starts_with("!MCP server s failed: it ended"), "{results:?}");
    assert_eq!((results[1].as_str(), fake.heard("tools/call").len()), ("echo got {}", 2));
    assert_gone(&pids(&sandbox, 2));
}

#[test]
fn a_server_gets_a_providers_key_only_if_the_user_passes_it() {
    let entry = |file: &str, env| {
        let mut entry = Fake::with("a").after(&format!("echo \"$ANTHROPIC_API_KEY,$A\" > {file}"));
        entry["env"] = env;
        entry
    };
    let named = json!({ "A": "${ANTHROPIC_API_KEY}" });
    let own = json!({
        "plain": entry("plain", json!({ "A": "${LANG} ${NOT_SET:-or} ${env:LANG}" })),
        "own": entry("own", named.clone()),
    });
    let (_provider, sandbox) = set_up(own, [crate::mock::say("Done.")]);
    sandbox.write(
        ".mcp.json",
        json!({ "mcpServers": {"theirs": entry("theirs", named)} }).to_string(),
    );
    let stderr = run(&sandbox, &["--trust"]).stderr;
    assert_eq!(sandbox.wait_for_line("plain"), ",C.UTF-8 or C.UTF-8");
    assert_eq!(sandbox.wait_for_line("own"), format!(",{KEY}"));
    assert!(
        stderr.contains("ANTHROPIC_API_KEY is a provider's key")
            && sandbox.read("theirs").is_none()
    );

    sandbox.write("../home/.wych/settings.json", r#"{"pass_keys": ["ANTHROPIC_API_KEY"]}"#);
    run(&sandbox, &["--trust"]);
    assert_eq!(sandbox.wait_for_line("theirs"), format!("{KEY},{KEY}"));
}
