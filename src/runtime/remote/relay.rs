//! `wych relay`: serves the page, and joins each page's socket to one that wych dials for it.
//! It stores nothing, and leaves the page's token for wych to check.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, Request, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use futures_util::{SinkExt, Stream, StreamExt};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::{sleep, timeout};

use super::client::{HEARTBEAT, PATIENCE};
use super::site::{self, MAX_PAGES};
use crate::domain::remote::{BRIDGE_TOKEN, BRIDGE_URL};
use crate::runtime::launch::{block_on, print, var};

const MIN_SECRET_BYTES: usize = 16;
const MAX_ROOMS: usize = 1000;
/// From wych, whose first patch holds the whole conversation.
const MAX_PATCH_BYTES: usize = 128 << 20;

#[derive(Default)]
struct Board {
    rooms: HashMap<String, Room>,
    /// The pages that wait for wych to dial.
    tickets: HashMap<String, oneshot::Sender<WebSocket>>,
}

#[derive(Clone)]
struct Room {
    tickets: mpsc::Sender<String>,
    places: Arc<Semaphore>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Board>>);

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock()
    }
}

pub fn relay(address: &str) -> Result<u8, String> {
    let secret = var(BRIDGE_TOKEN).filter(|secret| secret.trim().len() >= MIN_SECRET_BYTES);
    let secret = secret.ok_or(format!(
        "Set {BRIDGE_TOKEN} to a secret of {MIN_SECRET_BYTES} or more characters."
    ))?;
    let public = var(BRIDGE_URL).map(|url| site::private_url(&url, BRIDGE_URL)).transpose()?;
    let secret = site::sha256(format!("Bearer {}", secret.trim()));
    let routes = Router::new()
        .route("/host/{room}", get(host))
        .route("/answer/{ticket}", get(answer))
        .route_layer(middleware::from_fn_with_state(secret, authorise))
        .route("/ws/{room}", get(page))
        .with_state(Shared::default());
    block_on(async {
        let (listener, address) = site::listen(address).await?;
        print(&format!("The relay listens on http://{address}"))?;
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let served = axum::serve(listener, site::around(routes, public)).await;
        served.map(|()| 0).map_err(|error| error.to_string())
    })?
}

async fn authorise(
    State(secret): State<String>,
    request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    match request.headers().get(header::AUTHORIZATION).map(site::sha256) {
        Some(shown) if shown == secret => Ok(next.run(request).await),
        _ => Err(StatusCode::UNAUTHORIZED),
    }
}

async fn host(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, StatusCode> {
    let (tickets, mut wanted) = mpsc::channel(MAX_PAGES);
    let mut board = shared.board();
    board.rooms.retain(|_, room| !room.tickets.is_closed());
    if board.rooms.len() >= MAX_ROOMS {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    board.rooms.insert(name, Room { tickets, places: Arc::new(Semaphore::new(MAX_PAGES)) });
    Ok(upgrade.on_upgrade(async move |mut line| {
        loop {
            let frame = tokio::select! {
                ticket = wanted.recv() => ticket.map(Message::from),
                frame = line.next() => match frame {
                    Some(Ok(_)) => continue,
                    _ => None,
                },
                () = sleep(HEARTBEAT) => Some(Message::Ping(Default::default())),
            };
            let Some(frame) = frame else { return };
            let Ok(Ok(())) = timeout(PATIENCE, line.send(frame)).await else { return };
        }
    }))
}

async fn page(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, StatusCode> {
    let room = shared.board().rooms.get(&name).filter(|room| !room.tickets.is_closed()).cloned();
    let room = room.ok_or(StatusCode::NOT_FOUND)?;
    let place = room.places.try_acquire_owned().map_err(|_| StatusCode::TOO_MANY_REQUESTS)?;
    Ok(site::limited(upgrade).on_upgrade(async move |page| {
        let (ticket, (to_page, answered)) = (site::fresh_secret(), oneshot::channel());
        shared.board().tickets.insert(ticket.clone(), to_page);
        let is_asked = room.tickets.try_send(ticket.clone()).is_ok();
        let host = if is_asked { timeout(PATIENCE, answered).await.ok() } else { None };
        shared.board().tickets.remove(&ticket);
        if let Some(Ok(host)) = host {
            let ((to_page, from_page), (to_host, from_host)) = (page.split(), host.split());
            tokio::select! {
                _ = pass(from_page, to_host) => {}
                _ = pass(from_host, to_page) => {}
            }
        }
        drop(place);
    }))
}

async fn answer(
    State(shared): State<Shared>,
    Path(ticket): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, StatusCode> {
    let page = shared.board().tickets.remove(&ticket).ok_or(StatusCode::NOT_FOUND)?;
    let upgrade = upgrade.max_message_size(MAX_PATCH_BYTES).max_frame_size(MAX_PATCH_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| drop(page.send(socket))))
}

/// Holds one frame at a time, so a slow end slows only its own sender.
async fn pass<E>(
    mut from: impl Stream<Item = Result<Message, E>> + Unpin,
    mut to: impl SinkExt<Message> + Unpin,
) -> Option<()> {
    loop {
        if let frame @ (Message::Text(_) | Message::Binary(_)) = from.next().await?.ok()? {
            timeout(PATIENCE, to.send(frame)).await.ok()?.ok()?;
        }
    }
}
