//! What the provider does with one request, in no protocol's terms.

use std::sync::{Arc, Condvar, Mutex};

use serde_json::Value;
use wych::domain::{Stop, Usage};

use super::PATIENCE;

/// Steps in order. Unless one of them cuts it short, the reply then ends properly.
#[derive(Clone)]
pub struct Answer {
    pub(super) steps: Vec<Step>,
    pub(super) stop: Stop,
    pub(super) usage: Usage,
    pub(super) status: u16,
    pub(super) headers: Vec<(String, String)>,
    pub(super) wait: Option<Gate>,
}

#[derive(Clone)]
pub(super) enum Step {
    Text(Vec<String>),
    Thinking(String),
    Call { name: String, arguments: String },
    Error { kind: String, message: String },
    Raw(Vec<u8>),
    Stall(Gate),
    HangUp,
}

pub fn say(text: &str) -> Answer {
    Answer::new().text(text)
}

pub fn call(name: &str, input: Value) -> Answer {
    Answer::new().call(name, input)
}

/// An error response in the protocol's own shape.
pub fn http_error(status: u16, message: &str) -> Answer {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    Answer::new().status(status).error(kind, message)
}

impl Answer {
    /// An empty reply that used 100 tokens of input and 10 of output.
    pub fn new() -> Self {
        let usage = Usage { input_tokens: 100, output_tokens: 10, ..Usage::default() };
        let (steps, headers, wait) = Default::default();
        Self { steps, stop: Stop::Finished, usage, status: 200, headers, wait }
    }

    /// Text in one delta. It continues the block before it, if that is text.
    pub fn text(self, text: &str) -> Self {
        self.step(Step::Text(vec![text.to_owned()]))
    }

    /// Text in deltas of `size` characters.
    pub fn text_in_chunks(self, text: &str, size: usize) -> Self {
        self.step(Step::Text(chunks(text, size)))
    }

    /// Signed, where the protocol has signatures.
    pub fn thinking(self, text: &str) -> Self {
        self.step(Step::Thinking(text.to_owned()))
    }

    pub fn call(self, name: &str, input: Value) -> Self {
        self.raw_call(name, &input.to_string())
    }

    /// A call whose arguments may be cut off or malformed.
    pub fn raw_call(self, name: &str, arguments: &str) -> Self {
        self.step(Step::Call { name: name.to_owned(), arguments: arguments.to_owned() })
    }

    /// Ends the response with an error of this type, such as `overloaded_error`.
    pub fn error(self, kind: &str, message: &str) -> Self {
        self.step(Step::Error { kind: kind.to_owned(), message: message.to_owned() })
    }

    /// Bytes as one HTTP chunk. An answer that starts with these gets no framing at all.
    pub fn raw(self, bytes: impl AsRef<[u8]>) -> Self {
        self.step(Step::Raw(bytes.as_ref().to_vec()))
    }

    /// Sends what came before, then nothing until the gate opens.
    pub fn stall(self, gate: &Gate) -> Self {
        self.step(Step::Stall(gate.clone()))
    }

    /// Sends nothing, not even the headers, until the gate opens.
    pub fn after(self, gate: &Gate) -> Self {
        Self { wait: Some(gate.clone()), ..self }
    }

    /// Closes the connection in the middle of the response.
    pub fn hang_up(self) -> Self {
        self.step(Step::HangUp)
    }

    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    pub fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

pub(super) fn chunks(text: &str, size: usize) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect()
}

/// Holds an answer back until the test lets it go.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    /// Whether it opened. A gate that a test leaves shut must not keep its thread for ever.
    pub(super) fn wait(&self) -> bool {
        let (open, changed) = &*self.0;
        *changed.wait_timeout_while(open.lock().unwrap(), 5 * PATIENCE, |open| !*open).unwrap().0
    }
}
