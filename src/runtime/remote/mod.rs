//! Serves the remote-control page, directly or through a relay. The loop only publishes snapshots;
//! every socket is on another thread, so that no page can slow the terminal.

mod client;
mod dial;
mod direct;
mod relay;
mod site;
mod speech;
mod tls;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::client::Hub;
pub use self::relay::relay;
use super::launch::{block_on, var};
use crate::app::{Front, Msg, State};
use crate::domain::remote::{BRIDGE_URL, Done, Job};
use crate::host::credentials::Credentials;
use crate::ui::remote::panel::Panel;
use crate::ui::remote::patch::Snapshot;
use crate::ui::transcript::mirror::Mirror;

/// Changes that come faster than this are published together.
const FRAME: Duration = Duration::from_millis(15);

pub struct Remote {
    inbox: mpsc::Sender<Msg>,
    credentials: Credentials,
    serving: Option<Serving>,
    /// When a change that has been held back is to be published.
    pub due: Option<Instant>,
}

struct Serving {
    hub: Arc<Hub>,
    mirror: Mirror,
    snapshots: watch::Sender<Snapshot>,
    next_frame: Instant,
    _stop: DropGuard,
}

impl Remote {
    pub fn new(inbox: mpsc::Sender<Msg>, credentials: Credentials) -> Self {
        Self { inbox, credentials, serving: None, due: None }
    }

    pub fn run(&mut self, job: Job) {
        match job {
            Job::Start { address, url } => self.start(address, url),
            Job::Stop => (self.serving, self.due) = (None, None),
            Job::Transcribe(speech, request) => {
                self.serving.as_ref().inspect(|it| it.hub.speech.instruct(speech, request));
            }
        }
    }

    fn start(&mut self, address: String, url: Option<String>) {
        let (stop, (snapshots, latest)) =
            (CancellationToken::new(), watch::channel(Snapshot::default()));
        let hub = Arc::new(Hub::new(latest, self.inbox.clone(), self.credentials.clone()));
        let (stopped, shared) = (stop.clone(), Arc::clone(&hub));
        thread::spawn(move || {
            block_on(stopped.run_until_cancelled(async {
                let Err(why) = match var(BRIDGE_URL) {
                    Some(relay) => dial::serve(&relay, &shared).await,
                    None => direct::serve(&address, url.as_deref(), &shared).await,
                };
                shared.tell(Done::Failed(why)).await;
            }))
        });
        let (mirror, next_frame) = (Mirror::default(), Instant::now());
        self.serving =
            Some(Serving { hub, mirror, snapshots, next_frame, _stop: stop.drop_guard() });
    }

    /// Publishes the state, now or when [`due`](Self::due).
    pub fn follow(&mut self, state: &State) {
        let (Some(serving), Front::Tui(screen)) = (&mut self.serving, &state.front) else { return };
        let now = Instant::now();
        self.due = Some(serving.next_frame).filter(|next| now < *next);
        if self.due.is_some() {
            return;
        }
        let Serving { mirror, snapshots, next_frame, .. } = serving;
        let has_news = mirror.follow(&screen.transcript, &state.core);
        let (panel, old) = (Panel::of(&state.core, screen), Arc::clone(&snapshots.borrow().panel));
        if has_news || panel != *old {
            let panel = if panel == *old { old } else { Arc::new(panel) };
            snapshots.send_replace(Snapshot { items: mirror.items.clone(), panel });
            *next_frame = now + FRAME;
        }
    }
}
