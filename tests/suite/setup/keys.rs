//! Keys, the wizard and the doctor, through the binary.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use url::Url;

use super::{AUTH, USER, without};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::{KEY, Provider, call, say};

#[test]
fn a_stored_key_is_private_used_and_removable() {
    let provider = Provider::script([say("ok")]);
    let sandbox = without(Sandbox::new(&provider), "ANTHROPIC_API_KEY");
    assert_eq!(sandbox.pipe(&["auth", "login", "anthropic"], format!("{KEY}\r\n")).code, Some(0));
    assert_eq!(sandbox.project.join(AUTH).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let status = sandbox.run(&["auth", "status"]).stdout;
    assert!(status.contains("auth.json") && !status.contains(KEY), "{status}");
    sandbox.run(&["hi"]);
    assert_eq!(provider.request(0).headers["x-api-key"], KEY);
    sandbox.run(&["auth", "logout"]);
    assert_eq!(sandbox.run(&["auth", "status"]).code, Some(1));
}

#[test]
fn a_trusted_dotenv_gives_a_key_that_no_command_gets() {
    let provider = Provider::script([call("Bash", json!({ "command": "env" })), say("ok")]);
    let sandbox = Sandbox::bare();
    let url = provider.url();
    sandbox.write(
        ".env",
        format!("A=\"\nexport ANTHROPIC_API_KEY='{KEY}'\r\nANTHROPIC_BASE_URL={url}"),
    );
    let run = sandbox.run(&["hi"]);
    assert!(run.code == Some(1) && run.stderr.contains("without --trust: .env"), "{run:?}");
    sandbox.run(&["hi", "--trust", "--yolo"]);
    assert_eq!(provider.request(1).headers["x-api-key"], KEY);
    assert!(!provider.request(1).raw.contains(KEY));
}

#[test]
fn a_dotenv_neither_redirects_nor_copies_a_key_of_the_users() {
    let sandbox = Sandbox::bare().with("ANTHROPIC_API_KEY", KEY);
    let elsewhere = Provider::script([]).url();
    sandbox.write(
        ".env",
        format!("ANTHROPIC_BASE_URL={elsewhere}\nXAI_API_KEY=${{ANTHROPIC_API_KEY}}"),
    );
    let report = sandbox.run(&["doctor", "--trust"]).stdout;
    assert!(report.contains("at api.anthropic.com"), "{report}");
    let report = sandbox.run(&["doctor", "--trust", "--model", "xai/grok"]).stdout;
    assert!(report.contains("Set XAI_API_KEY"), "{report}");
}

#[test]
fn the_wizard_offers_a_running_server_and_remembers_it() {
    let provider = Provider::script([say("hello from here")]);
    provider.tell("/v1/models", json!({ "data": [{ "id": "tiny" }] }));
    let sandbox = Sandbox::bare();
    sandbox.write(USER, json!({ "local_servers": { "vllm": provider.url() } }).to_string());
    let sandbox = without(sandbox, "WYCH_NO_PROBE").with("VLLM_API_KEY", KEY);
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.wait_for("vllm/tiny");
    wych.send("\r");
    eventually(|| sandbox.read(USER).filter(|text| text.contains("vllm/tiny"))).unwrap();
    assert_eq!(sandbox.run(&["hi"]).stdout, "hello from here\n");
}

#[test]
fn a_key_typed_into_the_tui_works_at_once_and_is_never_shown() {
    let provider = Provider::script([say("connected")]);
    let sandbox = without(Sandbox::new(&provider), "ANTHROPIC_API_KEY");
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.submit("/login");
    wych.wait_for("paste a key");
    wych.send("\r");
    wych.wait_for("Key for Anthropic");
    wych.send(&format!("x\x7f\x1b[200~{KEY}\x1b[201~\r"));
    wych.wait_for("Using anthropic/");
    wych.submit("hi there");
    wych.wait_for("connected");
    assert_eq!(provider.request(0).headers["x-api-key"], KEY);
    assert!(!wych.raw().contains(KEY));
}

#[test]
fn signing_in_to_openrouter_proves_the_verifier() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let api = format!("http://{}/api/v1", server.local_addr().unwrap());
    let sandbox = Sandbox::bare().with("OPENROUTER_BASE_URL", &api).with("BROWSER", "true");
    let mut wych = Pty::start(&sandbox, Sandbox::BINARY, &["auth", "login", "openrouter"]);
    wych.wait_for("--paste");
    let page = wych.raw().split_whitespace().find_map(|word| Url::parse(word).ok()).unwrap();
    let query = |name| page.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned();
    assert_eq!((page.path(), &*query("code_challenge_method")), ("/auth", "S256"));

    let callback = Url::parse(&query("callback_url")).unwrap();
    let connect = || TcpStream::connect(("127.0.0.1", callback.port().unwrap())).unwrap();
    let _unused = connect();
    for path in ["/favicon.ico?code=wrong".to_owned(), format!("{}?code=right", callback.path())] {
        let mut browser = connect();
        write!(browser, "GET {path} HTTP/1.1\r\n\r\n").unwrap();
        browser.read_to_end(&mut Vec::new()).unwrap();
    }

    let mut exchange = BufReader::new(server.accept().unwrap().0);
    let mut request = Vec::new();
    exchange.read_until(b'}', &mut request).unwrap();
    let request = String::from_utf8(request).unwrap();
    assert!(request.starts_with("POST /api/v1/auth/keys "));
    let body: Value = serde_json::from_str(request.rsplit('\n').next().unwrap()).unwrap();
    let hash = digest(&SHA256, body["code_verifier"].as_str().unwrap().as_bytes());
    assert_eq!(BASE64_URL_SAFE_NO_PAD.encode(hash), query("code_challenge"));
    assert_eq!(body["code"], "right");
    write!(exchange.into_inner(), "HTTP/1.1 200 OK\r\n\r\n{}", json!({ "key": KEY })).unwrap();
    assert_eq!(wych.finish(), 0);
    assert!(sandbox.read(AUTH).unwrap().contains(KEY));
}

#[test]
fn the_doctor_asks_the_model_only_when_live_and_fails_on_a_fault() {
    let provider = Provider::new(|request| match request.tool_results().pop() {
        Some(result) => say(&result.text),
        None => call("get_code", json!({})),
    });
    let sandbox = Sandbox::new(&provider);
    assert_eq!((sandbox.run(&["doctor"]).code, provider.requests().len()), (Some(0), 0));
    let live = sandbox.run(&["doctor", "--live"]);
    assert!(live.stdout.contains("✓ Live"), "{live:?}");

    let talker = Provider::script([say("no")]);
    let live = Sandbox::new(&talker).run(&["doctor", "--live"]);
    assert!(live.code == Some(1) && live.stdout.contains("called no tool"), "{live:?}");
}

#[test]
fn neither_an_overridden_key_nor_one_that_the_title_cuts_is_saved() {
    let provider = Provider::script([say("ok")]);
    let sandbox = Sandbox::new(&provider);
    let stored = "sk-ant-stored-0123456789abcdefghijklmnopqrstuvwxyz";
    sandbox.pipe(&["auth", "login", "anthropic"], stored);
    sandbox.run(&["--session-id=s", &format!("{}{stored}", "word ".repeat(10))]);
    let journal = sandbox.read("../home/.wych/sessions/s.jsonl").unwrap();
    assert!(journal.contains("word [redacted]") && !journal.contains("sk-ant-stored"), "{journal}");
}

#[test]
fn a_key_variable_named_during_a_run_is_kept_from_commands() {
    let echo = call("Bash", json!({ "command": "echo token:${WORK_TOKEN:-hidden}" }));
    let provider = Provider::script([echo, say("It ran.")]);
    let sandbox = Sandbox::new(&provider).with("WORK_TOKEN", "1").with("WYCH_NO_SIDE_CALLS", "1");
    let mut wych = Pty::wych(&sandbox, &["--yolo"]);
    wych.wait_for("/help");
    let work = json!({ "base_url": provider.url(), "key_variable": "WORK_TOKEN" });
    // The warning shows when the file has been read.
    sandbox.write(USER, json!({ "providers": { "work": work }, "zebra": 1 }).to_string());
    wych.submit("/config reload");
    wych.wait_for("zebra");
    wych.submit("go");
    wych.wait_for("It ran.");
    assert!(provider.request(1).tool_results()[0].text.contains("token:hidden"));
}

#[test]
fn in_tmux_the_doctor_names_the_setting_for_shift_enter() {
    let sandbox = Sandbox::bare();
    assert!(!sandbox.run(&["doctor"]).stdout.contains("extended-keys"));
    let socket = sandbox.home.join("no-server").display().to_string();
    assert!(sandbox.with("TMUX", &socket).run(&["doctor"]).stdout.contains("extended-keys on"));
}
