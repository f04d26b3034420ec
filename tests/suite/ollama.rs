//! A real Ollama, whose default window is smaller than a prompt. `.ci/with-ollama` starts one.

use serde_json::json;
use wych::domain::{Api, Block, ErrorKind, Message, Outcome};

use crate::providers::{Client, result, tool_call};

fn client() -> Client {
    let url = std::env::var("WYCH_TEST_OLLAMA_URL").expect("run this through .ci/with-ollama");
    let mut client = Client::with(&[("OPENAI_BASE_URL", format!("{url}/v1"))]);
    client.request.max_tokens = Some(2);
    client
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_prompt_beyond_the_default_window_is_read_whole() {
    let mut client = client();
    let call = tool_call("a", "Read", json!({"file_path": "a"}));
    client.request.messages.push(Message::assistant(vec![call]).into());
    let reply = client.follow_with([result("a", Outcome::ok("word ".repeat(300)))]).await.unwrap();
    assert!(reply.usage.input_tokens > 300, "{reply:?}");
    assert_eq!(
        (client.request.model.endpoint.api, client.request.model.window),
        (Api::Ollama, 8192)
    );
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_prompt_of_dense_tokens_is_refused_and_not_cut() {
    let error = client().follow_with([Block::text("1234567890".repeat(1000))]).await.unwrap_err();
    assert!(error.kind == ErrorKind::Overflow && error.message.contains("HTTP 400"), "{error:?}");
}
