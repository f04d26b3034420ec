//! A reply as it streams in, in the events of Anthropic's Messages API, whichever model writes it.

use std::mem;

use serde_json::{Value, json};

use crate::agent::Core;
use crate::domain::{Message, Usage};
use crate::ui::client::{Piece, Streamed};

#[derive(Debug, Default)]
pub(super) struct Partial {
    streamed: Streamed,
    /// How many blocks the open message has, of which the last is open too.
    blocks: Option<usize>,
    events: Vec<Value>,
}

impl Partial {
    pub(super) fn advance(&mut self, core: &Core) -> Vec<Value> {
        let request = core.agent.request();
        if self.streamed.is_stale(request) {
            self.events = self.abandon();
        }
        for piece in request.map(|it| self.streamed.advance(it)).unwrap_or_default() {
            self.add(piece, core);
        }
        mem::take(&mut self.events)
    }

    /// A call comes whole, as its id and arguments are not known before the reply ends.
    pub(super) fn finish(&mut self, reply: &Message, core: &Core) -> Vec<Value> {
        let Some(origin) = &reply.origin else { return Vec::new() };
        for piece in self.streamed.finish(reply) {
            self.add(piece, core);
        }
        for call in reply.calls() {
            let block =
                json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": {} });
            self.start_block(block, core);
            let input = Some(&call.input).filter(|input| input.is_object());
            let input = input.map_or_else(|| "{}".into(), Value::to_string);
            self.delta(json!({ "type": "input_json_delta", "partial_json": input }));
        }
        let reason = match reply.calls().next() {
            _ if origin.cut_off => "max_tokens",
            Some(_) => "tool_use",
            None => "end_turn",
        };
        let delta = json!({ "stop_reason": reason, "stop_sequence": null });
        self.close(Some(json!({ "type": "message_delta", "delta": delta, "usage": origin.usage })))
    }

    /// Closes a message that will never be whole. It has no `message_delta`.
    pub(super) fn abandon(&mut self) -> Vec<Value> {
        self.streamed = Streamed::default();
        self.close(None)
    }

    fn add(&mut self, Piece { text, is_thinking, starts_block }: Piece, core: &Core) {
        let kind = if is_thinking { "thinking" } else { "text" };
        if starts_block {
            self.start_block(json!({ "type": kind, kind: "" }), core);
        }
        self.delta(json!({ "type": format!("{kind}_delta"), kind: text }));
    }

    fn start_block(&mut self, block: Value, core: &Core) {
        let index = self.blocks.unwrap_or(0);
        self.events.push(match self.blocks {
            Some(count) => json!({ "type": "content_block_stop", "index": count - 1 }),
            None => json!({ "type": "message_start", "message": {
                "id": format!("partial-{}-{}", core.now.0, core.agent.history().len()),
                "type": "message",
                "role": "assistant",
                "model": core.agent.setup.model.id,
                "content": [],
                "usage": Usage::default(),
            }}),
        });
        let start =
            json!({ "type": "content_block_start", "index": index, "content_block": block });
        self.events.push(start);
        self.blocks = Some(index + 1);
    }

    fn delta(&mut self, delta: Value) {
        let index = self.blocks.map(|count| count - 1);
        self.events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
    }

    fn close(&mut self, delta: Option<Value>) -> Vec<Value> {
        if let Some(count) = self.blocks.take() {
            self.events.push(json!({ "type": "content_block_stop", "index": count - 1 }));
            self.events.extend(delta.into_iter().chain([json!({ "type": "message_stop" })]));
        }
        mem::take(&mut self.events)
    }
}
