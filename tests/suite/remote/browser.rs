//! The page in Chromium. `.ci/with-browser` installs it. Screenshots go to `$WYCH_TEST_PICTURES`.

use std::process::Command;

use serde_json::json;

use super::{Relay, started};
use crate::harness::Sandbox;
use crate::mock::{Answer, Gate, Provider, call};
use crate::voice::{Web, babble, wav};

const ANSWER: &str = "## Fixed\n\nThe sum was **off by one**, in `add`:\n\n```python\n\
    def add(a, b):\n    return a + b  # a comment that is much too long for the width of a phone\n```\n\n\
    | Test | Result |\n|---|---|\n| add | passes |\n\n\
    <img src=x onerror=\"document.title='owned'\"> [link](javascript:alert(1))";

fn drive(name: &str, size: &str, through: impl FnOnce(Sandbox) -> Sandbox) {
    let gate = Gate::default();
    let edit = json!({"file_path": "sum.py", "old_string": "b + 1", "new_string": "b"});
    let provider = Provider::script([
        call("Read", json!({"file_path": "sum.py"})),
        call("Edit", edit),
        Answer::new().text_in_chunks(ANSWER, 7),
        Answer::new().text("Thinking it over").stall(&gate),
    ]);
    let whisper = Web::transcribing(|_| Ok("And sum dot p y?".into()));
    let sandbox = Sandbox::new(&provider).with("WYCH_VOICE_ENABLED", "1");
    let sandbox = through(sandbox.with("WHISPER_ENDPOINT_URL", &whisper.url));
    sandbox.write("../home/speech.wav", wav(&babble(3.0, 48_000), 48_000, 1));
    sandbox.write("sum.py", "def add(a, b):\n    return a + b + 1\n");
    let (pty, link) = started(&sandbox, &[]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/drive_page.py");
    let mut python = Command::new(std::env::var("WYCH_TEST_BROWSER_PYTHON").unwrap());
    let status = python.args([script, &link, size, name]).env("HOME", &sandbox.home).status();
    assert!(status.unwrap().success());
    pty.wait_for("Interrupted.");
    assert_eq!(sandbox.read("sum.py").unwrap(), "def add(a, b):\n    return a + b\n");
}

#[test]
#[ignore = "needs Chromium"]
fn directly() {
    drive("direct-phone", "phone", |sandbox| sandbox);
    drive("direct-desktop", "desktop", |sandbox| sandbox);
}

#[test]
#[ignore = "needs Chromium"]
fn through_the_relay() {
    let relay = Relay::start("127.0.0.1");
    drive("relay-phone", "phone", |sandbox| relay.serving(sandbox));
    drive("relay-desktop", "desktop", |sandbox| relay.serving(sandbox));
}

#[test]
#[ignore = "needs Chromium, and listens on this machine's network"]
fn over_tls() {
    drive("tls-phone", "phone", |sandbox| {
        sandbox.write("../home/.wych/settings.json", r#"{"remote_control_address": "0.0.0.0"}"#);
        sandbox
    });
}
