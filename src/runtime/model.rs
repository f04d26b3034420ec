//! Carries one request to a model and its stream back. Retries and deadlines are the reducer's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::{Duration, SystemTime};

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::{Sse, SseStream};
use tokio::sync::mpsc::Sender;

use crate::domain::{Delta, Endpoint, ModelError, ModelRequest, Reply, Stamp};
use crate::host::credentials::Credentials;
use crate::host::http::{self, Http};
use crate::providers::{self, Decoder, Failure, Flow, StaleThinking};

const MAX_ERROR_BODY_BYTES: usize = 64 << 10;
const MAX_ERROR_CHARS: usize = 800;
/// Input that keeps coming is still shown this often.
const MAX_BURST_BYTES: usize = 64 << 10;
/// Bounds an event that never ends. The decoder has a lower limit on what it keeps.
const MAX_STREAM_BYTES: usize = 256 << 20;
/// How long a finished response may take to close before its connection is given up.
const MAX_DRAIN: Duration = Duration::from_secs(2);

/// Clones share connections.
#[derive(Clone)]
pub struct Models {
    credentials: Credentials,
    http: Http,
    stale: Arc<Mutex<StaleThinking>>,
}

impl Models {
    pub fn new(credentials: Credentials) -> Self {
        Self { credentials, http: Http::default(), stale: Arc::default() }
    }

    /// Sends one list of deltas for each burst of input; an empty one is still a sign of life.
    /// Dropping the future cancels the request.
    pub async fn request(
        &self,
        request: ModelRequest,
        deltas: Sender<Vec<Delta>>,
    ) -> Result<Reply, ModelError> {
        let reply = match self.open(&request).await {
            Ok(response) => receive(&request, response, deltas).await,
            Err(error) => Err(error),
        };
        reply.map_err(|error| ModelError { message: self.presentable(&error.message), ..error })
    }

    /// Gets a stream going. Thinking that the server rejects is dropped for good, and the request
    /// sent again; that can happen only once, as there is then none left to drop.
    async fn open(&self, request: &ModelRequest) -> Result<Response, ModelError> {
        loop {
            let mut response = self.send(request).await?;
            if is_stream(&response) {
                return Ok(response);
            }
            let body = error_body(&mut response).await;
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let failure = Failure {
                status: response.status().as_u16(),
                header: &|name| response.headers().get(name)?.to_str().ok(),
                body: &body,
                now: Stamp(0) + now,
            };
            let rejected = providers::rejects_thinking(&request.model.endpoint, &failure);
            if !(rejected && self.stale().mark(&request.messages)) {
                return Err(failure.classify(&request.model));
            }
            tracing::info!("the server rejected earlier thinking; sending again without it");
        }
    }

    async fn send(&self, request: &ModelRequest) -> Result<Response, ModelError> {
        let endpoint = &request.model.endpoint;
        let post = providers::encode(request, &self.stale())?;
        let builder = self.http.post(post.url, endpoint.is_local()).await;
        let mut builder =
            builder.map_err(ModelError::fatal)?.header(CONTENT_TYPE, "application/json");
        for (name, value) in post.headers {
            builder = builder.header(*name, *value);
        }
        if let Some(name) = &endpoint.key_name {
            let key = http::key_header(&self.credentials, name, post.auth.prefix);
            builder = builder.header(post.auth.header, key.map_err(ModelError::fatal)?);
        }
        builder.body(post.body).send().await.map_err(|error| unreachable(endpoint, error))
    }

    fn stale(&self) -> MutexGuard<'_, StaleThinking> {
        self.stale.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One line of bounded length. Keys go first, so that the cut cannot leave half of one.
    fn presentable(&self, message: &str) -> String {
        let message = self.credentials.redact(message);
        let words = message.split(|c: char| c.is_whitespace() || c.is_control());
        let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(MAX_ERROR_CHARS) {
            line.replace_range(end.., "…");
        }
        line
    }
}

fn unreachable(endpoint: &Endpoint, error: reqwest::Error) -> ModelError {
    let cause = http::root_cause(&error.without_url());
    let message = format!("No answer from {}: {cause}", endpoint.host());
    if cause.contains("certificate") {
        ModelError::fatal(message)
    } else {
        ModelError::transient(message)
    }
}

/// Some servers mislabel a stream, so only what is plainly a document is taken for one.
fn is_stream(response: &Response) -> bool {
    let label = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is = |kind| label.is_some_and(|label| label.starts_with(kind));
    response.status().is_success() && !is("application/json") && !is("text/html")
}

async fn error_body(response: &mut Response) -> String {
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BODY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

async fn receive(
    request: &ModelRequest,
    response: Response,
    deltas: Sender<Vec<Delta>>,
) -> Result<Reply, ModelError> {
    let mut decoder = Decoder::new(request);
    let mut events = Events::new(response);
    let cause = loop {
        let burst = events.burst().await;
        let mut flow = Ok(Flow::More);
        for data in &burst.data {
            flow = decoder.read(data);
            if flow != Ok(Flow::More) {
                break;
            }
        }
        // Nobody may be listening, and the reply is wanted all the same.
        let _ = deltas.send(decoder.take_deltas()).await;
        match (flow, burst.end) {
            (Ok(Flow::More), None) => {}
            (Ok(Flow::Done), None) => {
                tokio::spawn(tokio::time::timeout(MAX_DRAIN, events.stream.count()));
                break None;
            }
            (Ok(_), Some(cause)) => break cause,
            (Err(error), _) => return Err(error),
        }
    };
    decoder.finish().ok_or_else(|| {
        let host = request.model.endpoint.host();
        let cause = cause.unwrap_or_else(|| "the stream ended early".to_owned());
        ModelError::transient(format!("The reply from {host} broke off: {cause}"))
    })
}

/// A response's server-sent events, in bursts.
struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Counted below the parser, which swallows the comments that some servers send as pings.
    received: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Burst {
    data: Vec<String>,
    /// Set when nothing more will come, with the cause if that is a failure.
    end: Option<Option<String>>,
}

impl Events {
    fn new(response: Response) -> Self {
        let received = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&received);
        let bytes = response.bytes_stream().inspect_ok(move |chunk| {
            counter.fetch_add(chunk.len(), Relaxed);
        });
        // Some servers leave out the blank line that ends the last event.
        let bytes = bytes.chain(stream::iter([Ok("\n\n".into())]));
        Self { stream: SseStream::from_bytes_stream(bytes).boxed(), received }
    }

    /// Waits for input, then takes all that is there without waiting again.
    async fn burst(&mut self) -> Burst {
        let mut burst = Burst::default();
        let start = self.received.load(Relaxed);
        let mut seen = start;
        std::future::poll_fn(|context| {
            while let Poll::Ready(event) = self.stream.poll_next_unpin(context) {
                match event {
                    Some(Ok(event)) => burst.data.extend(event.data),
                    Some(Err(error)) => burst.end = Some(Some(http::root_cause(&error))),
                    None => burst.end = Some(None),
                }
                if burst.end.is_some() {
                    return Poll::Ready(());
                }
            }
            let received = self.received.load(Relaxed);
            if received > MAX_STREAM_BYTES {
                burst.end = Some(Some("it is too large".to_owned()));
                return Poll::Ready(());
            }
            if received > seen && received - start < MAX_BURST_BYTES {
                // The connection's task hands over one chunk at a time. Let it run once more.
                seen = received;
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            if received > start { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        burst
    }
}
