//! Writes an answer in the protocol of its request.

use serde_json::{Value, json};
use wych::domain::{Api, Stop, Usage};

use super::answer::{Step, chunks};
use super::gemini::Gemini;
use super::ollama::Ollama;
use super::responses::Responses;
use super::{Answer, Gate, Request, strict, vendors};

pub const ARGUMENT_CHUNK_CHARS: usize = 16;

pub enum Frame {
    Bytes(Vec<u8>),
    Stall(Gate),
    HangUp,
}

/// The events for each part of a reply.
pub trait Dialect {
    fn begin(&mut self, usage: Usage) -> Vec<Value>;
    fn text(&mut self, piece: &str) -> Vec<Value>;
    fn thinking(&mut self, text: &str) -> Vec<Value>;
    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value>;
    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value>;
    fn error(&self, kind: &str, message: &str) -> Value;
}

/// `serial` keeps the ids of one response apart from the others'.
pub fn render(request: &Request, answer: &Answer, serial: usize) -> Vec<Frame> {
    let mut dialect: Box<dyn Dialect> = match request.api {
        Api::AnthropicMessages => {
            Box::new(Messages { request, serial, blocks: 0, open: None, called: false })
        }
        Api::ChatCompletions => Box::new(Chat { vendor: request.vendor(), serial, calls: 0 }),
        Api::Responses => Box::new(Responses::new(&request.body, serial)),
        Api::Gemini => Box::<Gemini>::default(),
        Api::Ollama => Box::new(Ollama),
    };
    let event = if request.api == Api::Ollama { line } else { event };
    let framed = answer.status == 200 && !matches!(answer.steps.first(), Some(Step::Raw(_)));
    let events = |events: Vec<Value>| events.into_iter().map(event);
    let mut frames = Vec::new();
    if framed {
        frames.extend(events(dialect.begin(answer.usage)));
    }
    for step in &answer.steps {
        match step {
            Step::Text(pieces) => {
                frames.extend(pieces.iter().flat_map(|piece| events(dialect.text(piece))))
            }
            Step::Thinking(text) => frames.extend(events(dialect.thinking(text))),
            Step::Call { name, arguments } => frames.extend(events(dialect.call(name, arguments))),
            Step::Raw(bytes) => frames.push(Frame::Bytes(bytes.clone())),
            Step::Stall(gate) => frames.push(Frame::Stall(gate.clone())),
            Step::HangUp => frames.push(Frame::HangUp),
            Step::Error { kind, message } => {
                let error = dialect.error(kind, message);
                frames.push(if framed {
                    event(error)
                } else {
                    Frame::Bytes(error.to_string().into())
                });
                return frames;
            }
        }
    }
    if framed {
        frames.extend(events(dialect.end(&answer.stop, answer.usage)));
    }
    frames
}

impl Answer {
    /// Written out in Messages beforehand, so that sending it takes no time.
    #[allow(dead_code, reason = "for benchmarks")]
    pub fn rendered(self, serial: usize) -> Self {
        let (path, headers, raw, connection) = Default::default();
        let body = json!({ "model": "rendered" });
        let request = Request { api: Api::AnthropicMessages, path, headers, raw, body, connection };
        let mut steps = Vec::new();
        for frame in render(&request, &self, serial) {
            match (frame, steps.last_mut()) {
                (Frame::Bytes(bytes), Some(Step::Raw(last))) => last.extend_from_slice(&bytes),
                (Frame::Bytes(bytes), _) => steps.push(Step::Raw(bytes)),
                (Frame::Stall(gate), _) => steps.push(Step::Stall(gate)),
                (Frame::HangUp, _) => steps.push(Step::HangUp),
            }
        }
        Self { steps, ..self }
    }

    /// The data of each event that it is sent as.
    pub fn events(&self, api: Api) -> Vec<String> {
        let (path, headers, raw, connection) = Default::default();
        let body = json!({ "model": "m", "messages": [] });
        let request = Request { api, path, headers, raw, body, connection };
        let data = |frame| {
            let Frame::Bytes(bytes) = frame else { return None };
            let last = str::from_utf8(&bytes).ok()?.trim_end().lines().last()?;
            Some(last.trim_start_matches("data: ").to_owned())
        };
        render(&request, self, 1).into_iter().filter_map(data).collect()
    }
}

fn line(data: Value) -> Frame {
    Frame::Bytes(format!("{data}\n").into())
}

/// A string stands for itself.
fn event(data: Value) -> Frame {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    let data = data.as_str().map_or_else(|| data.to_string(), str::to_owned);
    Frame::Bytes(format!("{name}data: {data}\n\n").into())
}

struct Messages<'a> {
    request: &'a Request,
    serial: usize,
    blocks: usize,
    /// The type of the block that has not been stopped.
    open: Option<Value>,
    called: bool,
}

impl Messages<'_> {
    fn close(&mut self) -> Vec<Value> {
        let stop = |_| json!({"type": "content_block_stop", "index": self.blocks - 1});
        self.open.take().map(stop).into_iter().collect()
    }

    fn start(&mut self, block: Value) -> Vec<Value> {
        let mut events = self.close();
        self.open = Some(block["type"].clone());
        events.push(
            json!({"type": "content_block_start", "index": self.blocks, "content_block": block}),
        );
        self.blocks += 1;
        events
    }

    fn delta(&self, kind: &str, field: &str, piece: &str) -> Value {
        let delta = json!({"type": kind, field: piece});
        json!({"type": "content_block_delta", "index": self.blocks - 1, "delta": delta})
    }
}

impl Dialect for Messages<'_> {
    fn begin(&mut self, usage: Usage) -> Vec<Value> {
        let message = json!({
            "id": format!("msg_{}", self.serial), "type": "message", "role": "assistant",
            "model": self.request.body["model"], "content": [], "stop_reason": null,
            "usage": Usage { output_tokens: 1, ..usage },
        });
        vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})]
    }

    fn text(&mut self, piece: &str) -> Vec<Value> {
        let continues = self.open.as_ref().is_some_and(|kind| kind == "text");
        let mut events =
            if continues { vec![] } else { self.start(json!({"type": "text", "text": ""})) };
        events.push(self.delta("text_delta", "text", piece));
        events
    }

    fn thinking(&mut self, text: &str) -> Vec<Value> {
        let signature = strict::signature(&self.request.body, self.request.messages().len(), text);
        let mut events = self.start(json!({"type": "thinking", "thinking": "", "signature": ""}));
        events.push(self.delta("thinking_delta", "thinking", text));
        events.push(self.delta("signature_delta", "signature", &signature));
        events
    }

    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value> {
        self.called = true;
        let id = format!("toolu_{}_{}", self.serial, self.blocks);
        let mut events =
            self.start(json!({"type": "tool_use", "id": id, "name": name, "input": {}}));
        for piece in chunks(arguments, ARGUMENT_CHUNK_CHARS) {
            events.push(self.delta("input_json_delta", "partial_json", &piece));
        }
        events
    }

    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value> {
        let delta = match stop {
            Stop::Finished if self.called => json!({"stop_reason": "tool_use"}),
            Stop::Finished => json!({"stop_reason": "end_turn"}),
            Stop::OutputLimit => json!({"stop_reason": "max_tokens"}),
            Stop::Paused => json!({"stop_reason": "pause_turn"}),
            Stop::Refused(why) => {
                json!({"stop_reason": "refusal", "stop_details": {"explanation": why}})
            }
        };
        let usage = json!({"output_tokens": usage.output_tokens});
        let mut events = self.close();
        events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }
}

struct Chat<'a> {
    vendor: &'a str,
    serial: usize,
    calls: usize,
}

impl Chat<'_> {
    fn chunk(&self, choices: Value) -> Value {
        let id = format!("chatcmpl-{}", self.serial);
        json!({"id": id, "object": "chat.completion.chunk", "choices": choices, "usage": null})
    }

    fn delta(&self, delta: Value) -> Value {
        self.chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]))
    }
}

impl Dialect for Chat<'_> {
    fn begin(&mut self, _: Usage) -> Vec<Value> {
        vec![self.delta(json!({"role": "assistant", "content": ""}))]
    }

    fn text(&mut self, piece: &str) -> Vec<Value> {
        vec![self.delta(json!({"content": piece}))]
    }

    fn thinking(&mut self, text: &str) -> Vec<Value> {
        let chunk = json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
        let mut deltas = vec![match self.vendor {
            "mistral" => json!({"content": [chunk]}),
            "groq" | "openrouter" | "vllm" => json!({"reasoning": text}),
            _ => json!({"reasoning_content": text}),
        }];
        if self.vendor == "openrouter" {
            deltas.extend(
                vendors::details(text).0.map(|piece| json!({"reasoning_details": [piece]})),
            );
        }
        deltas.into_iter().map(|delta| self.delta(delta)).collect()
    }

    fn call(&mut self, name: &str, arguments: &str) -> Vec<Value> {
        let index = self.calls;
        self.calls += 1;
        let id = format!("call_{}_{index}", self.serial);
        let function = json!({"name": name, "arguments": ""});
        let head = json!({"index": index, "id": id, "type": "function", "function": function});
        let pieces = chunks(arguments, ARGUMENT_CHUNK_CHARS).into_iter();
        let rest = pieces.map(|piece| json!({"index": index, "function": {"arguments": piece}}));
        [head]
            .into_iter()
            .chain(rest)
            .map(|call| self.delta(json!({"tool_calls": [call]})))
            .collect()
    }

    fn end(&mut self, stop: &Stop, usage: Usage) -> Vec<Value> {
        let reason = match stop {
            Stop::Finished if self.calls > 0 => "tool_calls",
            Stop::Finished | Stop::Paused => "stop",
            Stop::OutputLimit => "length",
            Stop::Refused(_) => "content_filter",
        };
        let mut counts = self.chunk(json!([]));
        counts["usage"] = json!({
            "prompt_tokens": usage.total() - usage.output_tokens,
            "completion_tokens": usage.output_tokens,
            "prompt_tokens_details": {
                "cached_tokens": usage.cache_read_input_tokens,
                "cache_write_tokens": usage.cache_creation_input_tokens,
            },
        });
        let last = self.chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}]));
        vec![last, counts, json!("[DONE]")]
    }

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
    }
}
