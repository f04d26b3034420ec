//! The Gemini API: its events and its rules.

use serde_json::{Value, json};
use wych::domain::{Stop, Usage};

use super::frames::Dialect;
use super::request::list;
use super::strict::{Calls, Verdict, is_blank, require, string};

/// What the provider signs its first call with, or else an empty text at the end.
pub const SIGNATURE: &str = "c2lnbmVkIGJ5IEdlbWluaQ==";
const PLACEHOLDER: &str = "skip_thought_signature_validator";

#[derive(Default)]
pub struct Gemini {
    has_signed: bool,
}

fn chunk(part: Value) -> Value {
    json!({"responseId": "r", "candidates": [{"content": {"role": "model", "parts": [part]}}]})
}

impl Gemini {
    fn sign(&mut self, mut part: Value) -> Value {
        if !std::mem::replace(&mut self.has_signed, true) {
            part["thoughtSignature"] = SIGNATURE.into();
        }
        part
    }
}

impl Dialect for Gemini {
    fn begin(&mut self, _: Usage) -> Vec<Value> {
        Vec::new()
    }

    fn text(&mut self, piece: &str) -> Vec<Value> {
        vec![chunk(json!({"text": piece}))]
    }

    fn thinking(&mut self, text: &str) -> Vec<Value> {
        vec![chunk(json!({"text": text, "thought": true}))]
    }

    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value> {
        let args: Value = serde_json::from_str(arguments).unwrap();
        vec![chunk(self.sign(json!({"functionCall": {"name": name, "args": args}})))]
    }

    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value> {
        let mut last = chunk(self.sign(json!({"text": ""})));
        last["candidates"][0]["finishReason"] = match stop {
            Stop::Finished | Stop::Paused => "STOP",
            Stop::OutputLimit => "MAX_TOKENS",
            Stop::Refused(_) => "SAFETY",
        }
        .into();
        last["usageMetadata"] = json!({
            "promptTokenCount": usage.total() - usage.output_tokens,
            "cachedContentTokenCount": usage.cache_read_input_tokens,
            "candidatesTokenCount": usage.output_tokens - usage.output_tokens / 2,
            "thoughtsTokenCount": usage.output_tokens / 2,
        });
        vec![last]
    }

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({"error": {"message": message, "status": kind.to_uppercase()}})
    }
}

pub fn check(body: &Value) -> Verdict {
    let (contents, mut calls) = (list(&body["contents"]), Calls::default());
    require!(contents.len() % 2 == 1, "the conversation must end with a user turn");
    for (index, content) in contents.iter().enumerate() {
        let (role, parts) = (["user", "model"][index % 2], list(&content["parts"]));
        require!(
            content["role"] == role && !parts.is_empty(),
            "contents[{index}] is not a {role} turn"
        );
        let first_call = parts.iter().find(|part| part["functionCall"].is_object());
        let is_signed = first_call.is_none_or(|call| call["thoughtSignature"].is_string());
        require!(is_signed, "Function call is missing a thought_signature");
        for part in parts {
            let signature = part["thoughtSignature"].as_str();
            let is_known = signature.is_none_or(|it| [SIGNATURE, PLACEHOLDER].contains(&it));
            require!(is_known, "Corrupted thought signature.");
            if let Some(call) = part.get("functionCall") {
                calls.open(&call["id"], &call["name"], &call["args"])?;
            } else if let Some(answer) = part.get("functionResponse") {
                let response = &answer["response"];
                require!(answer["name"].is_string(), "a response has no name");
                calls
                    .answer(&answer["id"], response.get("error").unwrap_or(&response["output"]))?;
            } else {
                let has_data = signature.is_some() || part["inlineData"]["data"].is_string();
                require!(has_data || !is_blank(string(&part["text"])), "a part is empty");
            }
        }
        if role == "user" {
            calls.settled()?;
        }
    }
    Ok(())
}
