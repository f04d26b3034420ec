//! Learning a server's real window, and never letting it cut a prompt.

use std::sync::Arc;

use serde_json::{Value, json};
use wych::domain::{Api, Block, ErrorKind, Model, Usage};

use super::Client;
use super::vendors::{ask, everywhere};
use crate::mock::{Provider, call, say};

fn listing(entry: Value) -> (&'static str, Value) {
    ("/v1/models", json!({"data": [entry]}))
}

fn shown(parameters: &str) -> (&'static str, Value) {
    let info = json!({"general.architecture": "qwen3", "qwen3.context_length": 262_144});
    ("/api/show", json!({"model_info": info, "parameters": parameters, "capabilities": ["tools"]}))
}

fn lm_studio(instances: Value) -> (&'static str, Value) {
    ("/api/v1/models", json!({"models": [{"key": "default", "loaded_instances": instances}]}))
}

/// What a server behind `OPENAI_BASE_URL` is found to be.
async fn learned(facts: &[(&str, Value)]) -> Arc<Model> {
    let provider = Provider::new(|_| say("Hi"));
    facts.iter().for_each(|(path, answer)| provider.tell(path, answer.clone()));
    let mut client = Client::new(&provider, Api::ChatCompletions);
    client.send().await.unwrap();
    let asked = provider.questions();
    client.follow_with([Block::text("Again")]).await.unwrap();
    assert_eq!(provider.questions(), asked, "it asked twice");
    client.request.model
}

#[tokio::test]
async fn each_kind_of_server_is_asked_in_its_own_way() {
    let ollama = || listing(json!({"id": "default:latest", "owned_by": "library"}));
    let loaded = |window: u64| {
        ("/api/ps", json!({"models": [{"name": "default:latest", "context_length": window}]}))
    };
    let props = ("/props", json!({"default_generation_settings": {"n_ctx": 8192}}));
    let instance = json!([{"id": "default", "config": {"context_length": 12_000}}]);
    let cases = [
        (vec![], "openai", 128_000),
        (vec![listing(json!({"id": "default", "context_length": 9000}))], "openai", 9000),
        (
            vec![listing(json!({"id": "default", "owned_by": "vllm", "max_model_len": 5000}))],
            "vllm",
            5000,
        ),
        (vec![listing(json!({"id": "a.gguf", "owned_by": "llamacpp"})), props], "llamacpp", 8192),
        (
            vec![listing(json!({"owned_by": "organization_owner"})), lm_studio(instance)],
            "lmstudio",
            12_000,
        ),
        (vec![ollama(), shown(""), loaded(4096)], "ollama", 32_768),
        (vec![ollama(), shown(""), loaded(65_536)], "ollama", 65_536),
        (vec![ollama(), shown("stop   x\nnum_ctx     16000")], "ollama", 16_000),
    ];
    for (facts, vendor, window) in cases {
        let model = learned(&facts).await;
        assert_eq!((&*model.endpoint.vendor, model.window), (vendor, window));
        assert_eq!(model.endpoint.api == Api::Ollama, vendor == "ollama");
    }
}

#[tokio::test]
async fn a_model_that_loads_on_demand_is_asked_about_again() {
    let provider = Provider::new(|_| say("Hi"));
    let tell = |(path, answer)| provider.tell(path, answer);
    tell(listing(json!({"owned_by": "organization_owner"})));
    tell(lm_studio(json!([])));
    let mut client = Client::new(&provider, Api::ChatCompletions);
    client.send().await.unwrap();
    tell(lm_studio(json!([{"id": "default", "config": {"context_length": 4096}}])));
    client.follow_with([Block::text("Again")]).await.unwrap();
    assert_eq!(client.request.model.window, 4096);
}

#[tokio::test]
async fn a_prompt_that_was_cut_or_would_be_is_an_overflow() {
    let provider = Provider::script([say("What?").usage(Usage::from_inclusive(2050, 0, 0, 2))]);
    let (path, answer) = shown("num_ctx 16000");
    provider.tell(path, answer);
    let mut client = Client::new(&provider, Api::Ollama);
    for (said, requests) in [("read only 2050", 1), ("has a window of 16000", 1)] {
        let error = client.follow_with([Block::text("word ".repeat(12_000))]).await.unwrap_err();
        assert!(error.kind == ErrorKind::Overflow && error.message.contains(said), "{error:?}");
        assert_eq!(provider.requests().len(), requests);
    }
    assert_eq!(provider.request(0).body["options"]["num_ctx"], 16_000);
}

#[test]
fn the_learned_window_decides_when_to_compact() {
    for (window, compacts) in [(16_000, true), (200_000, false)] {
        let full = call("Read", json!({"file_path": "a.txt"}))
            .usage(Usage::from_inclusive(15_000, 0, 0, 9));
        let mut first = Some(full);
        let provider = Provider::new(move |_| first.take().unwrap_or_else(|| say("Done.")));
        provider
            .tell("/vllm/v1/models", json!({"data": [{"id": "qwen", "max_model_len": window}]}));
        ask(&everywhere(&provider), "vllm/qwen", &"word ".repeat(6000));
        assert_eq!(provider.requests().len() > 2, compacts, "{window}");
    }
}
