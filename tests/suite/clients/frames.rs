//! Malformed and oversized frames get an error, and the conversation goes on.

use serde_json::{Value, json};

use super::peer::{ASKS, Peer};
use super::{bash, obedient};
use crate::harness::Sandbox;

fn huge() -> String {
    "x".repeat(17 << 20)
}

fn junk() -> [(Vec<u8>, &'static str); 6] {
    [
        (b"{oops".into(), "not valid JSON"),
        (b"[1, 2]".into(), "not a JSON object"),
        (b"\xc3\x28".into(), "not UTF-8"),
        (b"{\"a\":\"\\ud800\"}".into(), "not valid JSON"),
        ("[".repeat(100_000).into(), "not valid JSON"),
        (huge().into(), "over 16 MiB"),
    ]
}

fn mentions(text: &Value, cause: &str) -> bool {
    text.as_str().is_some_and(|text| text.contains(cause))
}

#[test]
fn an_sdk_is_told_of_each_bad_frame() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::sdk(&sandbox, &[]);
    let unknown = (br#"{"type":"telepathy"}"#.into(), "type telepathy");
    for (line, cause) in junk().into_iter().chain([unknown]) {
        program.send_raw(&line);
        let event = program.next("system");
        assert!(
            event["subtype"] == "protocol_error" && mentions(&event["error"], cause),
            "{event}"
        );
    }
    let image = json!([{ "type": "image", "source": { "type": "base64", "data": "AAAA" } }]);
    let document = json!([{ "type": "document", "source": { "data": "AAAA" } }]);
    for (content, cause) in
        [(json!(huge()), "16 MiB"), (json!(" "), "empty"), (image, "PNG"), (document, "`content`")]
    {
        program.say(content);
        assert!(mentions(&program.next("result")["errors"][0], cause), "{cause}");
    }
    for (request, cause) in [
        (json!({ "subtype": "set_model", "model": huge() }), "16 MiB"),
        (json!({ "subtype": "set_model", "model": 7 }), "`model`"),
        (json!({ "subtype": "levitate" }), "levitate"),
        (json!(null), "`subtype`"),
    ] {
        assert!(mentions(&program.control(request)["error"], cause), "{cause}");
    }
    program.send_raw(
        b"\r\n\xef\xbb\xbf{\"type\":\"user\",\"message\":{\"role\":\"user\",\"content\":\"hi\"}}\r",
    );
    assert_eq!(program.report()["texts"].as_array().unwrap().last().unwrap(), "hi");
    assert_eq!((program.finish().code, provider.requests().len()), (Some(0), 1));
}

#[test]
fn a_bad_answer_from_an_sdk_denies_the_call() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut program = Peer::sdk(&sandbox, &[ASKS]);
    program.say(json!([bash("touch a"), bash("touch b"), bash("touch c")]).to_string());
    program.reply(json!({ "behavior": "allow", "updatedInput": { "command": huge() } }));
    program.reply(json!({ "behavior": "allow", "updatedInput": "touch b" }));
    program.reply(json!({ "behavior": "maybe" }));
    let results = program.report()["results"].take();
    for (at, cause) in ["16 MiB", "`updatedInput`", "`behavior`"].into_iter().enumerate() {
        assert!(mentions(&results[at], cause), "{results}");
    }
    assert!(["a", "b", "c"].iter().all(|name| sandbox.read(name).is_none()));
}

#[test]
fn an_editor_is_told_of_each_bad_frame() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    for (line, cause) in junk().into_iter().chain([(b"{}".into(), "`method`")]) {
        editor.send_raw(&line);
        let answer = editor.until(|it| it["error"].is_object());
        assert!(answer["id"].is_null() && mentions(&answer["error"]["message"], cause), "{answer}");
    }
    let prompt = |block: Value| json!({ "sessionId": session, "prompt": [block] });
    let audio = json!({ "type": "audio", "data": "", "mimeType": "audio/wav" });
    let image = json!({ "type": "image", "data": "not base64", "mimeType": "image/png" });
    let cwd = &sandbox.project;
    for (method, params, code, cause) in [
        ("session/prompt", prompt(json!({ "type": "text", "text": huge() })), -32700, "16 MiB"),
        ("session/prompt", prompt(json!({ "type": "text" })), -32602, "prompt[0]"),
        ("session/prompt", prompt(json!({ "type": "text", "text": "" })), -32602, "empty"),
        ("session/prompt", prompt(audio), -32602, "text, images and files"),
        ("session/prompt", prompt(image), -32603, "base64"),
        ("session/prompt", json!({ "sessionId": "other" }), -32002, "not open"),
        ("session/prompt", json!(7), -32602, "`sessionId`"),
        ("session/new", json!({ "cwd": "here", "mcpServers": [] }), -32602, "absolute"),
        ("session/new", json!([]), -32602, "Invalid params"),
        ("session/load", json!({ "sessionId": "gone", "cwd": cwd }), -32002, "No session gone"),
        ("session/delete", json!({ "sessionId": "../a" }), -32602, "session id"),
        ("session/set_mode", json!({ "sessionId": session, "modeId": "x" }), -32602, "modes are"),
        ("levitate", json!({}), -32601, "levitate"),
    ] {
        let error = editor.call(method, params)["error"].take();
        assert!(error["code"] == code && mentions(&error["message"], cause), "{cause}: {error}");
    }

    let asked = editor.prompt(&session, json!([bash("touch a"), "Went on."]));
    editor.grant("session/request_permission", json!(huge()));
    assert_eq!(editor.answer_to(asked)["result"]["stopReason"], "end_turn");
    assert!(editor.text("agent_message_chunk") == "Went on." && sandbox.read("a").is_none());
    assert_eq!(editor.finish().code, Some(0));
}
