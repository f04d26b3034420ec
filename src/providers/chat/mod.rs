//! OpenAI's Chat Completions API, and the many servers that imitate it.

mod calls;
mod decode;
mod encode;
mod extras;
mod messages;
mod think_tags;

use url::Url;

use super::{Events, Protocol, Turn, join};
use crate::domain::{Model, ModelRequest};
pub use encode::Tool;

pub struct Completions;

impl Protocol for Completions {
    fn url(&self, base: Url, _: &Model) -> Url {
        join(base, &["chat", "completions"])
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::<decode::Stream>::default()
    }
}
