//! From a name and the environment to a model.

use serde_json::json;
use wych::domain::{Api, Model, Settings, Thinking, Usage};
use wych::providers::{Refusals, encode, select};

use super::{greeting, hosted, lookup};

const ANTHROPIC: (&str, &str) = ("ANTHROPIC_API_KEY", "key");
const OPENAI: (&str, &str) = ("OPENAI_API_KEY", "key");
const LOCAL: (&str, &str) = ("OPENAI_BASE_URL", "http://[::1]:8080/v1/");

fn pick(name: Option<&str>, vars: &[(&str, &str)]) -> Result<Model, String> {
    select(name, &Settings::default(), &lookup(vars))
}

#[test]
fn names_resolve_and_round_trip() {
    let cases: [(_, &[_], _); 11] = [
        (None, &[OPENAI, ANTHROPIC], "anthropic/claude-sonnet-5-5"),
        (None, &[OPENAI, ("ANTHROPIC_API_KEY", " ")], "openai/gpt-6.1-terra"),
        (None, &[LOCAL, ANTHROPIC], "openai/default"),
        (None, &[("OLLAMA_HOST", "0.0.0.0"), ("GEMINI_API_KEY", "key")], "gemini/gemini-4-neon"),
        (None, &[("OPENROUTER_API_KEY", "key")], "openrouter/anthropic/claude-sonnet-5.5"),
        (Some("Ollama/qwen3:8b"), &[ANTHROPIC], "ollama/qwen3:8b"),
        (Some("gpt-4o"), &[OPENAI, ANTHROPIC], "openai/gpt-4o"),
        (Some("claude-opus-9"), &[OPENAI, ANTHROPIC], "anthropic/claude-opus-9"),
        (Some("claude-opus-5"), &[LOCAL], "openai/claude-opus-5"),
        (Some("Qwen/Qwen3:8b"), &[LOCAL], "openai/Qwen/Qwen3:8b"),
        (Some("openai/anthropic/x"), &[LOCAL, ANTHROPIC], "openai/anthropic/x"),
    ];
    for (name, vars, expected) in cases {
        let model = pick(name, vars).unwrap();
        assert_eq!(model.name(), expected);
        assert_eq!(pick(Some(expected), vars), Ok(model));
    }
}

#[test]
fn what_cannot_be_resolved_says_what_to_set() {
    let cases: [(_, &[_], _); 6] = [
        (None, &[], "Set ANTHROPIC_API_KEY or OPENAI_API_KEY"),
        (Some("claude-opus-5"), &[OPENAI], "Set ANTHROPIC_API_KEY to a key"),
        (Some("openai/x"), &[ANTHROPIC], "Set OPENAI_API_KEY to a key"),
        (Some("x"), &[ANTHROPIC, OPENAI], "Use anthropic/x or openai/x"),
        (Some("openai/"), &[OPENAI], "name is empty"),
        (None, &[("OPENAI_BASE_URL", "localhost:8080")], "OPENAI_BASE_URL must be a URL"),
    ];
    for (name, vars, expected) in cases {
        let error = pick(name, vars).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_address_keeps_its_path_and_query() {
    let cases = [
        (("ANTHROPIC_BASE_URL", "https://a.test/proxy/v1/"), "https://a.test/proxy/v1/messages"),
        (("OPENAI_BASE_URL", "https://a.test/v1?v=2"), "https://a.test/v1/chat/completions?v=2"),
        (OPENAI, "https://api.openai.com/v1/responses"),
        (
            ("GOOGLE_GEMINI_BASE_URL", "https://a.test"),
            "https://a.test/v1beta/models/gemini-4-neon:streamGenerateContent?alt=sse",
        ),
        (("GROQ_BASE_URL", "https://a.test"), "https://a.test/openai/v1/chat/completions"),
        (("LLAMACPP_BASE_URL", "box.test"), "http://box.test:8080/v1/chat/completions"),
        (ANTHROPIC, "https://api.anthropic.com/v1/messages"),
    ];
    for (var, url) in cases {
        let post = encode(&greeting(pick(None, &[var]).unwrap()), &Refusals::default());
        assert_eq!(post.unwrap().url.as_str(), url);
    }
}

#[test]
fn a_vendor_is_known_by_its_address() {
    let model = pick(
        Some("deepseek-v4-pro"),
        &[OPENAI, ("OPENAI_BASE_URL", "https://api.deepseek.com/v1")],
    );
    let endpoint = model.unwrap().endpoint;
    assert_eq!(
        (&*endpoint.provider, &*endpoint.vendor, endpoint.api),
        ("openai", "deepseek", Api::ChatCompletions)
    );
}

#[test]
fn settings_overrule_the_rows_and_the_catalogue() {
    let settings = json!({
        "providers": {
            "openai": {"base_url": "https://gateway.test/v1", "api": "responses"},
            "lost": {},
            "odd": {"like": "nobody"},
        },
        "models": {
            "gpt-6-sol": {"window": 1000, "max_output": 10, "apply_patch": false},
            "openai/gpt-6-sol": {"window": 2000, "efforts": ["none"], "images": false},
        },
    });
    let settings = serde_json::from_value(settings).unwrap();
    let pick = |name| select(Some(name), &settings, &|_| None);
    let model = pick("gpt-6-sol").unwrap();
    assert_eq!(
        (model.endpoint.api, model.window, model.max_output),
        (Api::Responses, 2000, Some(10))
    );
    assert_eq!(
        (model.thinking, model.sees_images, model.writes_patches),
        (Thinking::Never, false, false)
    );
    assert_eq!(pick("lost/m").unwrap_err(), "Set providers.lost.base_url in the settings.");
    assert_eq!(pick("odd/m").unwrap_err(), "providers.odd.like: there is no provider nobody.");
}

#[test]
fn cost_follows_the_kind_of_token_and_the_length_of_the_prompt() {
    let each = |tokens| Usage {
        input_tokens: tokens,
        output_tokens: tokens,
        cache_creation_input_tokens: tokens,
        cache_read_input_tokens: tokens,
    };
    let micro_dollars =
        |model: Model, tokens| model.cost(&each(tokens)).map(|usd| (usd * 1e6).round());
    assert_eq!(micro_dollars(hosted("claude-sonnet-4-6"), 1000), Some(22_050.0));
    assert_eq!(micro_dollars(hosted("claude-haiku-5-5"), 10_000), Some(7350.0));
    assert_eq!(micro_dollars(hosted("claude-haiku-5-5"), 40_000), Some(147_000.0));
    assert_eq!(micro_dollars(hosted("openai/unheard-of"), 1000), None);
    assert_eq!(micro_dollars(pick(Some("unheard-of"), &[LOCAL]).unwrap(), 1000), Some(0.0));
}
