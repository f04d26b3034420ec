//! A tool round trip through a real llama.cpp server. `.ci/with-llama` starts one.

use serde_json::json;
use wych::domain::{Block, Delta, ErrorKind, Message, Outcome, Stop};

use crate::harness::Sandbox;
use crate::providers::vendors::write_settings;
use crate::providers::{Client, result, user};

const PROMPT: &str = "Use the Read tool on fruit.txt";

fn url() -> String {
    std::env::var("WYCH_TEST_LLAMA_URL").expect("run this through .ci/with-llama")
}

fn clients() -> [Client; 2] {
    let url = url();
    [("OPENAI_BASE_URL", format!("{url}/v1")), ("ANTHROPIC_BASE_URL", url)].map(|address| {
        let mut client = Client::with(&[address]);
        client.request.messages = vec![user([Block::text(PROMPT)])];
        client.request.max_tokens = Some(64);
        client
    })
}

#[test]
#[ignore = "needs llama.cpp"]
fn the_binary_reads_a_file_over_each_of_the_three_protocols() {
    for api in ["chat_completions", "responses", "anthropic_messages"] {
        let sandbox = Sandbox::bare();
        write_settings(
            &sandbox,
            json!({"providers": {"llamacpp": {"base_url": url(), "api": api}}}),
        );
        sandbox.write("fruit.txt", "Bananas.");
        // The model is too small for the real system prompt.
        let flags = [
            "--system-prompt",
            "Be brief.",
            "--tools",
            "Read",
            "--max-tokens",
            "64",
            "--max-turns",
            "1",
        ];
        let run = sandbox.run(&[&flags[..], &["--output-format", "stream-json", PROMPT]].concat());
        let events = run.events();
        let mut blocks = events.iter().map(|event| &event["message"]["content"][0]);
        let read = blocks.find(|block| block["type"] == "tool_result");
        assert!(
            read.is_some_and(|it| it["content"].to_string().contains("Bananas.")),
            "{api}: {run:?}"
        );
        assert!(blocks.any(|block| block["type"] == "text"), "{api}: {run:?}");
        assert!(run.result()["usage"]["output_tokens"].as_u64() > Some(0), "{api}: {run:?}");
    }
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
        assert_eq!(client.request.model.window, 4096);
    }
}
