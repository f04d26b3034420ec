//! Commands and hooks, and that none outlives wych.

use std::io::Read;
use std::net::TcpListener;

use serde_json::json;

use crate::mock::{Answer, Provider, call};
use crate::{eventually, results, sandbox};

fn bash(command: &str) -> Answer {
    call("Bash", json!({ "command": command }))
}

#[test]
fn a_command_gives_its_output_its_exit_code_and_its_directory() {
    let (sandbox, results) = results(&["--yolo"], |sandbox| {
        sandbox.write("a folder/keep", "");
        vec![
            bash(r#"printf '%s\n' 'a\\b "é"' "[$ANTHROPIC_API_KEY]"; echo two >&2; exit 3"#),
            bash("cd 'a folder'"),
            bash(&format!(": {}; echo here >made", "x".repeat(40_000))),
            call("Bash", json!({ "command": "while :; do :; done", "timeout": 1000 })),
        ]
    });
    assert!(results[0].starts_with("a\\\\b \"é\"\n[]\ntwo\n"), "{results:?}");
    assert!(results[0].contains("Exit code 3"), "{results:?}");
    assert_eq!(sandbox.read("a folder/made").as_deref(), Some("here\n"), "{results:?}");
    assert!(results[3].contains("Timed out"), "{results:?}");
}

#[test]
fn undo_takes_back_a_command() {
    let (sandbox, results) = results(&["--yolo"], |sandbox| {
        sandbox.write("src/a", "old\n");
        vec![bash("for f in src/a b; do echo new >$f; done")]
    });
    assert_eq!(sandbox.read("src/a").unwrap(), "new\n", "{results:?}");
    let run = sandbox.run(&["-c", "-p", "/undo"]);
    assert_eq!([sandbox.read("src/a"), sandbox.read("b")], [Some("old\n".into()), None], "{run:?}");
}

#[test]
fn a_hook_gets_its_command_as_it_was_written() {
    let (sandbox, _) = results(&[], |sandbox| {
        let hook = json!({ "type": "command", "command": r#"printf %s 'a\\b "c"' >said"# });
        let settings = json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [hook] }] } });
        sandbox.write("../home/.claude/settings.json", settings.to_string());
        Vec::new()
    });
    assert_eq!(sandbox.read("said").unwrap(), r#"a\\b "c""#);
}

#[test]
fn a_command_ends_when_wych_is_killed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let provider = Provider::script([bash(&format!("read -r line </dev/tcp/127.0.0.1/{port}"))]);
    let sandbox = sandbox(&provider);
    let mut wych = sandbox.spawn(&["-p", "go", "--yolo"]);
    drop(wych.stdin.take());
    listener.set_nonblocking(true).unwrap();
    let (mut held, _) = eventually(|| listener.accept().ok()).expect("the command never ran");
    held.set_nonblocking(true).unwrap();
    wych.kill().unwrap();
    wych.wait().unwrap();
    let is_open = |read: &std::io::Result<usize>| {
        read.as_ref().is_err_and(|it| it.kind() == std::io::ErrorKind::WouldBlock)
    };
    assert!(eventually(|| Some(held.read(&mut [0])).filter(|it| !is_open(it))).is_some());
}

#[cfg(windows)]
#[test]
fn what_windows_lacks_is_named() {
    let provider = Provider::script([bash("echo"), crate::mock::say("Done.")]);
    let sandbox = sandbox(&provider).with("WYCH_BASH", r"C:\missing\bash.exe");
    sandbox.run(&["-p", "go", "--yolo"]);
    let result = provider.request(1).tool_results().remove(0);
    assert!(result.is_error && result.text.contains("WYCH_BASH names"), "{result:?}");
    assert!(sandbox.run(&["doctor"]).stdout.contains("no sandbox on Windows"));
}
