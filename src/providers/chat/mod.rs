//! OpenAI's Chat Completions API, and the many servers that imitate it.

mod calls;
mod decode;
mod encode;
mod think_tags;

use super::{Events, Protocol, Turn};
use crate::domain::ModelRequest;

pub struct Completions;

impl Protocol for Completions {
    fn path(&self) -> &'static [&'static str] {
        &["chat", "completions"]
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::<decode::Stream>::default()
    }
}
