//! `--record` and `wych replay`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use wych::app::replay::Trace;

use crate::harness::{Pty, Sandbox};
use crate::mock::{Answer, KEY, Provider, call, say};

const RECORD: [&str; 4] = ["--record", "trace", "--permission-mode", "bypassPermissions"];

fn headless() -> (Provider, Sandbox) {
    let provider = Provider::script([
        call("Write", json!({"file_path": "a.txt", "content": "x"})),
        call("Bash", json!({"command": "echo ran >> log"})),
        say("All **done**."),
    ]);
    let sandbox = Sandbox::new(&provider);
    assert_eq!(sandbox.run(&[&RECORD[..], &["make it"]].concat()).code, Some(0));
    (provider, sandbox)
}

#[test]
fn a_trace_gives_the_same_commands_and_runs_none_of_them() {
    let (provider, sandbox) = headless();
    let mode = fs::metadata(sandbox.project.join("trace")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    fs::remove_dir_all(sandbox.home.join(".wych")).unwrap();
    let run = sandbox.run(&["replay", "--verify", "trace"]);
    assert!(run.code == Some(0) && run.stdout.contains("gave the same"), "{run:?}");

    let mut pty = Pty::wych(&sandbox, &["replay", "trace"]);
    pty.wait_for("All done.");
    pty.wait_for("ended");
    pty.send("g");
    pty.wait("the start", |it| it.contents().contains("0/") && !it.contents().contains("done"));
    pty.send("l");
    pty.wait_for("Replay 1/");
    pty.send("q");
    assert_eq!(pty.finish(), 0);
    assert_eq!((sandbox.read("log").unwrap().as_str(), provider.requests().len()), ("ran\n", 3));
    assert!(!sandbox.home.join(".wych").exists());
}

#[test]
fn a_trace_becomes_a_test() {
    let (_provider, sandbox) = headless();
    let (state, _) = Trace::parse(&sandbox.read("trace").unwrap()).unwrap().verify().unwrap();
    assert_eq!(state.core.agent.history().last().unwrap().text(), "All **done**.");
}

#[test]
fn a_difference_or_damage_is_named_and_a_resaved_or_cut_file_still_plays() {
    let (_provider, sandbox) = headless();
    let trace = sandbox.read("trace").unwrap();
    let verify = |text: &str| {
        sandbox.write("other", text);
        sandbox.run(&["replay", "--verify", "other"])
    };
    assert!(
        verify(&trace.replace("make it", "break it")).stderr.contains("differs.\nThen: Journal")
    );
    assert!(verify(&trace.replacen("{\"msg\"", "{oops", 1)).stderr.contains("line 4 is damaged"));
    assert!(verify("hello").stderr.contains("not a trace"));
    assert_eq!(verify(&format!("\u{feff}{}", trace.replace('\n', "\r\n\r\n"))).code, Some(0));
    assert_eq!(verify(&trace[..trace.len() - 9]).code, Some(0));
}

#[test]
fn only_a_trace_is_replaced() {
    let provider = Provider::script([say("One."), say("Two.")]);
    let sandbox = Sandbox::new(&provider);
    for _ in 0..2 {
        assert_eq!(sandbox.run(&["--record", "trace", "hi"]).code, Some(0));
    }
    sandbox.write("notes", "mine");
    assert!(sandbox.run(&["--record", "notes", "hi"]).stderr.contains("exists"));
    assert_eq!(sandbox.read("notes").unwrap(), "mine");
}

#[test]
fn a_terminal_session_plays_again_as_it_was() {
    let write = call("Write", json!({"file_path": "a.txt", "content": "x"}));
    let provider = Provider::script([write, say("Written.")]);
    let sandbox = Sandbox::new(&provider);
    let mut pty = Pty::wych(&sandbox, &["--record", "trace"]);
    pty.submit("write it");
    pty.wait_for("❯ 1 Yes");
    pty.send("1");
    pty.wait_for("Written.");
    pty.submit("/exit");
    pty.finish();
    assert_eq!(sandbox.run(&["replay", "--verify", "trace"]).stderr, "");
    let mut pty = Pty::wych(&sandbox, &["replay", "trace"]);
    pty.send("G");
    pty.wait_for("Written.");
}

#[test]
fn no_credential_is_recorded_whole_or_in_pieces() {
    const TOKEN: &str = "ghp_abcdefghijklmnop";
    let streamed = Answer::new().text_in_chunks(&format!("{KEY} {TOKEN} Shown."), 3);
    let provider = Provider::script([call("Bash", json!({"command": "echo $GH_TOKEN"})), streamed]);
    let sandbox = Sandbox::new(&provider);
    let settings = json!({"env": {"GH_TOKEN": TOKEN, "A_SECRET": "/JalrXUtnFEMI/K7", "B": "plain-but-private", "DB": "pg://me:pw@db"}});
    sandbox.write("../home/.wych/settings.json", settings.to_string());
    let mut pty = Pty::wych(&sandbox, &RECORD);
    pty.submit(&format!("use {KEY}"));
    pty.wait_for("Shown.");
    let trace = sandbox.read("trace").unwrap();
    let pieces = regex::Regex::new(r#""(?:Char|Text)":"([^"]*)""#).unwrap();
    let joined: String = pieces.captures_iter(&trace).map(|it| it[1].to_owned()).collect();
    assert!(joined.starts_with("use sk-mock-*"), "{joined}");
    for secret in [&KEY[..12], &TOKEN[..12], "me:pw", "JalrXU", "but-private"] {
        assert!(!trace.contains(secret) && !joined.contains(secret), "{secret}");
    }
}

#[test]
fn a_password_in_a_url_is_taken_back_from_keys_pastes_and_streams() {
    let streamed = Answer::new().text_in_chunks("See pg://me:SESAME@db:5432 now. Shown.", 2);
    let provider = Provider::script([streamed]);
    let sandbox = Sandbox::new(&provider);
    let mut pty = Pty::wych(&sandbox, &RECORD);
    pty.send("h://x:80 h://me:ÜBERX\x7fALL@y h://me:\x1b[200~PASTED\x1b[201~");
    pty.submit("@z .");
    pty.wait_for("Shown.");
    let trace = sandbox.read("trace").unwrap();
    let pieces = regex::Regex::new(r#""(?:Char|Text|paste|Paste)":"([^"]*)""#).unwrap();
    let joined: String = pieces.captures_iter(&trace).map(|it| it[1].to_owned()).collect();
    assert!(joined.starts_with("h://x:80 h://***********@y h://****@z .See pg://"), "{joined}");
    assert!(joined.contains("*@db:5432") || joined.contains("redacted@db:5432"), "{joined}");
    for secret in ["SESA", "AME@", "BER", "PASTED"] {
        assert!(!trace.contains(secret) && !joined.contains(secret), "{secret}");
    }
    Trace::parse(&trace).unwrap();
}
