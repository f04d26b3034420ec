//! Ollama's own chat API. Unlike its Chat Completions, it lets a request set the window and
//! refuse to have its prompt cut.

mod decode;
mod encode;

use url::Url;

use super::turn::Turn;
use super::{Events, Protocol, join, unversioned};
use crate::domain::{Model, ModelRequest};

pub struct Ollama;

impl Protocol for Ollama {
    fn url(&self, base: Url, _: &Model) -> Url {
        join(unversioned(base), &["api", "chat"])
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::new(decode::Stream)
    }
}
