//! Which engine is chosen, and what `wych transcribe` sends to a server.

use std::path::Path;

use serde_json::json;
use wych::domain::voice::Engine;
use wych::providers::speech::{Places, engine};

use super::{Web, babble, response, settings, silence, wav};
use crate::harness::Sandbox;

fn sandbox(url: &str) -> Sandbox {
    let sandbox = Sandbox::bare().with("WHISPER_ENDPOINT_URL", url);
    sandbox.write("speech.wav", wav(&babble(1.0, 48_000), 48_000, 2));
    sandbox.write("src/parse_config.rs", "fn load_widget() {}");
    sandbox
}

#[test]
fn the_engine_follows_the_settings_and_keys() {
    const OPENAI: &str =
        "https://api.openai.com/v1/audio/transcriptions gpt-transcribe OPENAI_API_KEY";
    const GROQ: &str =
        "https://api.groq.com/openai/v1/audio/transcriptions whisper-large-v3-turbo GROQ_API_KEY";
    const BASE: &str = "/wych/models/whisper-base";
    let both = &["OPENAI_API_KEY", "GROQ_API_KEY"][..];
    for (voice, set, wanted) in [
        (json!({}), &["ANTHROPIC_API_KEY"][..], BASE),
        (json!({}), both, OPENAI),
        (json!({}), &["GROQ_API_KEY"], GROQ),
        (json!({}), &["OPENAI_API_KEY", "OPENAI_BASE_URL"], BASE),
        (json!({ "engine": "groq" }), both, GROQ),
        (json!({ "engine": "device", "url": "http://box" }), both, BASE),
        (json!({ "model": "Small" }), &[], "/wych/models/whisper-small"),
        (json!({ "model": "~/mine" }), &[], "/home/mine"),
        (json!({ "url": "http://box:8080" }), both, "http://box:8080/inference whisper-1 "),
        (json!({ "url": "https://api.groq.com/openai/v1/" }), both, GROQ),
        (
            json!({ "url": "http://box/asr", "server_model": "big" }),
            &["WHISPER_API_KEY"],
            "http://box/asr big WHISPER_API_KEY",
        ),
        (json!({ "url": "box" }), &[], "WHISPER_ENDPOINT_URL or voice.url must start with"),
        (json!({ "engine": "openai" }), &[], "Set OPENAI_API_KEY"),
    ] {
        let settings = serde_json::from_value(json!({ "voice": voice })).unwrap();
        let var = |name: &str| set.contains(&name).then(|| "http://proxy/v1".to_owned());
        let [project, home, wych_home] = ["/project", "/home", "/wych"].map(Path::new);
        let found = match engine(&settings, &var, Places { project, home, wych_home }) {
            Ok(Engine::Device(weights)) => weights.folder.display().to_string(),
            Ok(Engine::Server(it)) => {
                format!("{} {} {}", it.url, it.model, it.key_name.unwrap_or_default())
            }
            Err(why) => why[..wanted.len()].into(),
        };
        assert_eq!(found, wanted, "{voice}");
    }
}

#[test]
fn a_server_gets_hints_and_its_text_is_spelled() {
    let heard = " [BLANK_AUDIO] Call load widget in\n parse config dot r s.\x1b[31m\n";
    let server = Web::transcribing(|_| Ok(heard.into()));
    let sandbox = sandbox(&server.url).with("WHISPER_API_KEY", "a-key-for-speech");
    sandbox.write(".env", "hidden_secret=1");
    sandbox.write(".gitignore", "built.rs");
    sandbox.write("built.rs", "fn ignored_thing() {}");
    settings(&sandbox, json!({ "glossary": ["Zod"] }));
    let run = sandbox.run(&["transcribe", "speech.wav"]);
    assert_eq!(run.stdout, "Call load_widget in parse_config.rs.\n", "{run:?}");

    let call = &server.with_audio()[0];
    assert_eq!((&*call.path, call.syllables()), ("/inference", Some(5)));
    assert_eq!(call.headers["authorization"], "Bearer a-key-for-speech");
    assert_eq!(call.field("language"), "auto");
    let prompt = call.field("prompt");
    assert!(prompt.ends_with("Zod.") && prompt.contains("widget"), "{prompt}");
    assert!(!prompt.contains("secret") && !prompt.contains("ignored"), "{prompt}");

    let audio = wav(&babble(1.0, 8000), 8000, 1);
    let run =
        sandbox.pipe(&["transcribe", "--no-repository-words", "--language=de-AT", "-"], audio);
    assert_eq!(run.stdout, "Call load widget in parse config dot r s.\n");
    let call = &server.with_audio()[1];
    assert_eq!([call.field("language"), call.field("prompt")], ["de", "Zod."]);
}

#[test]
fn a_file_teaches_the_same_in_any_encoding() {
    let server = Web::transcribing(|_| Ok("Call load widget.".into()));
    let (sandbox, code) = (sandbox(&server.url), "load_widget()\r\n\r\n");
    let utf16 = format!("\u{feff}{code}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{code}").into_bytes(), utf16] {
        sandbox.write("src/parse_config.rs", bytes);
        assert_eq!(sandbox.run(&["transcribe", "speech.wav"]).stdout, "Call load_widget.\n");
    }
}

#[test]
fn openai_gets_the_fields_of_its_current_model() {
    let server = Web::transcribing(|_| Ok("Hallo.".into()));
    let url = format!("{}/v1", server.url);
    let sandbox = sandbox("").with("OPENAI_BASE_URL", &url).with("OPENAI_API_KEY", "key");
    let glossary = ["Zod", "Vec<T>"];
    settings(&sandbox, json!({ "engine": "openai", "language": "de", "glossary": glossary }));
    assert_eq!(
        sandbox.run(&["transcribe", "--no-repository-words", "speech.wav"]).stdout,
        "Hallo.\n"
    );
    let call = &server.with_audio()[0];
    assert_eq!(call.path, "/v1/audio/transcriptions");
    let fields = ["model", "languages[]", "language", "keywords[]"].map(|name| call.field(name));
    assert_eq!(fields, ["gpt-transcribe", "de", "", "Zod"]);
}

#[test]
fn silence_is_not_sent_and_gives_no_text() {
    let server = Web::transcribing(|_| Ok("you".into()));
    let run = sandbox(&server.url).pipe(&["transcribe", "-"], wav(&silence(3.0, 8000), 8000, 1));
    assert_eq!((&*run.stdout, run.code, server.with_audio().len()), ("\n", Some(0), 0));
}

#[test]
fn only_a_passing_failure_is_retried() {
    for (status, tries) in [(503, 3), (400, 1)] {
        let server = Web::transcribing(move |_| Err(status));
        let run = sandbox(&server.url).run(&["transcribe", "speech.wav"]);
        assert_eq!((run.code, server.with_audio().len()), (Some(1), tries));
        assert!(run.stderr.contains("It went wrong."), "{run:?}");
    }
}

#[test]
fn bad_input_names_its_cause() {
    let server = Web::start(|_| response(401, "", ""));
    let sandbox = sandbox(&server.url);
    for it in ["config.json", "tokenizer.json", "model.safetensors"] {
        sandbox.write(&format!("bad/{it}"), "{}");
    }
    for (arguments, cause) in [
        ("speech.wav", "needs a key. Set WHISPER_API_KEY."),
        ("none.wav", "none.wav: No such file"),
        ("src/parse_config.rs", "it is not WAV"),
        ("--language German speech.wav", "takes a code such as en or de, not German"),
        ("--model tiny speech.wav", "--download fetches its 154 MB"),
        ("--model huge speech.wav", "there is no huge/config.json"),
        ("--model bad speech.wav", "config.json: missing field"),
    ] {
        let run = sandbox
            .run(&["transcribe"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
        assert!(run.code == Some(1) && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn an_untrusted_project_cannot_redirect_the_audio() {
    let server = Web::transcribing(|_| Ok("Heard.".into()));
    let sandbox = sandbox("");
    sandbox.write(".wych/settings.json", json!({ "voice": { "url": server.url } }).to_string());
    assert!(sandbox.run(&["transcribe", "speech.wav"]).stderr.contains("Ignored without --trust"));
    assert!(server.calls().is_empty());
    assert_eq!(sandbox.run(&["transcribe", "--trust", "speech.wav"]).stdout, "Heard.\n");
}
