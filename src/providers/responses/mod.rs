//! OpenAI's Responses API, used without any state on the server.
//!
//! An opaque block holds an output item. That is all of a reasoning item; of a message or a call,
//! it is the fields that the block after it does not have.

mod decode;
mod encode;

use url::Url;

use super::turn::Turn;
use super::{Events, Protocol, join};
use crate::domain::{Model, ModelRequest};

pub struct Responses;

impl Protocol for Responses {
    fn url(&self, base: Url, _: &Model) -> Url {
        join(base, &["responses"])
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::<decode::Stream>::default()
    }
}
