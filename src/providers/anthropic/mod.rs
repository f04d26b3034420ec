//! Anthropic's Messages API.

mod decode;
mod encode;

use super::{Auth, Events, Failure, Protocol, Turn};
use crate::domain::{ANTHROPIC_AUTH_TOKEN, Endpoint, ModelRequest};

/// What a server says, in a 400, of thinking that it will not take back.
const REJECTED_THINKING: [&str; 3] = ["signature", "cannot be modified", "Invalid `data`"];
const REBOUND_THINKING: &str = "bound to a different conversation";

pub struct Messages;

impl Protocol for Messages {
    fn path(&self) -> &'static [&'static str] {
        &["v1", "messages"]
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    fn auth(&self, endpoint: &Endpoint) -> Auth {
        match endpoint.key_name.as_deref() {
            Some(ANTHROPIC_AUTH_TOKEN) => Auth::BEARER,
            _ => Auth { header: "x-api-key", prefix: "" },
        }
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::<decode::Stream>::default()
    }

    fn rejects_thinking(&self, failure: &Failure) -> bool {
        let says = |words: &str| failure.body.contains(words);
        let rejected = says("thinking") && REJECTED_THINKING.into_iter().any(says);
        failure.status == 400 && (rejected || says(REBOUND_THINKING))
    }
}
