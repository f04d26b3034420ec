//! What must hold for any history and any way the network cuts a stream.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;
use wych::domain::{Api, Block, Image, Message, ModelRequest, Outcome, Role};

use super::vendors::MODELS;
use super::{
    encoded, greeting, hosted, outcome_of, result, thought, tool_call, user, without_cache_marks,
    written_by,
};
use crate::mock::{Answer, strict, vendors};

const MESSAGES_STREAM: &str = concat!(
    "\u{feff}event: message_start\r\n",
    r#"data: {"type":"message_start","message":{"id":"m","usage":{"input_tokens":3}}}"#,
    "\r\n\r\n: ping\r\n\r\n",
    r#"data:{"type":"content_block_start","index":0,"content_block":{"type":"text"}}"#,
    "\r\r",
    r#"data: {"type":"content_block_delta","index":0,"#,
    "\r\n",
    r#"data: "delta":{"type":"text_delta","text":"träd 🌳"}}"#,
    "\n\n",
    r#"data: {"type":"message_stop"}"#,
);

const CHAT_STREAM: &str = concat!(
    r#"data: {"id":"c","choices":[{"delta":{"content":"träd "}}]}"#,
    "\r\n\r\n: ping\n\ndata:\n\n",
    r#"data: {"choices":[{"delta":{"content":"🌳"},"finish_reason":"stop"}]}"#,
    "\n\ndata: [DONE]\n",
);

const RESPONSES_STREAM: &str = concat!(
    "event: response.output_text.delta\r\n",
    r#"data: {"type":"response.output_text.delta","item_id":"m","delta":"träd 🌳"}"#,
    "\r\n\r\n",
    r#"data: {"type":"response.completed","response":{"id":"r"}}"#,
);

const GEMINI_STREAM: &str = concat!(
    r#"data: {"candidates":[{"content":{"parts":[{"text":"träd "}]}}]}"#,
    "\r\n\r\n",
    r#"data: {"candidates":[{"content":{"parts":[{"text":"🌳"}]},"finishReason":"STOP"}]}"#,
    "\r\n\r\n",
);

const OLLAMA_STREAM: &str = concat!(
    r#"{"message":{"content":"träd "}}"#,
    "\r\n\n",
    r#"{"message":{"content":"🌳"},"done":true}"#,
);

fn block() -> impl Strategy<Value = Block> {
    let text = || select(vec!["", " \n", "word", "\"é\"\n"]);
    let long = "a-call-id-that-is-longer-than-forty-bytes-in-all";
    let id = || select(vec!["", "a", "b", "a.b", "a_b", "call_1", "call_2", "ü", long]);
    let input = select(vec![json!({}), json!({"a": [1]}), json!("{\"a"), json!(null)]);
    let image = Image { media_type: "image/png".into(), width: 1, height: 1, data: "AA==".into() };
    let shown = Outcome { images: vec![image.clone()], ..Outcome::ok("") };
    let apis = select(vec![Api::ChatCompletions, Api::Responses, Api::Gemini]);
    let opaque = r#"{"type":"reasoning","thoughtSignature":"eA==","reasoning_details":[1]}"#;
    prop_oneof![
        Just(Block::Image(image)),
        id().prop_map(move |id| result(id, shown.clone())),
        apis.prop_map(|api| Block::Opaque { api, data: opaque.into() }),
        text().prop_map(Block::text),
        text().prop_map(Block::notice),
        text().prop_map(|text| thought(text, None)),
        Just(thought("Foreign.", Some("c2ln"))),
        (id(), id(), input).prop_map(|(id, name, input)| tool_call(id, name, input)),
        (id(), text()).prop_map(|(id, text)| result(id, Outcome::error(text))),
    ]
}

fn history() -> impl Strategy<Value = Vec<Arc<Message>>> {
    let message =
        (any::<bool>(), prop::collection::vec(block(), 0..5)).prop_map(|(by_user, content)| {
            if by_user { user(content) } else { written_by(&hosted("claude-opus-5"), content) }
        });
    prop::collection::vec(message, 0..8)
}

/// Makes every other reply the model's own, less the seals that it could not have made.
fn request(mut messages: Vec<Arc<Message>>, id: &str) -> ModelRequest {
    let model = hosted(id);
    let is_sealed = |block: &Block| {
        matches!(block, Block::Opaque { .. } | Block::Thinking { signature: Some(_), .. })
    };
    for reply in messages.iter_mut().filter(|it| it.role == Role::Assistant).step_by(2) {
        *reply = written_by(
            &model,
            Vec::from_iter(reply.content.iter().filter(|it| !is_sealed(it)).cloned()),
        );
    }
    ModelRequest { messages, ..greeting(model) }
}

fn bare(request: &ModelRequest) -> String {
    without_cache_marks(&encoded(request))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_history_is_valid_once_repaired(messages in history(), id in select(&MODELS[..])) {
        let request = request(messages, id);
        let body = serde_json::from_str(&encoded(&request)).unwrap();
        prop_assert_eq!(strict::check(request.model.endpoint.api, &body), Ok(()));
        prop_assert_eq!(vendors::check(&request.model.endpoint.vendor, &body), Ok(()));
    }

    #[test]
    fn a_request_extends_the_one_before_it(messages in history(), id in select(&MODELS[..])) {
        let mut request = request(messages, id);
        let whole = bare(&request);
        // Each reply that says something marks where an earlier request ended.
        while let Some(last) = request.messages.pop() {
            let speaks = last.calls().next().is_some() || !last.text().trim().is_empty();
            if last.role == Role::Assistant && speaks {
                let earlier = bare(&request);
                let open = earlier.strip_suffix("]}").unwrap();
                prop_assert!(whole.starts_with(open), "{earlier}\n{whole}");
            }
        }
    }

    #[test]
    fn any_split_of_a_stream_decodes_the_same(
        (api, stream) in select(vec![
            (Api::AnthropicMessages, MESSAGES_STREAM),
            (Api::ChatCompletions, CHAT_STREAM),
            (Api::Responses, RESPONSES_STREAM),
            (Api::Gemini, GEMINI_STREAM),
            (Api::Ollama, OLLAMA_STREAM),
        ]),
        sizes in prop::collection::vec(1..24_usize, 1..8),
    ) {
        let (mut answer, mut rest) = (Answer::new(), stream.as_bytes());
        for size in sizes.into_iter().cycle() {
            let Some(piece) = rest.split_off(..size) else { break };
            answer = answer.raw(piece);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let reply = runtime.block_on(outcome_of(api, answer.raw(rest))).unwrap();
        prop_assert_eq!(reply.content, [Block::text("träd 🌳")]);
    }
}
