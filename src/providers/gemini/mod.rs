//! Google's Gemini API.
//!
//! An opaque block holds a signed part. One that has text goes back as it is; any other is just
//! the signature, and belongs to the block after it.

mod decode;
mod encode;

use url::Url;

use super::turn::Turn;
use super::{Auth, Events, Protocol, join};
use crate::domain::{Endpoint, Model, ModelRequest};

const SIGNATURE: &str = "thoughtSignature";

pub struct Gemini;

impl Protocol for Gemini {
    fn url(&self, base: Url, model: &Model) -> Url {
        let method = format!("{}:streamGenerateContent", model.id.trim_start_matches("models/"));
        let mut url = join(base, &["models", &method]);
        url.query_pairs_mut().append_pair("alt", "sse");
        url
    }

    fn auth(&self, _: &Endpoint) -> Auth {
        Auth { header: "x-goog-api-key", prefix: "" }
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&encode::Body::new(request, turns))
    }

    fn events(&self) -> Box<dyn Events> {
        Box::new(decode::Stream)
    }
}
