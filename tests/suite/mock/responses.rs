//! The Responses API: its events and its rules.

use serde_json::{Value, json};
use wych::domain::{Stop, Usage};

use super::answer::chunks;
use super::frames::{ARGUMENT_CHUNK_CHARS, Dialect};
use super::request::{list, texts};
use super::strict::{Calls, Verdict, is_blank, require, string};

pub struct Responses {
    model: String,
    serial: usize,
    items: usize,
    /// The text of the message that is not done.
    open: Option<String>,
    /// Later items have ids that end in `_r`, so that they can be told to need their reasoning.
    has_reasoned: bool,
}

impl Responses {
    pub fn new(body: &Value, serial: usize) -> Self {
        Self {
            model: string(&body["model"]).into(),
            serial,
            items: 0,
            open: None,
            has_reasoned: false,
        }
    }

    fn id(&self, prefix: &str) -> String {
        format!(
            "{prefix}_{}_{}{}",
            self.serial,
            self.items,
            if self.has_reasoned { "_r" } else { "" }
        )
    }

    fn event(&self, kind: &str, field: &str, value: Value) -> Value {
        json!({"type": format!("response.{kind}"), "output_index": self.items, field: value})
    }

    fn done(&mut self, item: Value) -> Value {
        let event = self.event("output_item.done", "item", item);
        self.items += 1;
        event
    }

    fn close(&mut self) -> Vec<Value> {
        let Some(text) = self.open.take() else { return Vec::new() };
        vec![self.done(json!({
            "type": "message", "id": self.id("msg"), "role": "assistant", "status": "completed",
            "phase": "commentary",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }))]
    }
}

impl Dialect for Responses {
    fn begin(&mut self, _: Usage) -> Vec<Value> {
        vec![json!({"type": "response.created", "response": {"error": null}})]
    }

    fn text(&mut self, piece: &str) -> Vec<Value> {
        let item = json!({"type": "message", "id": self.id("msg"), "content": []});
        let added = self.open.is_none().then(|| self.event("output_item.added", "item", item));
        self.open.get_or_insert_default().push_str(piece);
        added.into_iter().chain([self.event("output_text.delta", "delta", piece.into())]).collect()
    }

    fn thinking(&mut self, text: &str) -> Vec<Value> {
        let mut events = self.close();
        let mut item = json!({"type": "reasoning", "id": self.id("rs"), "summary": []});
        events.push(self.event("output_item.added", "item", item.clone()));
        events.push(self.event("reasoning_summary_text.delta", "delta", text.into()));
        item["summary"] = json!([{"type": "summary_text", "text": text}]);
        item["encrypted_content"] = format!("{}:{}", self.model, self.id("rs")).into();
        events.push(self.done(item));
        self.has_reasoned = true;
        events
    }

    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value> {
        let mut events = self.close();
        let mut item = json!({
            "type": "function_call", "id": self.id("fc"), "call_id": self.id("call"), "name": name,
            "arguments": "", "status": "in_progress",
        });
        events.push(self.event("output_item.added", "item", item.clone()));
        for piece in chunks(arguments, ARGUMENT_CHUNK_CHARS) {
            events.push(self.event("function_call_arguments.delta", "delta", piece.into()));
        }
        (item["arguments"], item["status"]) = (arguments.into(), "completed".into());
        events.push(self.done(item));
        events
    }

    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value> {
        let (kind, reason) = match stop {
            Stop::Finished | Stop::Paused => ("response.completed", None),
            Stop::OutputLimit => ("response.incomplete", Some("max_output_tokens")),
            Stop::Refused(_) => ("response.incomplete", Some("content_filter")),
        };
        let usage = json!({
            "input_tokens": usage.total() - usage.output_tokens,
            "output_tokens": usage.output_tokens,
            "input_tokens_details": {
                "cached_tokens": usage.cache_read_input_tokens,
                "cache_write_tokens": usage.cache_creation_input_tokens,
            },
        });
        let id = format!("resp_{}", self.serial);
        let response = json!({"id": id, "usage": usage, "incomplete_details": {"reason": reason}});
        let mut events = self.close();
        events.push(json!({"type": kind, "response": response}));
        events
    }

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }
}

pub fn check(body: &Value) -> Verdict {
    require!(body["store"] == false, "the conversation would be stored");
    require!(body["max_output_tokens"].as_u64().is_none_or(|cap| cap >= 16), "the cap is below 16");
    let thinks = !string(&body["model"]).starts_with("gpt-4");
    require!(thinks || body["reasoning"].is_null(), "this model takes no reasoning");
    let (items, mut calls, mut has_reasoned) = (list(&body["input"]), Calls::default(), false);
    for (index, item) in items.iter().enumerate() {
        let id = string(&item["id"]);
        require!(has_reasoned || !id.ends_with("_r"), "{id} lacks its item of type 'reasoning'");
        match (string(&item["type"]), string(&item["role"])) {
            ("reasoning", _) => {
                let sealed = format!("{}:{id}", string(&body["model"]));
                require!(item["encrypted_content"] == sealed, "the encrypted content is not valid");
                let is_followed = items.get(index + 1).is_some_and(|next| next["id"].is_string());
                require!(is_followed, "{id} of type 'reasoning' lacks its following item");
                has_reasoned = true;
            }
            ("function_call", _) => {
                let input = serde_json::from_str(string(&item["arguments"])).unwrap_or_default();
                calls.open(&item["call_id"], &item["name"], &input)?;
            }
            ("function_call_output", _) => {
                calls.answer(&item["call_id"], &item["output"])?;
                has_reasoned = false;
            }
            ("message", "assistant") => {
                require!(id.is_empty() || item["phase"] == "commentary", "{id} lost its phase");
                require!(!is_blank(&texts(&item["content"]).concat()), "input[{index}] is empty");
            }
            ("message", "user") => {
                calls.settled()?;
                has_reasoned = false;
            }
            ("message", _) => require!(index == 0, "a system message is late"),
            (other, _) => return Err(format!("input[{index}]: unknown type {other}")),
        }
    }
    let is_users = |last: &Value| last["role"] == "user" || last["type"] == "function_call_output";
    require!(items.last().is_some_and(is_users), "the last item is not the user's");
    calls.settled()
}
