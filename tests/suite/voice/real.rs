//! Synthesised speech, a real sound server, the real model and whisper.cpp: see `.ci/with-speech`.

use std::env;
use std::process::Command;

use serde_json::json;

use super::{ALT_V, Web, settings};
use crate::harness::{Pty, Sandbox};
use crate::mock::Provider;

fn given(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is unset: run this through .ci/with-speech"))
}

/// The lines of `tests/suite/voice/speech.txt`, from 1.
fn line(number: usize) -> String {
    format!("{}/{number}.wav", given("WYCH_TEST_SPEECH"))
}

fn run(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn project(sandbox: Sandbox) -> Sandbox {
    sandbox.write("src/parse_config.rs", "struct RetryPolicy; fn load_user_profile() {}");
    sandbox.with("WYCH_VOICE_ENABLED", "1")
}

/// A source of its own on the sound server, at 48 kHz in stereo, that hears what is played.
struct Microphone {
    name: &'static str,
    module: String,
}

impl Microphone {
    fn plug(name: &'static str) -> Self {
        let arguments = format!("sink_name={name} rate=48000 channels=2 norewinds=1");
        let title = format!("sink_properties=device.description={name}");
        Self {
            name,
            module: run("pactl", &["load-module", "module-null-sink", &arguments, &title]),
        }
    }

    fn id(&self) -> String {
        format!("{}.monitor", self.name)
    }

    fn play(&self, file: &str) {
        run("paplay", &["--device", self.name, file]);
    }
}

fn start(sandbox: &Sandbox) -> Pty {
    let mut pty = Pty::wych(sandbox, &[]);
    pty.send(ALT_V);
    pty.wait_for("● 0:0");
    pty
}

#[test]
#[ignore = "needs .ci/with-speech"]
fn speech_goes_through_pulseaudio_and_the_model_into_the_draft() {
    let (provider, microphone) = (Provider::script([]), Microphone::plug("desk"));
    let sandbox = project(Sandbox::new(&provider)).with("PULSE_SERVER", &given("PULSE_SERVER"));
    settings(&sandbox, json!({ "model": given("WYCH_TEST_WHISPER") }));
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.submit("/voice device");
    pty.wait_for("The system's default");
    pty.submit("of desk");
    pty.wait_for("Microphone: Monitor of desk.");
    pty.send(ALT_V);
    pty.wait_for("● 0:0");
    microphone.play(&line(1));
    pty.wait_for("parse_config.rs");
    microphone.play(&line(2));
    pty.send(ALT_V);
    pty.wait_for("load_user_profile");
    pty.wait("the end", |screen| !screen.contents().contains("cancels"));
    assert!(provider.requests().is_empty());
}

#[test]
#[ignore = "needs .ci/with-speech"]
fn a_missing_muted_or_lost_microphone_is_named() {
    let (provider, microphone) = (Provider::script([]), Microphone::plug("headset"));
    let server = Web::transcribing(|_| Ok("Kept.".into()));
    let sandbox = project(Sandbox::new(&provider)).with("WHISPER_ENDPOINT_URL", &server.url);
    let sandbox = sandbox.with("PULSE_SERVER", &given("PULSE_SERVER"));
    let refuses = |device: &str, why: &str| {
        settings(&sandbox, json!({ "device": device }));
        let mut pty = Pty::wych(&sandbox, &[]);
        pty.send(ALT_V);
        pty.wait_for(why);
    };
    refuses("gone", "There is no microphone called gone.");
    run("pactl", &["set-source-mute", &microphone.id(), "1"]);
    refuses(&microphone.id(), "Monitor of headset, is muted.");
    run("pactl", &["set-source-mute", &microphone.id(), "0"]);

    let pty = start(&sandbox);
    pty.wait_for("gives no signal");
    microphone.play(&line(1));
    run("pactl", &["unload-module", &microphone.module]);
    pty.wait_for("was disconnected");
    pty.wait_for("Kept.");
}

#[test]
#[ignore = "needs .ci/with-speech"]
fn the_model_reads_compressed_files_and_detects_the_language() {
    let (sandbox, model) = (project(Sandbox::bare()), given("WYCH_TEST_WHISPER"));
    let [flac, ogg, german] = ["a.flac", "a.ogg", "de.wav"].map(|it| sandbox.home.join(it));
    let [flac, ogg, german] = [&flac, &ogg, &german].map(|it| it.to_str().unwrap());
    run("sox", &[&line(1), "-r", "44100", "-c", "2", flac]);
    run("sox", &[&line(2), ogg]);
    let sentence = "Guten Morgen. Ich habe eine Frage, und ich weiß nicht, was ich machen soll.";
    run("espeak-ng", &["-v", "de", "-s", "140", "-w", german, sentence]);
    let run = sandbox.run(&["transcribe", "--model", &model, flac, ogg, german]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines.len(), 3, "{run:?}");
    for (line, wanted) in lines.into_iter().zip(["parse_config.rs", "load_user_profile", " ich "]) {
        assert!(line.contains(wanted), "{run:?}");
    }
}

#[test]
#[ignore = "needs .ci/with-speech"]
fn whisper_cpp_transcribes() {
    let url = given("WYCH_TEST_WHISPER_URL");
    let sandbox = project(Sandbox::bare()).with("WHISPER_ENDPOINT_URL", &url);
    let run = sandbox.run(&["transcribe", "--language", "en", &line(2)]);
    assert!(run.stdout.contains("load_user_profile"), "{run:?}");
    let wrong = sandbox.with("WHISPER_ENDPOINT_URL", &format!("{url}/v1"));
    assert!(wrong.run(&["transcribe", &line(2)]).stderr.contains("does not transcribe there"));
}

/// ALSA's own plug-in for PulseAudio stands in for a sound card, and wych is not told of the server.
#[test]
#[cfg(feature = "alsa")]
#[ignore = "needs .ci/with-speech"]
fn speech_goes_through_alsa() {
    let (provider, microphone) = (Provider::script([]), Microphone::plug("card"));
    let (server, device) = (given("PULSE_SERVER"), microphone.id());
    let sandbox = project(Sandbox::new(&provider));
    let card = format!("pcm.!default {{ type pulse server \"{server}\" device \"{device}\" }}");
    sandbox.write("alsa.conf", card);
    let configuration = sandbox.project.join("alsa.conf");
    let sandbox = sandbox.with("ALSA_CONFIG_PATH", configuration.to_str().unwrap());
    settings(&sandbox, json!({ "model": given("WYCH_TEST_WHISPER") }));
    let pty = start(&sandbox);
    microphone.play(&line(2));
    pty.wait_for("load_user_profile");
    run("pactl", &["unload-module", &microphone.module]);
}
