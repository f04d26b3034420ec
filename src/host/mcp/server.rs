//! One server for as long as it is wanted: connects when there is no connection, has the user sign
//! in when the server asks, and tells the reducer how things stand.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::JsonObject;
use serde_json::Value;
use tokio::sync::mpsc::{Sender, UnboundedSender};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Fault, Request};
use super::handler::Questions;
use super::skills::Manifest;
use super::{Surroundings, listing, oauth};
use crate::domain::OpId;
use crate::domain::mcp::{Done, Entry, Limits, Offer, Status};

/// One to get in, and one for a wider scope or a new issuer.
const MAX_SIGN_INS: usize = 2;
/// Changes to a server's lists come in bursts.
const SETTLE: Duration = Duration::from_millis(100);

pub struct Server {
    link: OpId,
    pub entry: Entry,
    pub limits: Limits,
    pub around: Arc<Surroundings>,
    pub questions: Arc<Questions>,
    pub slot: Arc<tokio::sync::Mutex<()>>,
    /// Takes the lines of a server of the type `sdk`.
    pub mailbox: Mutex<Option<UnboundedSender<String>>>,
    pub stop: CancellationToken,
    /// Locked while connecting or signing in, so that calls side by side do either once.
    connection: tokio::sync::Mutex<Option<Arc<Connection>>>,
    offer: Mutex<Arc<Offer>>,
    pub skills: Mutex<Vec<Arc<Manifest>>>,
}

impl Server {
    pub fn new(
        link: OpId,
        entry: Entry,
        limits: Limits,
        around: Arc<Surroundings>,
        questions: Arc<Questions>,
        slot: Arc<tokio::sync::Mutex<()>>,
    ) -> Self {
        let (mailbox, stop, connection, offer, skills) = Default::default();
        Self {
            link,
            entry,
            limits,
            around,
            questions,
            slot,
            mailbox,
            stop,
            connection,
            offer,
            skills,
        }
    }

    pub async fn start(self: Arc<Self>, signs_in_anew: bool) {
        let start = async {
            if signs_in_anew {
                oauth::sign_in_anew(&self).await.map_err(|status| self.tell(status)).ok()?;
            }
            self.attempt(None, None).await.ok()
        };
        self.stop.run_until_cancelled(start).await;
    }

    /// Ends at once what the server is doing. The future waits until its program has ended.
    pub fn end(self: Arc<Self>) -> impl Future<Output = ()> {
        self.stop.cancel();
        async move {
            if let Some(connection) = self.connection.lock().await.take() {
                connection.close().await;
            }
            drop(self.slot.lock().await);
        }
    }

    pub async fn ask(
        self: &Arc<Self>,
        request: &Request,
        progress: Option<Sender<String>>,
    ) -> Result<Value, String> {
        let result = self.stop.run_until_cancelled(self.attempt(Some(request), progress)).await;
        let result = result.unwrap_or_else(|| Err(Status::Failed("it was disconnected".into())));
        result.map_err(|status| {
            self.around.credentials.redact(&format!("MCP server {} {status}", self.entry.name))
        })
    }

    /// `None` unless the tool or prompt is this server's.
    pub fn request(&self, name: &str, arguments: &JsonObject) -> Option<Request> {
        let offer = self.offer.lock();
        if let Some(name) = name.strip_prefix('/') {
            if let Some(skill) = offer.skills.iter().find(|skill| skill.command.name == name) {
                return Some(Request::Resource(skill.uri.clone()));
            }
            let prompt = offer.prompts.iter().find(|prompt| prompt.name == name)?;
            return Some(Request::Prompt(prompt.own_name.clone(), arguments.clone()));
        }
        let tool = offer.tools.iter().find(|tool| tool.spec.name == name)?;
        Some(Request::Tool(tool.own_name.clone(), arguments.clone()))
    }

    pub fn deliver(&self, message: &Value) {
        self.mailbox.lock().as_ref().map(|mailbox| mailbox.send(format!("{message}\n")));
    }

    pub fn tell(&self, status: Status) {
        let status = match status {
            Status::Failed(why) => Status::Failed(self.around.credentials.redact(&why)),
            status => status,
        };
        (self.around.tell)(Done::Status(self.link, status));
    }

    /// A request is sent again only if the server refused it for want of a sign-in.
    async fn attempt(
        self: &Arc<Self>,
        request: Option<&Request>,
        progress: Option<Sender<String>>,
    ) -> Result<Value, Status> {
        let mut sign_ins = 0;
        loop {
            let (result, is_connected) = match (self.connection().await, request) {
                (Ok(connection), Some(Request::Resource(uri))) => {
                    (self.read(uri, &connection).await, true)
                }
                (Ok(connection), Some(request)) => {
                    (connection.send(request, self, progress.as_ref()).await, true)
                }
                (connection, _) => (connection.map(|_| Value::Null), false),
            };
            let status = match result {
                Ok(result) => return Ok(result),
                Err(Fault::Other(why)) => Status::Failed(why),
                Err(Fault::Refused(_)) if sign_ins == MAX_SIGN_INS => {
                    Status::Failed("it refuses wych even after a sign-in".into())
                }
                Err(Fault::Refused(refusal)) => {
                    let mut connection = self.connection.lock().await;
                    oauth::renew(self, &refusal).await.inspect_err(|it| self.tell(it.clone()))?;
                    // Calls that still use it keep it open.
                    connection.take().inspect(|old| old.retired.cancel());
                    sign_ins += 1;
                    continue;
                }
            };
            if !is_connected {
                self.tell(status.clone());
            }
            return Err(status);
        }
    }

    async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>, Fault> {
        let mut current = self.connection.lock().await;
        if let Some(dead) = current.take_if(|connection| !connection.is_open()) {
            dead.close().await;
        }
        if let Some(connection) = &*current {
            return Ok(Arc::clone(connection));
        }
        let open = async {
            let connection = Connection::open(self).await?;
            self.list(&connection).await?;
            Ok::<_, Fault>(Arc::new(connection))
        };
        let connection = timeout(self.limits.connect, open).await.map_err(|_| {
            let seconds = self.limits.connect.as_secs_f64();
            format!("it did not connect within {seconds} s (the setting `mcp_timeout`)")
        })??;
        self.tell(Status::Connected);
        tokio::spawn(Arc::clone(self).watch(Arc::clone(&connection)));
        Ok(Arc::clone(current.insert(connection)))
    }

    pub async fn list(&self, connection: &Connection) -> Result<(), Fault> {
        let (offer, skills) = listing::offer(connection, &self.entry.prefix()).await?;
        let offer = Arc::new(offer);
        *self.skills.lock() = skills;
        if std::mem::replace(&mut *self.offer.lock(), Arc::clone(&offer)) != offer {
            (self.around.tell)(Done::Offered(self.link, offer));
        }
        Ok(())
    }

    /// Follows the server's lists, and reports its program's end.
    async fn watch(self: Arc<Self>, connection: Arc<Connection>) {
        let follow = async {
            loop {
                connection.handler().changed.notified().await;
                sleep(SETTLE).await;
                // The lists as they were are better than none.
                _ = timeout(self.limits.connect, self.list(&connection)).await;
            }
        };
        tokio::select! {
            biased;
            () = connection.retired.cancelled() => {}
            why = connection.ending.heard() => self.tell(Status::Failed(why)),
            _ = async { tokio::join!(follow, connection.subscribe(), connection.announce_roots()) } => {}
        }
    }
}
