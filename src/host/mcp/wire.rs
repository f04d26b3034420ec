//! HTTP to a server that wych has signed in to. `rmcp` sends a bearer token by itself. It shows no
//! response's headers, where DPoP's nonces come, so requests with a bound token are made here.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::StreamExt;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse as Events;
use rmcp::transport::common::http_header::{HEADER_LAST_EVENT_ID, HEADER_SESSION_ID};
use rmcp::transport::streamable_http_client::{
    AuthRequiredError, InsufficientScopeError, StreamableHttpClient, StreamableHttpError,
    StreamableHttpPostResponse as Posted,
};
use sse_stream::SseStream;

use super::oauth::Prover;
use crate::host::http::{root_cause, secret_header};
use crate::host::web;

const MAX_MESSAGE_BYTES: usize = 16 << 20;
const EVENTS: &str = "text/event-stream";

pub type Error = StreamableHttpError<reqwest::Error>;
pub type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub struct Wire {
    pub client: Client,
    /// Holds the key that the token is bound to, if it is.
    pub prover: Option<Arc<Prover>>,
}

impl Wire {
    /// A demand for a sign-in is an error, and any other status is the caller's to judge.
    pub async fn send(
        &self,
        request: RequestBuilder,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Response, Error> {
        let mut request = request.headers(headers.into_iter().collect());
        if let Some(token) = &token {
            let scheme = if self.prover.is_some() { "DPoP " } else { "Bearer " };
            let value = secret_header(Some(token), "The token", scheme).map_err(unexpected)?;
            request = request.header("authorization", value);
        }
        let request = request.build()?;
        let response = match self.prover.as_ref().zip(token.as_deref()) {
            None => self.client.execute(request).await?,
            Some((prover, token)) => {
                let copy = || request.try_clone().ok_or("the request cannot be repeated".into());
                let sent = prover.send::<super::oauth::Failure>(&self.client, Some(token), copy);
                sent.await.map_err(|error| unexpected(root_cause(&*error)))?
            }
        };
        let challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
        let challenge = challenges.flat_map(HeaderValue::to_str).collect::<Vec<_>>().join(", ");
        match response.status() {
            _ if challenge.is_empty() => Ok(response),
            StatusCode::UNAUTHORIZED => Err(Error::AuthRequired(AuthRequiredError::new(challenge))),
            StatusCode::FORBIDDEN => {
                Err(Error::InsufficientScope(InsufficientScopeError::new(challenge, None)))
            }
            _ => Ok(response),
        }
    }

    async fn send_in(
        &self,
        session: Option<Arc<str>>,
        request: RequestBuilder,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Response, Error> {
        let request = request.header(ACCEPT, format!("{EVENTS}, application/json"));
        let request = session.iter().fold(request, |it, id| it.header(HEADER_SESSION_ID, &**id));
        match self.send(request, token, headers).await? {
            it if it.status() == StatusCode::NOT_FOUND && session.is_some() => {
                Err(Error::SessionExpired)
            }
            response => Ok(response),
        }
    }
}

impl StreamableHttpClient for Wire {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Error> {
        if self.prover.is_none() {
            return self.client.post_message(uri, message, session, token, headers).await;
        }
        let request = self.client.post(&*uri).json(&message);
        let response = self.send_in(session, request, token, headers).await?;
        let (status, session) = (response.status(), header(&response, HEADER_SESSION_ID));
        let is_request = matches!(message, ClientJsonRpcMessage::Request(_));
        if status == StatusCode::ACCEPTED || (status.is_success() && !is_request) {
            return Ok(Posted::Accepted);
        } else if status.is_success() && has_events(&response) {
            return Ok(Posted::Sse(events(response), session));
        }
        match web::body(response, MAX_MESSAGE_BYTES).await.map_err(unexpected)? {
            (_, true) => Err(Error::ResponseBodyTooLarge { max_size: MAX_MESSAGE_BYTES }),
            (body, _) => serde_json::from_slice(&body)
                .map(|message| Posted::Json(message, session))
                .map_err(|_| unexpected(format!("HTTP {status}"))),
        }
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Error> {
        if self.prover.is_none() {
            return self.client.get_stream(uri, session, last_event, token, headers).await;
        }
        let request = self.client.get(&*uri);
        let request = last_event.iter().fold(request, |it, id| it.header(HEADER_LAST_EVENT_ID, id));
        match self.send_in(session, request, token, headers).await? {
            it if it.status().is_success() && has_events(&it) => Ok(events(it)),
            it if it.status().is_server_error() => Err(unexpected(format!("HTTP {}", it.status()))),
            _ => Err(Error::ServerDoesNotSupportSse),
        }
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        self.send_in(Some(session), self.client.delete(&*uri), token, headers).await.map(drop)
    }
}

fn has_events(response: &Response) -> bool {
    header(response, CONTENT_TYPE.as_str()).is_some_and(|it| it.to_lowercase().starts_with(EVENTS))
}

fn header(response: &Response, name: &str) -> Option<String> {
    response.headers().get(name)?.to_str().ok().map(Into::into)
}

/// Ends with an error at an event that is too large.
fn events(response: Response) -> Events {
    let (mut size, mut is_line_start) = (0, true);
    let bounded = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| std::io::Error::other(root_cause(&error)))?;
        for byte in chunk.iter().filter(|byte| **byte != b'\r') {
            size = if *byte == b'\n' && is_line_start { 0 } else { size + 1 };
            is_line_start = *byte == b'\n';
        }
        let too_large = || std::io::Error::other("an event is too large");
        if size > MAX_MESSAGE_BYTES { Err(too_large()) } else { Ok(chunk) }
    });
    SseStream::from_bytes_stream(bounded).boxed()
}

fn unexpected(why: String) -> Error {
    Error::UnexpectedServerResponse(why.into())
}
