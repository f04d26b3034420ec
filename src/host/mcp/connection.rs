//! One connection to a server, in whichever era of the protocol it speaks.

use std::error::Error;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, GetPromptRequestParams, JsonObject, ProtocolVersion,
    ReadResourceRequestParams, SubscriptionFilter,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::handler::Handler;
use super::server::Server;
use super::transport::{self, Ending};
use super::wire::{self, Wire};
use super::{listing, oauth, sse};
use crate::domain::mcp::{Config, Transport};

/// How long an HTTP server has to hear that its session is over.
const GOODBYE: Duration = Duration::from_millis(100);
/// How long a program whose output has closed has to end, so that its last words can be given.
const LAST_WORDS: Duration = Duration::from_secs(1);
const RESUBSCRIBE: Duration = Duration::from_secs(30);

pub enum Request {
    Tool(String, JsonObject),
    Prompt(String, JsonObject),
    Resource(String),
    Resources,
}

pub enum Fault {
    Refused(Refusal),
    Other(String),
}

/// The server wants a sign-in, or a wider one.
pub struct Refusal {
    /// Its `WWW-Authenticate` header.
    pub challenge: Option<String>,
    /// The sign-in that it turned down.
    pub login: Option<String>,
}

impl From<String> for Fault {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

pub struct Connection {
    service: RunningService<RoleClient, Handler>,
    login: Option<String>,
    pub ending: Ending,
    /// Cancelled once it takes no more requests. That ends its program.
    pub retired: CancellationToken,
    _retires: DropGuard,
}

impl Connection {
    pub async fn open(server: &Server) -> Result<Self, Fault> {
        let config = server.around.config(&server.entry)?;
        if matches!(config.transport()?, Transport::Stdio | Transport::Http) {
            let either_era = ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
            };
            // Some older servers exit, or answer nonsense, if `initialize` does not come first.
            match Self::shake_hands(server, &config, either_era).await {
                Err(Fault::Other(_)) => {}
                result => return result,
            }
        }
        Self::shake_hands(server, &config, ClientLifecycleMode::Initialize).await
    }

    async fn shake_hands(
        server: &Server,
        config: &Config,
        mode: ClientLifecycleMode,
    ) -> Result<Self, Fault> {
        let (retired, handler) = (server.stop.child_token(), Handler::new(server, config));
        let retires = retired.clone().drop_guard();
        let (mut ending, mut login) = (Ending::default(), None);
        let service = match config.transport()? {
            Transport::Stdio => {
                let pipes;
                (pipes, ending) = transport::program(server, config, retired.clone()).await?;
                handler.serve(pipes, mode).await
            }
            Transport::Sdk => handler.serve(transport::relay(server), mode).await,
            Transport::Http => {
                let (client, settings) = transport::http(config).await?;
                match oauth::resume(server, config, &client).await? {
                    Some((client, id)) => {
                        login = Some(id);
                        handler.serve(transport::Http::with_client(client, settings), mode).await
                    }
                    None => {
                        handler.serve(transport::Http::with_client(client, settings), mode).await
                    }
                }
            }
            Transport::Sse => {
                let (client, settings) = transport::http(config).await?;
                let (signed_in, pipes);
                (signed_in, login) = oauth::resume(server, config, &client).await?.unzip();
                let bare = || Wire { client, prover: None };
                let wire = signed_in.as_ref().map_or_else(bare, |it| it.http_client.clone());
                let opened = sse::Link { wire, signed_in, settings }.open(retired.clone()).await;
                (pipes, ending) = opened.map_err(|error| refusal(error, login.clone()))?;
                handler.serve(pipes, mode).await
            }
        };
        match service {
            Ok(service) => Ok(Self { service, login, ending, retired, _retires: retires }),
            Err(error) if error.is_authorization_required() || error.auth_challenge().is_some() => {
                let challenge = error.auth_challenge().map(str::to_owned);
                Err(Fault::Refused(Refusal { challenge, login }))
            }
            Err(error) => Err(match *error {
                ClientInitializeError::TransportError { error, .. } => {
                    last_words(&ending, &*error.error).await
                }
                error => last_words(&ending, &error).await,
            }),
        }
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    pub fn handler(&self) -> &Handler {
        self.service.service()
    }

    pub fn is_open(&self) -> bool {
        !self.peer().is_transport_closed() && !self.ending.has_come()
    }

    pub async fn close(&self) {
        self.retired.cancel();
        self.service.cancellation_token().cancel();
        if self.ending.is_remote() {
            sleep(GOODBYE).await;
        }
    }

    /// Gives up on a server that neither answers, reports progress, nor waits for the user.
    pub async fn send(
        &self,
        request: &Request,
        server: &Server,
        progress: Option<&Sender<String>>,
    ) -> Result<Value, Fault> {
        let mut news = self.handler().progress.subscribe();
        let silence = async {
            loop {
                match timeout(server.limits.silence, news.recv()).await {
                    Ok(Ok(line)) => drop(progress.map(|progress| progress.try_send(line))),
                    Err(_) if !server.questions.are_open() => return,
                    _ => {}
                }
            }
        };
        tokio::select! {
            result = self.exchange(request) => match result {
                Ok(result) => Ok(result),
                Err(error) => Err(self.fault(error).await),
            },
            () = silence => {
                let seconds = server.limits.silence.as_secs_f64();
                Err(format!("it was silent for {seconds} s (the setting `mcp_tool_timeout`)").into())
            }
        }
    }

    async fn exchange(&self, request: &Request) -> Result<Value, ServiceError> {
        let service = &self.service;
        Ok(match request {
            Request::Tool(name, arguments) => {
                let call = CallToolRequestParams::new(name.clone());
                json!(service.call_tool(call.with_arguments(arguments.clone())).await?)
            }
            Request::Prompt(name, arguments) => {
                let get = GetPromptRequestParams::new(name).with_arguments(arguments.clone());
                json!(service.get_prompt(get).await?)
            }
            Request::Resource(uri) => {
                json!(service.read_resource(ReadResourceRequestParams::new(uri)).await?)
            }
            Request::Resources => listing::resources(self.peer()).await?.into(),
        })
    }

    pub async fn fault(&self, error: ServiceError) -> Fault {
        if error.is_authorization_required() || error.auth_challenge().is_some() {
            let challenge = error.auth_challenge().map(str::to_owned);
            return Fault::Refused(Refusal { challenge, login: self.login.clone() });
        }
        match error {
            ServiceError::McpError(error) => format!("{} ({})", error.message, error.code.0).into(),
            ServiceError::TransportSend(error) => last_words(&self.ending, &*error.error).await,
            ServiceError::TransportClosed => last_words(&self.ending, &error).await,
            ServiceError::ResponseTooLarge { max_line_length } => {
                format!("its answer is larger than {} MiB", max_line_length >> 20).into()
            }
            error => error.to_string().into(),
        }
    }

    /// Tells a server of the handshake's era when the folders change. A later one asks each time.
    #[allow(deprecated, reason = "roots are deprecated, and servers use them")]
    pub async fn announce_roots(&self) {
        let Some(mut roots) = self.handler().roots.clone() else { return };
        let listens =
            self.peer().peer_info().is_some_and(|it| it.protocol_version.has_initialize());
        while listens && roots.changed().await.is_ok() {
            _ = self.peer().notify_roots_list_changed().await;
        }
    }

    /// Since 2026-07-28, a server tells of changes to its lists only those who ask.
    pub async fn subscribe(&self) {
        let Some(info) = self.peer().peer_info() else { return };
        let mut wanted = SubscriptionFilter::new();
        (wanted.tools_list_changed, wanted.prompts_list_changed) = (Some(true), Some(true));
        let wanted = wanted.supported_by(&info.capabilities);
        if info.protocol_version.has_initialize() || wanted == SubscriptionFilter::new() {
            return;
        }
        loop {
            match self.peer().listen(wanted.clone()).await {
                Ok(mut subscription) => {
                    while let Ok(Some(_)) = subscription.next().await {
                        self.handler().changed.notify_one();
                    }
                }
                Err(ServiceError::McpError(_)) => return,
                Err(_) => {}
            }
            sleep(RESUBSCRIBE).await;
        }
    }
}

fn refusal(error: wire::Error, login: Option<String>) -> Fault {
    let challenge = match error {
        wire::Error::AuthRequired(it) => it.www_authenticate_header,
        wire::Error::InsufficientScope(it) => it.www_authenticate_header,
        error => return transport::cause(&error).into(),
    };
    Fault::Refused(Refusal { challenge: Some(challenge), login })
}

/// How the program ended, if it has. That says more than a closed pipe does.
async fn last_words(ending: &Ending, error: &(dyn Error + Send + Sync + 'static)) -> Fault {
    let cause = transport::cause(error);
    match ending.is_remote() {
        true => cause.into(),
        false => timeout(LAST_WORDS, ending.heard()).await.unwrap_or(cause).into(),
    }
}
