//! The real TUI, with a command for a microphone and a scripted server for an engine.

use super::{ALT_V, Web, babble, response, silence, wav};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::Provider;

/// Plays the file, and goes on with silence as a microphone would.
pub const ENDLESS: &str =
    "echo $$ >pid; cat speech.wav; while sleep 0.1; do head -c 9600 /dev/zero; done";

pub fn sandbox(provider: &Provider, server: &Web, command: &str, mut audio: Vec<u8>) -> Sandbox {
    let sandbox = Sandbox::new(provider)
        .with("WYCH_VOICE_ENABLED", "1")
        .with("WHISPER_ENDPOINT_URL", &server.url)
        .with("WYCH_VOICE_COMMAND", command);
    // A stream does not know its length.
    [4..8, 40..44].into_iter().for_each(|length| audio[length].fill(0xff));
    sandbox.write("speech.wav", audio);
    sandbox.write("parse_config.rs", "");
    sandbox
}

fn start(server: &Web, command: &str, audio: Vec<u8>) -> (Pty, Sandbox, Provider) {
    let provider = Provider::script([]);
    let sandbox = sandbox(&provider, server, command, audio);
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.send(ALT_V);
    (pty, sandbox, provider)
}

pub fn word() -> Vec<u8> {
    wav(&babble(1.0, 48_000), 48_000, 2)
}

#[test]
fn text_appears_while_the_key_is_held_and_letting_go_ends_the_recorder() {
    let server = Web::transcribing(|_| Ok("Open parse config dot r s.".into()));
    let (mut pty, sandbox, _provider) = start(&server, ENDLESS, word());
    pty.wait_for("Open parse_config.rs.");
    pty.wait_for(&format!("to {} · Alt+V stops", &server.url["http://".len()..]));
    pty.wait_for("● 0:03");
    assert!(pty.raw().contains("\x1b[=3;1u"));
    pty.send("\x1b[118;3:3u");
    pty.wait("the end", |screen| !screen.contents().contains("cancels"));
    assert!(
        pty.raw().contains("\x1b[=1;1u") && pty.screen().contents().contains("parse_config.rs")
    );
    let pid = rustix::process::Pid::from_raw(sandbox.wait_for_line("pid").parse().unwrap());
    assert!(eventually(|| rustix::process::test_kill_process(pid.unwrap()).err()).is_some());
}

#[test]
fn five_minutes_with_a_long_pause_and_failures_lose_nothing() {
    let sentence = [babble(5.0, 16_000), silence(0.6, 16_000)].concat();
    let audio = [sentence.repeat(26), silence(10.0, 16_000), sentence.repeat(26)].concat();
    let (mut calls, mut syllables) = (0, 0);
    // Once so that wych retries, and later so often that it gives up.
    let server = Web::transcribing(move |call| {
        calls += 1;
        if matches!(calls, 2 | 5..=7) {
            return Err(500);
        }
        let first = syllables;
        syllables += call.syllables().unwrap();
        Ok(format!("S{first} E{syllables}"))
    });
    let command = "cat speech.wav; while [ ! -e end ]; do sleep 0.1; head -c 320 /dev/zero; done";
    let (mut pty, sandbox, _provider) = start(&server, command, wav(&audio, 16_000, 1));
    pty.resize(120, 40);
    pty.wait_for("Your speech is kept.");
    sandbox.write("end", "");
    pty.wait_for(&format!("E{}", 52 * 25));
    let screen = pty.screen().contents();
    let marks = regex::Regex::new(r"\b[SE](\d+)").unwrap();
    let marks: Vec<_> = marks.captures_iter(&screen).map(|it| it[1].to_owned()).collect();
    assert!(
        marks[0] == "0" && marks[1..marks.len() - 1].chunks(2).all(|it| it[0] == it[1]),
        "{screen}"
    );
}

#[test]
fn a_server_that_cannot_transcribe_is_found_before_any_speech() {
    let server = Web::start(|_| response(404, "", ""));
    let (pty, _sandbox, _provider) = start(&server, ENDLESS, wav(&[], 48_000, 1));
    pty.wait_for("does not transcribe there (404 Not Found)");
    pty.wait("the end", |screen| !screen.contents().contains("cancels"));
}

#[test]
fn a_recorder_that_fails_is_named_with_its_cause() {
    let server = Web::transcribing(|_| Ok("Kept.".into()));
    for (command, audio, shown) in [
        ("no-such-recorder", word(), &["The voice command failed", "found"][..]),
        ("echo words", word(), &["wrote nothing usable: it is not WAV"]),
        ("cat speech.wav; echo unplugged >&2; exit 1", word(), &["unplugged", "Kept."]),
        (ENDLESS, wav(&[], 48_000, 1), &["The microphone gives no signal."]),
    ] {
        let (pty, _sandbox, _provider) = start(&server, command, audio);
        shown.iter().for_each(|text| pty.wait_for(text));
    }
}
