//! The rules that one vendor adds to Chat Completions.

use serde_json::{Value, json};

use super::request::list;
use super::strict::{Verdict, require, string};

/// OpenRouter's details of a thought, as they stream, and as they must come back.
pub fn details(text: &str) -> ([Value; 4], Value) {
    let piece = |text: &str, signature: Option<&str>| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let encrypted = json!({"type": "reasoning.encrypted", "index": 1, "data": "b3BhcXVl"});
    let (start, end) = text.split_at(text.ceil_char_boundary(1));
    let whole = json!([piece(text, Some("c2ln")), encrypted]);
    ([piece(start, None), piece(end, None), piece("", Some("c2ln")), encrypted], whole)
}

pub fn check(vendor: &str, body: &Value) -> Verdict {
    let messages = list(&body["messages"]);
    let mut replies = messages.iter().filter(|message| message["role"] == "assistant");
    match vendor {
        "deepseek" => {
            require!(body["reasoning_effort"] != "none", "unknown variant `none`");
            let is_echoed = replies.all(|reply| reply["reasoning_content"].is_string());
            require!(is_echoed, "The reasoning_content must be passed back to the API");
        }
        "groq" => {
            let is_plain = replies.all(|reply| reply.get("reasoning_content").is_none());
            require!(is_plain, "property 'reasoning_content' is unsupported");
        }
        "mistral" => check_mistral(body, messages)?,
        "openrouter" => {
            require!(body["reasoning_effort"].is_null(), "effort belongs in `reasoning`");
            let marks = body.to_string().matches("\"cache_control\"").count();
            let is_claude = string(&body["model"]).starts_with("anthropic/");
            require!(marks <= 4 && is_claude == (marks > 0), "{marks} cache marks");
            for sent in replies.filter_map(|reply| reply.get("reasoning_details")) {
                require!(*sent == details(string(&sent[0]["text"])).1, "the details were altered");
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_mistral(body: &Value, messages: &[Value]) -> Verdict {
    const FIELDS: [&str; 11] = [
        "model",
        "stream",
        "max_tokens",
        "reasoning_effort",
        "tool_choice",
        "tools",
        "messages",
        "role",
        "content",
        "tool_calls",
        "tool_call_id",
    ];
    let objects = messages.iter().chain([body]).filter_map(Value::as_object);
    for key in objects.flat_map(|object| object.keys()) {
        require!(FIELDS.contains(&key.as_str()), "Extra inputs are not permitted: {key}");
    }
    for call in messages.iter().flat_map(|message| list(&message["tool_calls"])) {
        let id = string(&call["id"]);
        let is_short = id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        require!(is_short, "Tool call id was {id} but must be a-z, A-Z, 0-9, with a length of 9");
    }
    let touch =
        messages.windows(2).any(|pair| pair[0]["role"] == "tool" && pair[1]["role"] == "user");
    require!(!touch, "Unexpected role 'user' after role 'tool'");
    Ok(())
}
