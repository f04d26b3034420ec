//! OAuth 2.1 with PKCE: signs in, and takes up an earlier sign-in. `rmcp` discovers the issuer,
//! checks it and refreshes.

mod courier;
mod grants;
mod secrets;
mod signing;

use std::error::Error;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::AuthClient;
use rmcp::transport::auth::{
    AuthorizationManager, AuthorizationMetadata, AuthorizationRequest, AuthorizationSession,
    CredentialStore, InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use url::Url;
use uuid::Uuid;

use self::courier::{Courier, Proofs, Signer};
use self::signing::Key;
pub use self::signing::Prover;
use super::SignIn;
use super::connection::{Connection, Fault, Refusal};
use super::server::Server;
use super::tokens::{Login, Tokens};
use super::wire::Wire;
use crate::domain::mcp::{Config, OAuth, Status, Transport};
use crate::host::browser;

const PATIENCE_WITH_BROWSER: Duration = Duration::from_secs(600);
/// When the address is only printed, there may be nobody to read it.
const PATIENCE_WITHOUT: Duration = Duration::from_secs(120);
const LOOK_FOR_OTHER_LOGIN: Duration = Duration::from_secs(1);

pub type Failure = Box<dyn Error + Send + Sync>;

/// What sends and refreshes the stored token, with that sign-in's id.
pub async fn resume(
    server: &Server,
    config: &Config,
    client: &reqwest::Client,
) -> Result<Option<(AuthClient<Wire>, String)>, String> {
    let tokens = tokens(server, config);
    let Some(login) = tokens.login().await?.filter(|_| !has_own_header(config)) else {
        return Ok(None);
    };
    let resumed = async {
        let (mut manager, issuer) = discover(config, login.challenge.as_deref()).await?;
        // After a move to another issuer, neither the client nor its tokens count.
        if login.credentials.issuer != Some(issuer.name()) {
            tokens.clear().await?;
            return Ok(None);
        }
        issuer.prepare(server, &config.oauth, login.dpop_key.as_deref()).await?;
        // An issuer may bind only the refresh token.
        let kind = json!(login.credentials.token_response)["token_type"].take();
        let is_bound = kind.as_str().is_some_and(|kind| kind.eq_ignore_ascii_case("dpop"));
        let prover = login.dpop_key.as_deref().filter(|_| is_bound).map(Prover::new).transpose()?;
        let wire = Wire { client: client.clone(), prover: prover.map(Arc::new) };
        let mut client = OAuthClientConfig::new(login.credentials.client_id, &config.url);
        client.client_secret = login.client_secret;
        manager.configure_client(client)?;
        manager.set_credential_store(tokens);
        Ok::<_, Failure>(Some((AuthClient::new(wire, manager), login.id)))
    };
    resumed.await.map_err(|why| format!("its sign-in cannot be used: {why}"))
}

/// Signs in, unless someone has done so since the server refused.
pub async fn renew(server: &Server, refusal: &Refusal) -> Result<(), Status> {
    let config = server.around.config(&server.entry).map_err(Status::Failed)?;
    if has_own_header(&config) {
        return Err(Status::Failed("it refuses the configured Authorization header".into()));
    }
    let tokens = tokens(server, &config);
    let is_new = |login: &Login| Some(&login.id) != refusal.login.as_ref();
    let earlier = tokens.login().await.map_err(Status::Failed)?;
    if earlier.as_ref().is_some_and(is_new) {
        return Ok(());
    }
    let how = format!("run `wych mcp login {}`", server.entry.name);
    let patience = match server.around.sign_in {
        SignIn::Never if config.oauth.needs_browser() => return Err(Status::NeedsSignIn(how)),
        SignIn::Never | SignIn::Print => PATIENCE_WITHOUT,
        SignIn::Browser => PATIENCE_WITH_BROWSER,
    };
    let elsewhere = async {
        while !tokens.login().await.is_ok_and(|login| login.as_ref().is_some_and(is_new)) {
            sleep(LOOK_FOR_OTHER_LOGIN).await;
        }
    };
    let mut given_up = GivenUp(server, Some(Status::NeedsSignIn(how.clone())));
    let flow = Flow { server, config: &config, challenge: refusal.challenge.clone(), earlier };
    let result = tokio::select! {
        biased;
        result = timeout(patience, flow.run()) => result.unwrap_or_else(|_| Err("it took too long".into())),
        () = elsewhere => Ok(()),
    };
    given_up.1 = None;
    result.map_err(|why| Status::NeedsSignIn(format!("{why}. To try again, {how}")))
}

/// Signs in even if the server would do without, or has a token already.
pub async fn sign_in_anew(server: &Server) -> Result<(), Status> {
    let config = server.around.config(&server.entry).map_err(Status::Failed)?;
    if !matches!(config.transport(), Ok(Transport::Http | Transport::Sse)) {
        return Err(Status::Failed("only an HTTP server has a sign-in".into()));
    }
    let earlier = tokens(server, &config).login().await.map_err(Status::Failed)?;
    let challenge = match timeout(server.limits.connect, Connection::open(server)).await {
        Ok(Err(Fault::Refused(refusal))) => refusal.challenge,
        _ => earlier.as_ref().and_then(|login| login.challenge.clone()),
    };
    // Opening may have found the earlier one void.
    let login = tokens(server, &config).login().await.map_err(Status::Failed)?;
    renew(server, &Refusal { challenge, login: login.map(|login| login.id) }).await
}

/// Takes back the page to visit if the call that needed it is interrupted.
struct GivenUp<'a>(&'a Server, Option<Status>);

impl Drop for GivenUp<'_> {
    fn drop(&mut self) {
        self.1.take().into_iter().for_each(|status| self.0.tell(status));
    }
}

struct Flow<'a> {
    server: &'a Server,
    config: &'a Config,
    challenge: Option<String>,
    earlier: Option<Login>,
}

impl Flow<'_> {
    async fn run(self) -> Result<(), Failure> {
        let (manager, issuer) = discover(self.config, self.challenge.as_deref()).await?;
        let (scopes, dpop_key) = (self.scopes(&manager, &issuer.metadata).await, self.dpop_key()?);
        issuer.prepare(self.server, &self.config.oauth, dpop_key.as_deref()).await?;
        let (credentials, client_secret) = match self.config.oauth.skips_consent() {
            true => (self.without_consent(&issuer, scopes).await?, None),
            false => self.as_user(manager, &issuer.metadata, scopes).await?,
        };
        let (id, challenge) = (Uuid::new_v4().to_string(), self.challenge);
        let login = Login { id, client_secret, challenge, credentials, dpop_key };
        Ok(tokens(self.server, self.config).change(|_| Some(login)).await?)
    }

    /// Only if the server asks: many an issuer offers DPoP for servers that would refuse it. An
    /// earlier key stays, as other processes have it in use.
    fn dpop_key(&self) -> Result<Option<String>, String> {
        let earlier = self.earlier.as_ref().and_then(|login| login.dpop_key.clone());
        let parts = self.challenge.iter().flat_map(|challenge| challenge.split(','));
        let mut schemes = parts.filter_map(|part| part.split_whitespace().next());
        let is_asked = earlier.is_some() || schemes.any(|it| it.eq_ignore_ascii_case("dpop"));
        let is_wanted = self.config.oauth.dpop.unwrap_or(is_asked);
        is_wanted.then(|| earlier.map_or_else(Prover::draw_key, Ok)).transpose()
    }

    /// What is asked for now, with all that this issuer has granted before.
    async fn scopes(
        &self,
        manager: &AuthorizationManager,
        issuer: &AuthorizationMetadata,
    ) -> Vec<String> {
        let chosen: Vec<_> = self.config.oauth.scopes.split_whitespace().map(Into::into).collect();
        if !chosen.is_empty() {
            return chosen;
        }
        let mut scopes = manager.select_initial_scopes(&[]).await;
        let earlier = self.earlier.iter().filter(|it| it.credentials.issuer == issuer.issuer);
        scopes.extend(earlier.flat_map(|login| login.credentials.granted_scopes.clone()));
        scopes.sort();
        scopes.dedup();
        scopes
    }

    /// Gives the client's secret too, which a refresh needs.
    async fn as_user(
        &self,
        mut manager: AuthorizationManager,
        issuer: &AuthorizationMetadata,
        scopes: Vec<String>,
    ) -> Result<(StoredCredentials, Option<String>), Failure> {
        let OAuth { client_id, client_secret, client_metadata_url, .. } = self.config.oauth.clone();
        let ((listener, callback), outcome) =
            (self.listen().await?, InMemoryCredentialStore::new());
        manager.set_credential_store(outcome.clone());
        let takes_documents = issuer.additional_fields.get("client_id_metadata_document_supported");
        let document = client_metadata_url.filter(|_| takes_documents.is_some_and(|it| it == true));

        let mut request = AuthorizationRequest::new(&callback).with_initial_scope_selection();
        (request.client_id, request.client_secret) = match client_id.or(document) {
            Some(id) => (Some(id), client_secret),
            None if issuer.registration_endpoint.is_none() => {
                return Err("wych cannot register there, so `oauth` needs a clientId".into());
            }
            None => {
                let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
                let client = manager.register_client("wych", &callback, &scopes).await?;
                (Some(client.client_id), client.client_secret)
            }
        };
        let (secret, request) = (request.client_secret.clone(), request.with_scopes(scopes));
        let session = AuthorizationSession::new(manager, request).await.map_err(|it| it.1)?;
        let visit = self.send_user(session.get_authorization_url(), &listener).await?;
        session.handle_callback_url(visit.as_str()).await?;
        Ok((outcome.load().await?.ok_or("no token came back")?, secret))
    }

    /// Where the browser comes back to, with its address.
    async fn listen(&self) -> Result<(TcpListener, String), Failure> {
        let port = self.config.oauth.callback_port;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.map_err(|it| format!("cannot use port {port}: {it}"))?;
        let callback = format!("http://localhost:{}/callback", listener.local_addr()?.port());
        Ok((listener, callback))
    }

    /// Sends the user to `page`, and gives the address that they come back at.
    async fn send_user(&self, page: &str, listener: &TcpListener) -> Result<Url, Failure> {
        let page = Url::parse(page).ok().filter(browser::is_web);
        let page = page.ok_or("its sign-in page is not a web page")?;
        let is_open = self.server.around.sign_in == SignIn::Browser;
        self.server.tell(Status::SigningIn { page: page.to_string(), is_open });
        if is_open {
            browser::open(&page);
        }
        let state = |url: &Url| browser::parameter(url, "state");
        let visit = browser::receive(listener, |url| state(url) == state(&page)).await?;
        if let Some(error) = browser::parameter(&visit, "error") {
            return Err(format!("the sign-in was declined ({error})").into());
        }
        Ok(visit)
    }
}

/// Where a server's tokens come from.
struct Issuer {
    metadata: AuthorizationMetadata,
    courier: Arc<Courier>,
}

impl Issuer {
    fn name(&self) -> String {
        self.metadata.issuer.as_ref().unwrap_or(&self.metadata.token_endpoint).clone()
    }

    /// Has every request for a token signed with the client's key and with `dpop_key`.
    async fn prepare(
        &self,
        server: &Server,
        oauth: &OAuth,
        dpop_key: Option<&str>,
    ) -> Result<(), String> {
        let mut client = None;
        if let Some(file) = &oauth.private_key_file {
            let client_id = oauth.client_id.clone().filter(|_| oauth.client_secret.is_none());
            let client_id =
                client_id.ok_or("a privateKeyFile needs a clientId, and no clientSecret")?;
            let pem = secrets::read(server, file, secrets::Kind::Key).await?;
            let key = Key::from_pem(&pem).map_err(|why| format!("{file}: {why}"))?;
            client = Some(Signer { client_id, key, key_id: oauth.key_id.clone() });
        }
        let prover = dpop_key.map(Prover::new).transpose()?;
        self.courier.proofs.get_or_init(|| Proofs { issuer: self.name(), client, prover });
        Ok(())
    }
}

async fn discover(
    config: &Config,
    challenge: Option<&str>,
) -> Result<(AuthorizationManager, Issuer), Failure> {
    let courier = Arc::new(Courier::new(&Url::parse(&config.url)?));
    let manager = AuthorizationManager::new_with_oauth_http_client(&config.url, courier.clone());
    let mut manager = manager.await?;
    config.oauth.issuer.iter().try_for_each(|issuer| manager.set_expected_issuer(issuer))?;
    let metadata = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
    manager.set_metadata(metadata.clone());
    Ok((manager, Issuer { metadata, courier }))
}

fn tokens(server: &Server, config: &Config) -> Tokens {
    let around = &server.around;
    Tokens::new(&around.wych_home, &server.entry.name, &config.url, around.credentials.clone())
}

fn has_own_header(config: &Config) -> bool {
    config.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
}
