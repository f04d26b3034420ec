//! The HTTP transport of 2024-11-05: one stream of events from the server, the first of which says
//! where to post to.

use futures_util::StreamExt;
use reqwest::header::CONTENT_TYPE;
use rmcp::transport::AuthClient;
use rmcp::transport::common::client_side_sse::BoxedSseResponse as Events;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig as Settings,
};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::transport::{self, Ending, Pipes};
use super::wire::{Error, Wire};
use crate::host::http::root_cause;

const CLOSED: &str = "it closed its stream of events";

pub struct Link {
    pub wire: Wire,
    pub signed_in: Option<AuthClient<Wire>>,
    pub settings: Settings,
}

impl Link {
    /// It lasts until `retired` is cancelled.
    pub async fn open(self, retired: CancellationToken) -> Result<(Pipes, Ending), Error> {
        let (uri, headers) = (self.settings.uri.clone(), self.settings.custom_headers.clone());
        let mut events = match &self.signed_in {
            Some(client) => client.get_stream(uri, None, None, None, headers).await?,
            None => self.wire.get_stream(uri, None, None, None, headers).await?,
        };
        let endpoint = self.endpoint(&mut events).await;
        let endpoint = endpoint.map_err(|why| Error::UnexpectedServerResponse(why.into()))?;
        let ((pipes, incoming, outgoing), (ended, ending)) = (transport::pipes(), Ending::new());
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = retired.cancelled() => {}
                why = receive(events, incoming) => drop(ended.send_replace(why)),
                Err(why) = self.post(&endpoint, outgoing) => drop(ended.send_replace(why)),
            }
        });
        Ok((pipes, ending))
    }

    async fn endpoint(&self, events: &mut Events) -> Result<Url, &'static str> {
        let base = Url::parse(&self.settings.uri).map_err(|_| "its `url` is no address")?;
        while let Some(Ok(event)) = events.next().await {
            if event.event.as_deref() == Some("endpoint") {
                // The headers and the token go there too.
                let url = base.join(event.data.unwrap_or_default().trim()).ok();
                let url = url.filter(|url| url.origin() == base.origin());
                return url.ok_or("it wants its messages sent to another host");
            }
        }
        Err(CLOSED)
    }

    async fn post(&self, endpoint: &Url, outgoing: DuplexStream) -> Result<(), String> {
        let mut lines = BufReader::new(outgoing).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            let token = match &self.signed_in {
                Some(client) => client.get_access_token().await.ok(),
                None => None,
            };
            let request = self.wire.client.post(endpoint.clone());
            let request = request.header(CONTENT_TYPE, "application/json").body(line);
            let sent = self.wire.send(request, token, self.settings.custom_headers.clone()).await;
            let status = sent.map_err(|error| transport::cause(&error))?.status();
            if !status.is_success() {
                return Err(format!("it answered a message with {status}"));
            }
        }
        Ok(())
    }
}

/// Gives why the stream ended.
async fn receive(mut events: Events, mut incoming: DuplexStream) -> String {
    while let Some(event) = events.next().await {
        let event = match event {
            Ok(event) => event,
            Err(error) => return root_cause(&error),
        };
        let is_message = event.event.as_deref().is_none_or(|kind| kind == "message");
        if let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty()) {
            _ = incoming.write_all((data.replace('\n', " ") + "\n").as_bytes()).await;
        }
    }
    CLOSED.into()
}
