//! Ollama's own API: its lines and its rules.

use serde_json::{Value, json};
use wych::domain::{Stop, Usage};

use super::frames::Dialect;
use super::request::list;
use super::strict::{Calls, Verdict, require};

pub struct Ollama;

fn line(field: &str, value: Value) -> Vec<Value> {
    let mut message = json!({"role": "assistant", "content": ""});
    message[field] = value;
    vec![json!({"message": message, "done": false})]
}

impl Dialect for Ollama {
    fn begin(&mut self, _: Usage) -> Vec<Value> {
        Vec::new()
    }

    fn text(&mut self, piece: &str) -> Vec<Value> {
        line("content", piece.into())
    }

    fn thinking(&mut self, text: &str) -> Vec<Value> {
        line("thinking", text.into())
    }

    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value> {
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        line("tool_calls", json!([{"function": {"name": name, "arguments": arguments}}]))
    }

    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value> {
        vec![json!({
            "done": true,
            "done_reason": if *stop == Stop::OutputLimit { "length" } else { "stop" },
            "prompt_eval_count": usage.total() - usage.output_tokens,
            "eval_count": usage.output_tokens,
        })]
    }

    fn error(&self, _: &str, message: &str) -> Value {
        json!({"error": message})
    }
}

pub fn check(body: &Value) -> Verdict {
    let is_kept_whole = body["truncate"] == false && body["shift"] == false;
    require!(is_kept_whole && body["options"]["num_ctx"].is_u64(), "the prompt could be cut");
    let mut calls = Calls::default();
    for message in list(&body["messages"]) {
        require!(message["content"].is_string(), "content must be a string");
        if message["role"] == "tool" {
            calls.answer(&message["tool_call_id"], &message["content"])?;
            continue;
        }
        calls.settled()?;
        for call in list(&message["tool_calls"]) {
            calls.open(&call["id"], &call["function"]["name"], &call["function"]["arguments"])?;
        }
    }
    calls.settled()
}
