//! Streams as real servers send them, quirks included.

use serde_json::{Value, json};
use wych::domain::{Block, ErrorKind, Message, ModelError, Reply, Stop, Usage};
use wych::providers::Decoder;

use super::{greeting, hosted, thought, tool_call};

/// A string stands for itself. `None` is a stream without a proper end.
fn decode(
    model: &str,
    events: impl IntoIterator<Item = Value>,
) -> Result<Option<Reply>, ModelError> {
    let request = greeting(hosted(model));
    let mut decoder = Decoder::new(&request);
    for event in events {
        decoder.read(&event.as_str().map_or_else(|| event.to_string(), str::to_owned))?;
    }
    Ok(decoder.finish())
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

fn chat(chunks: impl IntoIterator<Item = Value>) -> Reply {
    decode("compatible/any", chunks.into_iter().chain([json!("[DONE]")])).unwrap().unwrap()
}

fn start(index: u64, block: Value) -> Value {
    json!({"type": "content_block_start", "index": index, "content_block": block})
}

fn extend(index: u64, delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": delta})
}

fn messages(events: &[Value], reason: &str) -> Result<Option<Reply>, ModelError> {
    let delta = json!({"stop_reason": reason, "stop_details": {"category": "cyber"}});
    let end = [json!({"type": "message_delta", "delta": delta}), json!({"type": "message_stop"})];
    decode("claude-opus-5", events.iter().cloned().chain(end))
}

#[test]
fn chat_calls_are_told_apart_however_they_are_labelled() {
    let (a, b) = (r#"{"n":1}"#, r#"{"n":2}"#);
    // Each fragment is an index, an id, a name and arguments.
    let streams = json!({
        "interleaved": [[0, "a", "R", "{"], [1, "b", "R", b], [0, null, null, a[1..]]],
        "no index": [[null, "a", "R", ""], [null, null, null, a], [null, "b", "R", b]],
        "index always 0": [[0, "a", "R", a], [0, "b", "R", "{"], [0, null, null, b[1..]]],
        "no id": [[0, null, "R", a], [1, null, "R", b]],
        "neither": [[null, null, "R", a], [null, null, "R", ""], [null, null, null, b]],
        "one id for all": [[0, "a", "R", a], [0, "a", "R", b]],
        "empty later labels": [[0, "a", "R", "{"], [0, "", "", a[1..]], [1, "b", "R", b]],
        "repeated labels": [[0, "a", "R", "{"], [0, "a", "R", a[1..]], [0, "a", "R", ""], [1, "b", "R", b]],
        "an id per fragment": [[0, "a", "R", "{"], [0, "x", null, a[1..]], [1, "b", "R", b]],
        "late name": [[0, "a", null, null], [0, null, "R", a], [1, "b", "R", b]],
        "objects": [[0, "a", "R", {"n": 1}], [1, "b", "R", {"n": 2}], [2, null, "", ""]],
    });
    for (quirk, fragments) in streams.as_object().unwrap() {
        let chunks = fragments.as_array().unwrap().iter().map(|row| {
            let function = json!({"name": row[2], "arguments": row[3]});
            delta(json!({"tool_calls": [{"index": row[0], "id": row[1], "function": function}]}))
        });
        for ending in [None, Some(finish("stop"))] {
            let message = Message::assistant(chat(chunks.clone().chain(ending)).content);
            let calls: Vec<_> = message.calls().collect();
            let found: Value = calls.iter().map(|call| json!([call.name, call.input])).collect();
            assert_eq!(found, json!([["R", {"n": 1}], ["R", {"n": 2}]]), "{quirk}");
            assert!(calls[0].id != calls[1].id && !calls[0].id.is_empty(), "{quirk}");
        }
    }
}

#[test]
fn chat_thinking_is_found_wherever_it_is_sent() {
    let answer = json!({"content": "Yes."});
    let thoughts = json!({"type": "thinking", "thinking": [{"type": "text", "text": "a<b"}]});
    let inline = "\n<think>a<b</think>\n\nYes.";
    let streams = [
        vec![json!({"reasoning": "a<b", "content": null}), answer.clone()],
        vec![json!({"reasoning": "a<b", "reasoning_content": "a<b"}), answer],
        vec![json!({"content": [thoughts, {"type": "text", "text": "Yes."}]})],
        vec![json!({"content": inline})],
        inline.chars().map(|c| json!({"content": c})).collect(),
    ];
    for deltas in streams {
        assert_eq!(
            chat(deltas.into_iter().map(delta)).content,
            [thought("a<b", None), Block::text("Yes.")]
        );
    }
}

#[test]
fn text_that_only_resembles_a_think_tag_is_kept() {
    for text in ["Use <think>x</think>", " <thin", "<thing>", "\n"] {
        assert_eq!(
            chat(text.chars().map(|c| delta(json!({"content": c})))).content,
            [Block::text(text)]
        );
    }
}

#[test]
fn chat_usage_is_found_wherever_it_is_sent() {
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 2, "prompt_cache_hit_tokens": 7});
    let expected =
        Usage { input_tokens: 3, output_tokens: 2, cache_read_input_tokens: 7, ..Usage::default() };
    let holder = json!({"usage": usage});
    for chunk in [json!({"choices": [holder]}), json!({"x_groq": holder}), holder] {
        assert_eq!(chat([finish("stop"), chunk]).usage, expected);
    }
    assert_eq!(chat([finish("stop")]).usage, Usage::default());
}

#[test]
fn chat_needs_a_finish_reason_or_content_and_the_last_marker() {
    let text = delta(json!({"content": "Hi"}));
    assert_eq!(decode("compatible/any", [text.clone()]), Ok(None));
    assert_eq!(decode("compatible/any", [json!("[DONE]")]), Ok(None));
    assert_eq!(
        decode("compatible/any", [text.clone(), finish("stop")]).unwrap().unwrap().stop,
        Stop::Finished
    );
    assert_eq!(chat([text, finish("length"), finish("stop")]).stop, Stop::OutputLimit);
    assert!(matches!(chat([finish("content_filter")]).stop, Stop::Refused(_)));
    assert!(matches!(
        chat([delta(json!({"refusal": "No."})), finish("stop")]).stop,
        Stop::Refused(_)
    ));
}

#[test]
fn errors_inside_a_stream_are_classified() {
    let transient = ErrorKind::Transient { retry_after: None };
    let cases = [
        (finish("error"), transient.clone()),
        (json!({"x_groq": {"error": "over capacity"}}), transient.clone()),
        (json!({"choices": [{"error": {"code": 502, "message": "upstream"}}]}), transient),
        (json!({"error": {"code": "insufficient_quota"}}), ErrorKind::Fatal),
        (json!({"object": "error", "code": 400, "message": "no"}), ErrorKind::Fatal),
        (
            json!({"error": {"code": 500, "message": "Context size has been exceeded."}}),
            ErrorKind::Overflow,
        ),
    ];
    for (chunk, kind) in cases {
        assert_eq!(decode("compatible/any", [chunk.clone()]).unwrap_err().kind, kind, "{chunk}");
    }
}

#[test]
fn messages_blocks_may_overlap_and_unknown_ones_are_skipped() {
    let events = [
        start(0, json!({"type": "thinking", "thinking": ""})),
        start(1, json!({"type": "redacted_thinking", "data": "xyz"})),
        start(2, json!({"type": "text", "text": "H"})),
        start(3, json!({"type": "tool_use", "id": "a", "name": "R"})),
        start(4, json!({"type": "server_tool_use", "id": "b", "name": "web"})),
        start(5, json!({"type": "tool_use", "id": "c", "name": "R", "input": {"n": 2}})),
        json!({"type": "novelty"}),
        extend(4, json!({"type": "input_json_delta", "partial_json": "{}"})),
        extend(3, json!({"type": "input_json_delta", "partial_json": "{\"n\":1}"})),
        extend(2, json!({"type": "citations_delta", "citation": {}})),
        extend(2, json!({"type": "text_delta", "text": "i"})),
        extend(0, json!({"type": "signature_delta", "signature": "sig"})),
    ];
    let expected = [
        thought("", Some("sig")),
        Block::RedactedThinking { data: "xyz".into() },
        Block::text("Hi"),
        tool_call("a", "R", json!({"n": 1})),
        tool_call("c", "R", json!({"n": 2})),
    ];
    assert_eq!(messages(&events, "tool_use").unwrap().unwrap().content, expected);
}

#[test]
fn each_messages_stop_reason_decides_what_becomes_of_the_last_call() {
    let events = [start(0, json!({"type": "tool_use", "id": "a", "name": "R", "input": {}}))];
    let (whole, cut) = (vec![tool_call("a", "R", json!({}))], vec![tool_call("a", "R", json!(""))]);
    let cases = [
        ("end_turn", Stop::Finished, whole.clone()),
        ("stop_sequence", Stop::Finished, whole.clone()),
        ("pause_turn", Stop::Paused, whole),
        ("max_tokens", Stop::OutputLimit, cut.clone()),
        ("model_context_window_exceeded", Stop::OutputLimit, cut),
        ("refusal", Stop::Refused("cyber".into()), vec![]),
    ];
    for (reason, stop, content) in cases {
        let reply = messages(&events, reason).unwrap().unwrap();
        assert_eq!((reply.stop, reply.content), (stop, content), "{reason}");
    }
    assert!(messages(&events, "schema_enforcement_failed").is_err());
    let unstopped = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}});
    assert_eq!(decode("claude-opus-5", [unstopped]), Ok(None));
}

#[test]
fn a_reply_that_never_ends_is_refused() {
    let long = std::iter::repeat(json!(delta(json!({"content": "x".repeat(1 << 20)})).to_string()));
    assert_eq!(decode("compatible/any", long).unwrap_err().kind, ErrorKind::Fatal);
    let many = (0..).map(|index| start(index, json!({"type": "text"})));
    assert_eq!(decode("claude-opus-5", many).unwrap_err().kind, ErrorKind::Fatal);
}
