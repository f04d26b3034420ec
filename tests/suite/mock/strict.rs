//! The rules of the real APIs, taking the strictest server's where they differ.

use std::collections::HashSet;

use serde_json::Value;
use wych::domain::Api;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::request::{is_system, list, texts};

const MAX_CACHE_MARKS: usize = 4;

pub type Verdict = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($why:tt)+) => {
        match $condition {
            true => {}
            false => return Err(format!($($why)+)),
        }
    };
}
pub(super) use require;

pub fn check(api: Api, body: &Value) -> Verdict {
    if api != Api::Gemini {
        require!(!string(&body["model"]).is_empty(), "model is required");
        require!(body["stream"] == true, "only streaming is scripted");
    }
    let tools = list(body["tools"][0].get("functionDeclarations").unwrap_or(&body["tools"]));
    require!(body["tools"].is_null() || !tools.is_empty(), "tools must not be empty");
    require!(body["tool_choice"].is_null() || !tools.is_empty(), "tool_choice needs tools");
    let mut names = HashSet::new();
    for tool in tools {
        let (name, schema) = match api {
            Api::AnthropicMessages => (&tool["name"], &tool["input_schema"]),
            Api::ChatCompletions | Api::Ollama => {
                (&tool["function"]["name"], &tool["function"]["parameters"])
            }
            Api::Responses => (&tool["name"], &tool["parameters"]),
            Api::Gemini => (&tool["name"], &tool["parametersJsonSchema"]),
        };
        require!(
            is_word(name, 64) && names.insert(string(name)),
            "bad or repeated tool name {name}"
        );
        let combines = ["anyOf", "oneOf", "allOf"].iter().any(|key| schema.get(key).is_some());
        require!(
            schema["type"] == "object" && !combines,
            "the schema of {name} is not a plain object"
        );
    }
    match api {
        Api::AnthropicMessages => check_settings(body).and_then(|()| check_messages(body)),
        Api::ChatCompletions => check_chat(body),
        Api::Responses => super::responses::check(body),
        Api::Gemini => super::gemini::check(body),
        Api::Ollama => super::ollama::check(body),
    }
}

fn check_settings(body: &Value) -> Verdict {
    let model = string(&body["model"]);
    let cap = body["max_tokens"].as_u64().unwrap_or(0);
    require!((1..=128_000).contains(&cap), "max_tokens is missing or out of range");
    let old = model.contains("-4-5") || !model.starts_with("claude-");
    let always_thinks = ["fable", "opus-5-", "sonnet-5-"].iter().any(|name| model.contains(name));
    let supported = match body["thinking"]["type"].as_str() {
        None => true,
        Some("enabled") => {
            let budget = body["thinking"]["budget_tokens"].as_u64().unwrap_or(0);
            (old || model.contains("-4-")) && (1024..cap).contains(&budget)
        }
        Some("adaptive") => !old,
        Some("disabled") => !always_thinks,
        Some(other) => other == "between_tools" && model.contains("sonnet-5-5"),
    };
    require!(supported, "{model} does not take thinking {}", body["thinking"]);
    if let Some(effort) = body["output_config"]["effort"].as_str() {
        let known = ["low", "medium", "high", "max"].contains(&effort);
        require!(known || (effort == "xhigh" && !model.contains("4-6")), "bad effort {effort}");
    }
    require!(!texts(&body["system"]).iter().any(|text| is_blank(text)), "system text is empty");
    let blocks = list(&body["messages"]).iter().flat_map(|message| list(&message["content"]));
    let marked = blocks.chain(list(&body["system"])).chain(list(&body["tools"]));
    let marks = marked.filter(|block| block.get("cache_control").is_some()).count();
    require!(marks <= MAX_CACHE_MARKS, "{marks} blocks have cache_control");
    Ok(())
}

fn check_messages(body: &Value) -> Verdict {
    let messages = list(&body["messages"]);
    let mut calls = Calls::default();
    for (index, message) in messages.iter().enumerate() {
        let role = ["user", "assistant"][index % 2];
        require!(message["role"] == role, "messages.{index}: expected the role {role}");
        let blocks = list(&message["content"]);
        let last = blocks.last().ok_or(format!("messages.{index}: content is empty"))?;
        require!(!string(&last["type"]).contains("thinking"), "messages.{index} ends in thinking");
        for block in blocks {
            match (role, string(&block["type"])) {
                (_, "text") => {
                    require!(!is_blank(string(&block["text"])), "messages.{index}: text is empty");
                    if role == "user" {
                        calls.settled()?;
                    }
                }
                ("user", "image") => {
                    require!(block["source"]["data"].is_string(), "an image has no data");
                    calls.settled()?;
                }
                ("user", "tool_result") => {
                    calls.answer(&block["tool_use_id"], &block["content"])?
                }
                ("assistant", "tool_use") => {
                    calls.open(&block["id"], &block["name"], &block["input"])?
                }
                ("assistant", "thinking") => check_thinking(body, index, block)?,
                ("assistant", "redacted_thinking") => {
                    require!(block["data"].is_string(), "no data")
                }
                (_, other) => {
                    return Err(format!("messages.{index}: no {other} block may be here"));
                }
            }
        }
        if role == "user" {
            calls.settled()?;
        }
    }
    require!(messages.len() % 2 == 1, "the conversation must end with a user message");
    Ok(())
}

/// Signs thinking for the model, and for all that comes before message `index`.
pub fn signature(body: &Value, index: usize, thinking: &str) -> String {
    let earlier =
        list(&body["messages"])[..index].iter().flat_map(|message| list(&message["content"]));
    let mut prefix = Xxh3::new();
    for block in list(&body["tools"]).iter().chain(list(&body["system"])).chain(earlier) {
        let fields =
            block.as_object().into_iter().flatten().filter(|(key, _)| *key != "cache_control");
        if !string(&block["type"]).contains("thinking") {
            fields.for_each(|(_, value)| prefix.update(value.to_string().as_bytes()));
        }
    }
    let own = xxh3_64(format!("{}{thinking}", body["model"]).as_bytes());
    format!("{own:x}.{:x}", prefix.digest())
}

fn check_thinking(body: &Value, index: usize, block: &Value) -> Verdict {
    let expected = signature(body, index, string(&block["thinking"]));
    let (own, prefix) = expected.split_once('.').unwrap();
    let given = string(&block["signature"]).split_once('.').unwrap_or_default();
    require!(given.0 == own, "messages.{index}: Invalid `signature` in `thinking` block");
    let binds = ["-5-", "fable"].iter().any(|name| string(&body["model"]).contains(name));
    require!(!binds || given.1 == prefix, "messages.{index}: bound to a different conversation");
    Ok(())
}

fn check_chat(body: &Value) -> Verdict {
    let mut calls = Calls::default();
    let mut previous = "";
    for (index, message) in list(&body["messages"]).iter().enumerate() {
        let (role, content) = (string(&message["role"]), &message["content"]);
        let made = list(&message["tool_calls"]);
        let in_order = match role {
            "user" => previous != "user",
            "assistant" => previous == "user" || previous == "tool",
            "tool" => true,
            _ => is_system(message) && index == 0,
        };
        require!(in_order, "messages[{index}]: {role} cannot follow {previous:?}");
        previous = role;
        if role == "tool" {
            calls.answer(&message["tool_call_id"], content)?;
            continue;
        }
        calls.settled()?;
        let has_image = list(content).iter().any(|part| part["image_url"]["url"].is_string());
        let has_content = has_image || !is_blank(&texts(content).concat());
        require!(has_content || !made.is_empty(), "messages[{index}] is empty");
        require!(message["tool_calls"].is_null() || !made.is_empty(), "tool_calls is empty");
        for call in made {
            require!(call["type"] == "function", "a tool call has no type");
            let input = serde_json::from_str(string(&call["function"]["arguments"]));
            calls.open(&call["id"], &call["function"]["name"], &input.unwrap_or_default())?;
        }
    }
    require!(previous == "user" || previous == "tool", "the last message is not the user's");
    calls.settled()
}

#[derive(Default)]
pub struct Calls<'a> {
    seen: HashSet<&'a str>,
    awaited: HashSet<&'a str>,
}

impl<'a> Calls<'a> {
    pub fn open(&mut self, id: &'a Value, name: &Value, input: &Value) -> Verdict {
        require!(is_word(id, 40) && self.seen.insert(string(id)), "bad or repeated call id {id}");
        require!(is_word(name, 64), "bad tool name {name}");
        require!(input.is_object(), "the arguments of {id} are not an object");
        self.awaited.insert(string(id));
        Ok(())
    }

    pub fn answer(&mut self, id: &Value, content: &Value) -> Verdict {
        require!(self.awaited.remove(string(id)), "the result for {id} follows no such call");
        require!(!is_blank(&texts(content).concat()), "the result for {id} is empty");
        Ok(())
    }

    pub fn settled(&self) -> Verdict {
        require!(
            self.awaited.is_empty(),
            "calls have no result right after them: {:?}",
            self.awaited
        );
        Ok(())
    }
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn is_word(value: &Value, max_bytes: usize) -> bool {
    let word = string(value);
    let legal = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    (1..=max_bytes).contains(&word.len()) && word.bytes().all(legal)
}
