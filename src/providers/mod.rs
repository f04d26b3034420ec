//! Model APIs as pure functions: encode a request, decode a stream, classify an error.
//!
//! A wire protocol is one [`Protocol`] and one arm of [`protocol`]. Servers that share a protocol
//! differ only in data: a row in `vendors` and rows in `catalogue`.

mod anthropic;
mod catalogue;
mod chat;
mod draft;
mod errors;
mod history;
mod select;
mod vendors;

use url::Url;

use crate::domain::{Api, Delta, Endpoint, ModelError, ModelRequest, Reply};
pub use catalogue::{Listing, listed};
use draft::Draft;
pub use errors::Failure;
pub use history::StaleThinking;
use history::Turn;
pub use select::select;
pub use vendors::{PROVIDERS, Provider, provider};

trait Protocol: Sync {
    /// What follows the base address.
    fn path(&self) -> &'static [&'static str];

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn auth(&self, _endpoint: &Endpoint) -> Auth {
        Auth::BEARER
    }

    fn encode(&self, request: &ModelRequest, turns: &[Turn]) -> serde_json::Result<Vec<u8>>;

    fn events(&self) -> Box<dyn Events>;

    /// Whether the request would pass without the thinking that it replayed.
    fn rejects_thinking(&self, _failure: &Failure) -> bool {
        false
    }
}

/// Reads one protocol's stream into a [`Draft`].
trait Events: Send {
    /// Takes the data of one server-sent event.
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    More,
    Done,
}

/// Why a stream cannot go on.
enum Fault {
    /// The server sent this error object in place of the rest.
    Reported(serde_json::Value),
    Malformed(serde_json::Error),
    /// The server disowned what it had sent.
    Withdrawn,
    TooLarge,
}

fn protocol(endpoint: &Endpoint) -> &'static dyn Protocol {
    match endpoint.api {
        Api::AnthropicMessages => &anthropic::Messages,
        Api::ChatCompletions => &chat::Completions,
    }
}

/// A POST with a JSON body, complete but for the key.
#[derive(Debug)]
pub struct Post {
    pub url: Url,
    pub headers: &'static [(&'static str, &'static str)],
    pub auth: Auth,
    pub body: Vec<u8>,
}

/// Where a key goes: in this header, after this prefix.
#[derive(Clone, Copy, Debug)]
pub struct Auth {
    pub header: &'static str,
    pub prefix: &'static str,
}

impl Auth {
    const BEARER: Self = Self { header: "authorization", prefix: "Bearer " };
}

/// Repairs the history for the request's model and encodes it.
pub fn encode(request: &ModelRequest, stale: &StaleThinking) -> Result<Post, ModelError> {
    let endpoint = &request.model.endpoint;
    let protocol = protocol(endpoint);
    let unusable = || ModelError::fatal(format!("The {} address is not a URL.", endpoint.provider));
    let mut url = Url::parse(&endpoint.base_url).map_err(|_| unusable())?;
    url.path_segments_mut().map_err(|()| unusable())?.pop_if_empty().extend(protocol.path());

    let turns = history::repair(&request.messages, &request.model.name(), stale);
    let body = protocol
        .encode(request, &turns)
        .map_err(|error| ModelError::fatal(format!("Cannot encode the request: {error}")))?;
    Ok(Post { url, headers: protocol.headers(), auth: protocol.auth(endpoint), body })
}

/// Whether a request failed only because of the thinking that it replayed.
pub fn rejects_thinking(endpoint: &Endpoint, failure: &Failure) -> bool {
    protocol(endpoint).rejects_thinking(failure)
}

/// Turns the events of one response into deltas and, at the end, a reply.
pub struct Decoder<'a> {
    request: &'a ModelRequest,
    events: Box<dyn Events>,
    draft: Draft,
}

impl<'a> Decoder<'a> {
    pub fn new(request: &'a ModelRequest) -> Self {
        Self {
            request,
            events: protocol(&request.model.endpoint).events(),
            draft: Draft::default(),
        }
    }

    /// Takes the data of one server-sent event.
    pub fn read(&mut self, data: &str) -> Result<Flow, ModelError> {
        if data.trim().is_empty() {
            return Ok(Flow::More);
        }
        let model = &self.request.model;
        self.events.read(data, &mut self.draft).map_err(|fault| errors::from_stream(model, fault))
    }

    /// What has arrived since the last call, with adjacent text merged.
    pub fn take_deltas(&mut self) -> Vec<Delta> {
        self.draft.take_deltas()
    }

    /// The reply, or `None` if the stream broke off before its end.
    pub fn finish(self) -> Option<Reply> {
        self.draft.finish(self.request.messages.len())
    }
}

/// The output cap that was asked for, held to what the model can take.
fn asked_max_tokens(request: &ModelRequest) -> Option<u64> {
    let limit = request.model.max_output.unwrap_or(u64::MAX);
    request.max_tokens.map(|asked| asked.min(limit))
}

/// The string at `value`, unless it is missing or empty.
fn filled(value: &serde_json::Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
