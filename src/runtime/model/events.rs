//! Splits a response into events: server-sent ones, or lines of JSON.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::{Sse, SseStream};

use crate::host::http;

/// Input that keeps coming is still shown this often.
const MAX_BURST_BYTES: usize = 64 << 10;
/// An event is held whole, and the last of some protocols repeats the reply.
const MAX_EVENT_BYTES: usize = 16 << 20;
/// Bounds events that never end. The decoder has a lower limit on what it keeps.
const MAX_STREAM_BYTES: usize = 256 << 20;
/// How long a finished response may take to close before its connection is given up.
const MAX_DRAIN: Duration = Duration::from_secs(2);

/// Some servers mislabel a stream, so only what is plainly a document is taken for one.
pub fn is_stream(response: &Response) -> bool {
    let is_document = ["application/json", "text/html"].iter().any(|it| is_labelled(response, it));
    response.status().is_success() && !is_document
}

fn is_labelled(response: &Response, kind: &str) -> bool {
    let label = response.headers().get(CONTENT_TYPE);
    label.is_some_and(|label| label.as_bytes().starts_with(kind.as_bytes()))
}

/// A response's server-sent events, in bursts.
pub struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Counted below the parser, which swallows the comments that some servers send as pings.
    received: Arc<AtomicUsize>,
    /// What `received` was at the end of the last event.
    parsed: usize,
}

#[derive(Default)]
pub struct Burst {
    pub data: Vec<String>,
    /// Set when nothing more will come, with the cause if that is a failure.
    pub end: Option<Option<String>>,
    pub is_too_large: bool,
}

impl Events {
    pub fn new(response: Response) -> Self {
        let is_lines = is_labelled(&response, "application/x-ndjson");
        let received = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&received);
        let bytes = response.bytes_stream().inspect_ok(move |chunk| {
            counter.fetch_add(chunk.len(), Relaxed);
        });
        // Each line of JSON is made an event, so that one parser serves.
        let opening = stream::iter(is_lines.then(|| Ok("data:".into())));
        let bytes = opening.chain(bytes.map_ok(move |chunk| {
            match is_lines {
                true => chunk
                    .split(|&byte| byte == b'\n')
                    .collect::<Vec<_>>()
                    .join(&b"\n\ndata:"[..])
                    .into(),
                false => chunk,
            }
        }));
        // Some servers leave out the blank line that ends the last event.
        let bytes = bytes.chain(stream::iter([Ok("\n\n".into())]));
        Self { stream: SseStream::from_bytes_stream(bytes).boxed(), received, parsed: 0 }
    }

    /// Reads to the end in the background, so that the connection can be used again.
    pub fn drain(self) {
        tokio::spawn(tokio::time::timeout(MAX_DRAIN, self.stream.count()));
    }

    /// Waits for input, then takes all that is there without waiting again.
    pub async fn burst(&mut self) -> Burst {
        let mut burst = Burst::default();
        let start = self.received.load(Relaxed);
        let mut seen = start;
        std::future::poll_fn(|context| {
            while let Poll::Ready(event) = self.stream.poll_next_unpin(context) {
                self.parsed = self.received.load(Relaxed);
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
            if received > MAX_STREAM_BYTES || received - self.parsed > MAX_EVENT_BYTES {
                burst.is_too_large = true;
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
