//! Anthropic's Messages API.

mod decode;
mod encode;

use url::Url;

use super::{Auth, Events, Protocol, Turn, join, unversioned};
use crate::domain::{ANTHROPIC_AUTH_TOKEN, Endpoint, Model, ModelRequest};

pub struct Messages;

impl Protocol for Messages {
    /// The version is not part of the base, but people used to other clients include it.
    fn url(&self, base: Url, _: &Model) -> Url {
        join(unversioned(base), &["v1", "messages"])
    }

    fn models_url(&self, base: Url) -> Url {
        join(unversioned(base), &["v1", "models"])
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
}
