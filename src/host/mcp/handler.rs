//! What a server may say unasked: questions for the user, progress, and that its lists have changed.
//! It may also ask for the project's folders.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::TryFutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::model::{
    ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction, Implementation,
    ProgressNotificationParam, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RequestContext,
    RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::IntoTransport;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::json;
use tokio::sync::{Notify, broadcast, oneshot, watch};
use url::Url;

use super::Surroundings;
use super::server::Server;
use crate::domain::mcp::{Config, Done, Elicitation, Reply, Wants};
use crate::host::browser;

const PROGRESS_BACKLOG: usize = 16;

/// The questions that wait for the user, from all servers.
#[derive(Default)]
pub struct Questions {
    count: AtomicU64,
    open: Mutex<HashMap<u64, oneshot::Sender<Reply>>>,
}

impl Questions {
    pub fn answer(&self, id: u64, reply: Reply) {
        self.open.lock().remove(&id).map(|asker| asker.send(reply));
    }

    pub fn are_open(&self) -> bool {
        !self.open.lock().is_empty()
    }
}

pub struct Handler {
    name: String,
    around: Arc<Surroundings>,
    questions: Arc<Questions>,
    /// `None` if the server is not to know them.
    pub roots: Option<watch::Receiver<Vec<PathBuf>>>,
    pub changed: Notify,
    /// Lines for whichever calls are running.
    pub progress: broadcast::Sender<String>,
}

impl Handler {
    pub fn new(server: &Server, config: &Config) -> Self {
        Self {
            name: server.entry.name.clone(),
            around: Arc::clone(&server.around),
            questions: Arc::clone(&server.questions),
            roots: config.roots.then(|| server.around.roots.subscribe()),
            changed: Notify::new(),
            progress: broadcast::Sender::new(PROGRESS_BACKLOG),
        }
    }

    pub fn serve<E: std::error::Error + Send + Sync + 'static, A: 'static>(
        self,
        transport: impl IntoTransport<RoleClient, E, A>,
        mode: ClientLifecycleMode,
    ) -> BoxFuture<'static, Result<RunningService<RoleClient, Self>, Box<ClientInitializeError>>>
    {
        Box::pin(serve_client_with_lifecycle(self, transport, mode).map_err(Box::new))
    }

    async fn ask(&self, message: String, wants: Wants) -> Option<Reply> {
        let (id, (asker, reply)) =
            (self.questions.count.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.questions.open.lock().insert(id, asker);
        let _withdraws = Asking(self, id);
        let server = self.name.clone();
        (self.around.tell)(Done::Asked(Elicitation { id, server, message, wants }));
        reply.await.ok()
    }
}

/// Withdraws a question that is given up on.
struct Asking<'a>(&'a Handler, u64);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let Self(handler, id) = *self;
        if handler.questions.open.lock().remove(&id).is_some() {
            (handler.around.tell)(Done::Withdrawn(id));
        }
    }
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        let capabilities = json!({
            "elicitation": { "form": {}, "url": {} },
            "roots": self.roots.as_ref().map(|_| json!({ "listChanged": true })),
            "extensions": { rmcp::model::SKILLS_EXTENSION_ID: {} },
        });
        let capabilities = serde_json::from_value(capabilities).unwrap_or_default();
        ClientConfig::new(capabilities, Implementation::new("wych", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let request = json!(request);
        let page = request["url"].as_str().map(|it| Url::parse(it).ok().filter(browser::is_web));
        let wants = match &page {
            None => Wants::Form(request["requestedSchema"].clone()),
            Some(Some(page)) => Wants::Visit(page.to_string()),
            Some(None) => return Err(ErrorData::invalid_params("`url` is not a web page", None)),
        };
        let message = request["message"].as_str().unwrap_or_default().into();
        Ok(match context.ct.run_until_cancelled(self.ask(message, wants)).await.flatten() {
            Some(Reply::Accept(content)) => {
                page.flatten().inspect(browser::open);
                let mut result = ElicitResult::new(ElicitationAction::Accept);
                result.content = content;
                result
            }
            Some(Reply::Decline) => ElicitResult::new(ElicitationAction::Decline),
            Some(Reply::Cancel) | None => ElicitResult::new(ElicitationAction::Cancel),
        })
    }

    #[allow(deprecated, reason = "roots are deprecated, and servers use them")]
    async fn list_roots(
        &self,
        _: RequestContext<RoleClient>,
    ) -> Result<rmcp::model::ListRootsResult, ErrorData> {
        let folders = self.roots.iter().flat_map(|roots| roots.borrow().clone());
        let roots = folders.flat_map(Url::from_file_path).map(rmcp::model::Root::new);
        Ok(rmcp::model::ListRootsResult::new(roots.collect()))
    }

    async fn on_progress(
        &self,
        news: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let total = news.total.map(|total| format!("/{total}")).unwrap_or_default();
        let line = news.message.unwrap_or_else(|| format!("{}{total}", news.progress));
        _ = self.progress.send(line + "\n");
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.changed.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.changed.notify_one();
    }
}
