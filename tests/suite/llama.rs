//! A tool round trip through a real llama.cpp server. `.ci/with-llama` starts one.

use serde_json::json;
use wych::domain::{Block, Delta, ErrorKind, Message, Outcome, Stop};

use crate::providers::{Client, result, user};

const PROMPT: &str = "Use the Read tool on fruit.txt";

fn clients() -> [Client; 2] {
    let url = std::env::var("WYCH_TEST_LLAMA_URL").expect("run this through .ci/with-llama");
    [("OPENAI_BASE_URL", format!("{url}/v1")), ("ANTHROPIC_BASE_URL", url)].map(|address| {
        let mut client = Client::with(&[address]);
        client.request.messages = vec![user([Block::text(PROMPT)])];
        client.request.max_tokens = Some(64);
        client
    })
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn a_tool_call_and_its_result_make_a_round_trip() {
    for mut client in clients() {
        let message = Message::assistant(client.send().await.unwrap().content);
        let call = message.calls().next().unwrap_or_else(|| panic!("no call in {message:?}"));
        assert_eq!((&*call.name, &call.input), ("Read", &json!({"file_path": "fruit.txt"})));
        assert!(client.bursts.concat().contains(&Delta::Calling("Read".into())));

        let reply = client.follow_with([result(&call.id, Outcome::ok("Bananas."))]).await.unwrap();
        assert!(reply.usage.cache_read_input_tokens > 0, "{reply:?}");
        let answer = Message::assistant(reply.content).text();
        assert!(answer.contains("Bananas"), "{answer}");
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn a_call_cut_by_the_output_limit_cannot_run() {
    for mut client in clients() {
        client.request.max_tokens = Some(24);
        let reply = client.send().await.unwrap();
        assert_eq!(reply.stop, Stop::OutputLimit);
        let message = Message::assistant(reply.content);
        assert!(message.calls().next().is_some_and(|call| call.input.is_string()), "{message:?}");
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn a_prompt_beyond_the_window_is_an_overflow() {
    for mut client in clients() {
        let error = client.follow_with([Block::text("word ".repeat(5000))]).await.unwrap_err();
        assert_eq!(error.kind, ErrorKind::Overflow, "{}", error.message);
    }
}
