//! One page's connection: its token, then patches out and requests in.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use futures_util::stream::FuturesUnordered;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::time::{sleep, timeout};

use super::site::{self, MAX_PAGES};
use super::speech::{self, Speech};
use crate::app::Msg;
use crate::domain::remote::{Done, Offer, Reach};
use crate::host::credentials::Credentials;
use crate::ui::remote::patch::{Sent, Snapshot};

/// A page hears something at least this often, so that it can tell a dead line from a quiet one.
pub const HEARTBEAT: Duration = Duration::from_secs(15);
/// A page that takes longer to show its token, or to take one frame, is dropped.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// What all connections share.
pub struct Hub {
    token: String,
    /// Names the conversation in addresses, which are logged, without giving the token away.
    pub room: String,
    pub speech: Speech,
    snapshots: watch::Receiver<Snapshot>,
    inbox: mpsc::Sender<Msg>,
    places: Semaphore,
}

impl Hub {
    pub fn new(
        snapshots: watch::Receiver<Snapshot>,
        inbox: mpsc::Sender<Msg>,
        credentials: Credentials,
    ) -> Self {
        let token = site::fresh_secret();
        credentials.conceal([&token].into_iter());
        let (room, places) = (site::sha256(&token), Semaphore::new(MAX_PAGES));
        Self { token, room, speech: Speech::new(credentials), snapshots, inbox, places }
    }

    pub async fn tell(&self, done: Done) {
        // A send fails only once the loop has ended.
        drop(self.inbox.send(Msg::Remote(done)).await);
    }

    /// The token goes after `#`, which a browser never sends.
    pub async fn offer(&self, page: &str, reach: Reach) {
        let link = format!("{}/#{}", page.trim_end_matches('/'), self.token);
        self.tell(Done::Open(Offer { link, reach })).await;
    }

    /// Serves one page until it has gone. `data` is the payload of a frame.
    pub async fn converse<S, M, E>(self: Arc<Self>, mut socket: S, data: fn(M) -> Bytes)
    where
        S: Stream<Item = Result<M, E>> + Sink<M> + Unpin,
        M: From<String>,
        E: Error,
    {
        let Ok(_place) = self.places.try_acquire() else {
            return refuse(&mut socket, format!("{MAX_PAGES} pages are open already.")).await;
        };
        let Ok(Some(Ok(first))) = timeout(PATIENCE, socket.next()).await else { return };
        // Comparing hashes takes a time that says nothing of the token.
        if site::sha256(data(first)) != self.room {
            return refuse(&mut socket, "The token is wrong.".into()).await;
        }
        self.tell(Done::Joined).await;
        self.exchange(&mut socket, data).await;
        self.tell(Done::Left).await;
    }

    async fn exchange<S, M, E>(&self, socket: &mut S, data: fn(M) -> Bytes) -> Option<()>
    where
        S: Stream<Item = Result<M, E>> + Sink<M> + Unpin,
        M: From<String>,
        E: Error,
    {
        let (mut snapshots, mut sent) = (self.snapshots.clone(), Sent::default());
        snapshots.mark_changed();
        let mut hearing = FuturesUnordered::new();
        loop {
            let answer = tokio::select! {
                changed = snapshots.changed() => {
                    changed.ok()?;
                    let now = snapshots.borrow_and_update().clone();
                    json!(sent.catch_up(now))
                }
                frame = socket.next() => match frame?.map(data) {
                    // The socket answers pings and farewells by itself.
                    Ok(frame) if frame.is_empty() => continue,
                    // One recording at a time. The page sends it again only to retry.
                    Ok(frame) if frame.starts_with(speech::WAV) => {
                        hearing.clear();
                        hearing.push(self.speech.transcribe(frame, self));
                        continue;
                    }
                    Ok(frame) => self.take(&frame).await,
                    Err(error) => {
                        refuse(socket, error.to_string()).await;
                        return None;
                    }
                },
                Some(heard) = hearing.next() => match heard {
                    Ok(text) => json!({ "heard": text }),
                    Err(why) => json!({ "unheard": why }),
                },
                () = sleep(HEARTBEAT) => json!({}),
            };
            send(socket, answer).await?;
        }
    }

    async fn take(&self, frame: &[u8]) -> Value {
        match serde_json::from_slice(frame) {
            Ok(request) => {
                self.tell(Done::Request(request)).await;
                json!({ "taken": true })
            }
            Err(error) => json!({ "error": format!("That is not a request: {error}") }),
        }
    }
}

async fn refuse<M: From<String>>(socket: &mut (impl Sink<M> + Unpin), why: String) {
    send(socket, json!({ "error": why })).await;
}

async fn send<M: From<String>>(socket: &mut (impl Sink<M> + Unpin), value: Value) -> Option<()> {
    timeout(PATIENCE, socket.send(value.to_string().into())).await.ok()?.ok()
}
