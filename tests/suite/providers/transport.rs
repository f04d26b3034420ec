//! Whole exchanges over HTTP.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use wych::domain::{Api, Block, Delta, ErrorKind, Message, Outcome, Stop, Usage};

use super::{Client, outcome_of, result};
use crate::mock::{APIS, Answer, Gate, KEY, Provider, call, http_error, say};

const TRANSIENT: ErrorKind = ErrorKind::Transient { retry_after: None };

#[tokio::test]
async fn parallel_calls_make_a_round_trip() {
    let usage = Usage {
        input_tokens: 5,
        output_tokens: 7,
        cache_creation_input_tokens: 11,
        cache_read_input_tokens: 13,
    };
    for api in APIS {
        let first = Answer::new().thinking("Two files.").text_in_chunks("Läs båda 🌳", 2);
        let first =
            first.call("Read", json!({"file_path": "a"})).call("Read", json!({})).usage(usage);
        let provider = Provider::script([first, say("Done.")]);
        let mut client = Client::new(&provider, api);

        let reply = client.send().await.unwrap();
        assert_eq!((reply.stop, reply.usage), (Stop::Finished, usage));
        assert!(matches!(&reply.content[0], Block::Thinking { text, .. } if text == "Two files."));
        let message = Message::assistant(reply.content);
        assert_eq!(message.text(), "Läs båda 🌳");
        let calls: Vec<_> = message.calls().collect();
        assert_eq!([&calls[0].input, &calls[1].input], [&json!({"file_path": "a"}), &json!({})]);
        let deltas = client.bursts.concat();
        assert_eq!(
            deltas.iter().filter(|delta| **delta == Delta::Calling("Read".into())).count(),
            2
        );
        assert_eq!(deltas.last(), Some(&Delta::Usage(usage)));

        let results =
            [result(&calls[1].id, Outcome::error("no")), result(&calls[0].id, Outcome::ok("A"))];
        assert_eq!(client.follow_with(results).await.unwrap().content, [Block::text("Done.")]);
        let request = provider.request(1);
        assert_eq!((request.system(), request.tools()), ("Be brief.".to_owned(), vec!["Read"]));
        assert_eq!(request.user_texts(), ["Hello"]);
        let results =
            request.tool_results().into_iter().map(|result| (result.text, result.is_error));
        assert_eq!(Vec::from_iter(results), [("A".to_owned(), false), ("no".to_owned(), true)]);
    }
}

#[tokio::test]
async fn later_requests_use_the_same_connection() {
    for api in APIS {
        let provider = Provider::new(|request| say(request.user_texts().last().unwrap()));
        let mut client = Client::new(&provider, api);
        for word in ["one", "two", "three"] {
            let reply = client.follow_with([Block::text(word)]).await.unwrap();
            assert!(Message::assistant(reply.content).text().ends_with(word));
        }
        assert!(provider.requests().iter().all(|request| request.connection == 0));
    }
}

#[tokio::test]
async fn a_reply_does_not_wait_for_its_response_to_close() {
    let done = "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\ndata: [DONE]\n\n";
    let answer = Answer::new().raw(done).stall(&Gate::default());
    assert_eq!(
        outcome_of(Api::ChatCompletions, answer).await.unwrap().content,
        [Block::text("Hi")]
    );
}

#[tokio::test]
async fn text_and_pings_are_passed_on_while_the_reply_is_unfinished() {
    let gates: [Gate; 3] = Default::default();
    let answer =
        say("Hel").after(&gates[0]).stall(&gates[1]).raw(": ping\n\n").stall(&gates[2]).text("lo");
    let provider = Provider::script([answer]);
    let client = Client::new(&provider, Api::ChatCompletions);
    let (sender, mut receiver) = mpsc::channel(8);
    let reply = tokio::spawn(async move { client.models.request(client.request, sender).await });

    gates[0].open();
    assert_eq!(receiver.recv().await.unwrap(), [Delta::Text("Hel".into())]);
    gates[1].open();
    assert_eq!(receiver.recv().await.unwrap(), []);
    gates[2].open();
    assert_eq!(reply.await.unwrap().unwrap().content, [Block::text("Hello")]);
}

#[tokio::test]
async fn deltas_that_arrive_together_are_merged() {
    let provider = Provider::script([Answer::new().text_in_chunks("0123456789", 1)]);
    let mut client = Client::new(&provider, Api::AnthropicMessages);
    client.send().await.unwrap();
    assert!(
        client.bursts.concat().contains(&Delta::Text("0123456789".into())),
        "{:?}",
        client.bursts
    );
}

#[tokio::test]
async fn arguments_that_are_cut_off_or_malformed_stay_a_string() {
    for api in APIS {
        let answer = call("Read", json!({})).raw_call("Read", "{\"a\": ").raw_call("Read", "[1]");
        let answer = answer.raw_call("Read", "").raw_call("Read", "{}").stop(Stop::OutputLimit);
        let reply = outcome_of(api, answer).await.unwrap();
        assert_eq!(reply.stop, Stop::OutputLimit);
        let inputs: Value =
            Message::assistant(reply.content).calls().map(|call| call.input.clone()).collect();
        assert_eq!(inputs, json!([{}, "{\"a\": ", "[1]", {}, "{}"]));
    }
}

#[tokio::test]
async fn a_stream_that_breaks_is_worth_a_retry() {
    for api in APIS {
        let broken = [
            say("Hi").hang_up(),
            call("Read", json!({})).hang_up(),
            say("Hi").error("overloaded_error", "Overloaded"),
            say("Hi").raw("data: {\"cut\n\n"),
            Answer::new().raw(": nothing\n\n"),
        ];
        for answer in broken {
            assert_eq!(outcome_of(api, answer).await.unwrap_err().kind, TRANSIENT);
        }
        let limited = http_error(429, "Slow down").header("retry-after", "7");
        let retry_after = Some(Duration::from_secs(7));
        assert_eq!(
            outcome_of(api, limited).await.unwrap_err().kind,
            ErrorKind::Transient { retry_after }
        );
    }
}

#[tokio::test]
async fn a_bad_key_says_what_to_set() {
    for api in APIS {
        let provider = Provider::script([]);
        let mut vars = provider.env(api);
        let name = vars[1].0;
        for (key, advice) in [
            ("wrong", format!("rejected the key in {name}. Set it to a valid key")),
            ("", format!("needs a key. Set {name} to a valid key")),
            ("two\nlines", format!("{name} holds a line break")),
        ] {
            vars[1].1 = key.to_owned();
            let error = Client::with(&vars).send().await.unwrap_err();
            assert_eq!(error.kind, ErrorKind::Fatal);
            assert!(error.message.contains(&advice), "{}", error.message);
        }
        assert_eq!(provider.take_refusals().len(), 2);
    }
}

#[tokio::test]
async fn an_auth_token_is_sent_as_a_bearer_and_the_api_key_is_not() {
    let provider = Provider::script([say("Hi")]);
    let mut vars = provider.env(Api::AnthropicMessages);
    vars.push(("ANTHROPIC_AUTH_TOKEN", KEY.to_owned()));
    Client::with(&vars).send().await.unwrap();
    assert!(!provider.request(0).headers.contains_key("x-api-key"));
}

#[tokio::test]
async fn an_error_is_one_short_line_without_the_key() {
    let said = format!("bad\n\u{1b}[2J key {}", KEY.repeat(1000));
    for answer in [http_error(400, &said), say("Hi").error("api_error", &said)] {
        let message = outcome_of(Api::AnthropicMessages, answer).await.unwrap_err().message;
        assert!(message.contains("bad [2J key [redacted]") && message.len() < 1000, "{message}");
        assert!(!message.contains("sk-"), "{message}");
    }
}

#[tokio::test]
async fn a_redirect_is_followed_only_on_the_same_server() {
    let redirect = |to: &str| Answer::new().status(307).header("location", to);
    let elsewhere = Provider::script([]);
    let away = redirect(&format!("{}/v1/messages", elsewhere.url()));
    let provider = Provider::script([redirect("/v1/messages"), say("Hi"), away]);
    let mut client = Client::new(&provider, Api::AnthropicMessages);
    client.send().await.unwrap();
    let error = client.send().await.unwrap_err();
    assert!(
        error.kind == ErrorKind::Fatal && error.message.contains("ANTHROPIC_BASE_URL"),
        "{error:?}"
    );
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_web_page_in_place_of_a_stream_points_at_the_address() {
    let page =
        Answer::new().header("content-type", "text/html; charset=utf-8").raw("<p>Welcome</p>");
    let error = outcome_of(Api::ChatCompletions, page).await.unwrap_err();
    assert!(
        error.kind == ErrorKind::Fatal && error.message.contains("OPENAI_BASE_URL"),
        "{error:?}"
    );
}

#[tokio::test]
async fn rejected_thinking_costs_one_failed_request_and_new_thinking_is_kept() {
    let provider = Provider::new(|request| {
        Answer::new().thinking(&format!("thought {}", request.user_texts().len())).text("Yes.")
    });
    let mut client = Client::new(&provider, Api::AnthropicMessages);
    client.send().await.unwrap();
    client.request.system = "Edited.".into();
    client.follow_with([Block::text("Again")]).await.unwrap();
    client.follow_with([Block::text("Once more")]).await.unwrap();

    assert_eq!(provider.take_refusals(), ["messages.1: bound to a different conversation"]);
    assert_eq!(provider.requests().len(), 4);
    let last = provider.request(3).raw;
    assert!(!last.contains("thought 1") && last.contains("thought 2"), "{last}");
}

#[tokio::test]
async fn a_server_that_always_blames_thinking_is_asked_only_twice() {
    let blame = || http_error(400, "Invalid `signature` in `thinking` block");
    let provider = Provider::script([Answer::new().thinking("Hm.").text("Yes."), blame(), blame()]);
    let mut client = Client::new(&provider, Api::AnthropicMessages);
    client.send().await.unwrap();
    assert_eq!(
        client.follow_with([Block::text("Again")]).await.unwrap_err().kind,
        ErrorKind::Fatal
    );
    assert_eq!(provider.requests().len(), 3);
}
