//! OAuth 2.1 with PKCE: signs in, and takes up an earlier sign-in. `rmcp` discovers the issuer,
//! checks it and refreshes.

use std::error::Error;
use std::net::Ipv4Addr;
use std::time::Duration;

use rmcp::transport::auth::{
    AuthorizationManager, AuthorizationMetadata, AuthorizationRequest, AuthorizationSession,
    ClientCredentialsConfig, CredentialStore, InMemoryCredentialStore, OAuthClientConfig,
};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use url::Url;
use uuid::Uuid;

use super::SignIn;
use super::connection::{Connection, Fault, Refusal};
use super::server::Server;
use super::tokens::{Login, Tokens};
use crate::domain::mcp::{Config, OAuth, Status, Transport};
use crate::host::browser;

const PATIENCE_WITH_BROWSER: Duration = Duration::from_secs(600);
/// When the address is only printed, there may be nobody to read it.
const PATIENCE_WITHOUT: Duration = Duration::from_secs(120);
const LOOK_FOR_OTHER_LOGIN: Duration = Duration::from_secs(1);

type Failure = Box<dyn Error + Send + Sync>;

/// What sends and refreshes the stored token, with that sign-in's id.
pub async fn resume(
    server: &Server,
    config: &Config,
) -> Result<Option<(AuthorizationManager, String)>, String> {
    let tokens = tokens(server, config);
    let Some(login) = tokens.login().await?.filter(|_| !has_own_header(config)) else {
        return Ok(None);
    };
    let resumed = async {
        let (mut manager, issuer) = discover(config, login.challenge.as_deref()).await?;
        // After a move to another issuer, neither the client nor its tokens count.
        if login.credentials.issuer != Some(issuer.issuer.unwrap_or(issuer.token_endpoint)) {
            tokens.clear().await?;
            return Ok(None);
        }
        let mut client = OAuthClientConfig::new(login.credentials.client_id, &config.url);
        client.client_secret = login.client_secret;
        manager.configure_client(client)?;
        manager.set_credential_store(tokens);
        Ok::<_, Failure>(Some((manager, login.id)))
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
        SignIn::Never if !config.oauth.client_credentials => return Err(Status::NeedsSignIn(how)),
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
    if config.transport() != Ok(Transport::Http) {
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
        let (mut manager, issuer) = discover(self.config, self.challenge.as_deref()).await?;
        let outcome = InMemoryCredentialStore::new();
        manager.set_credential_store(outcome.clone());
        let scopes = self.scopes(&manager, &issuer).await;
        let client_secret = match self.config.oauth.client_credentials {
            true => self.as_machine(manager, scopes).await?,
            false => self.as_user(manager, &issuer, scopes).await?,
        };
        let credentials = outcome.load().await?.ok_or("no token came back")?;
        let (id, challenge) = (Uuid::new_v4().to_string(), self.challenge);
        let login = Login { id, client_secret, challenge, credentials };
        Ok(tokens(self.server, self.config).change(|_| Some(login)).await?)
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

    /// Gives the client's secret, as [`as_user`](Self::as_user) does, if a refresh needs it.
    async fn as_machine(
        &self,
        mut manager: AuthorizationManager,
        scopes: Vec<String>,
    ) -> Result<Option<String>, Failure> {
        let OAuth { client_id, client_secret, .. } = self.config.oauth.clone();
        let pair = client_id.zip(client_secret).ok_or("`oauth` lacks clientId or clientSecret")?;
        let ((client_id, client_secret), resource) = (pair, Some(self.config.url.clone()));
        let client =
            ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource };
        manager.validate_client_credentials_metadata(&client)?;
        manager.configure_client_credentials(&client)?;
        manager.exchange_client_credentials(&client).await?;
        Ok(None)
    }

    async fn as_user(
        &self,
        mut manager: AuthorizationManager,
        issuer: &AuthorizationMetadata,
        scopes: Vec<String>,
    ) -> Result<Option<String>, Failure> {
        let OAuth { client_id, client_secret, client_metadata_url, callback_port, .. } =
            self.config.oauth.clone();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, callback_port)).await;
        let listener = listener.map_err(|it| format!("cannot use port {callback_port}: {it}"))?;
        let callback = format!("http://localhost:{}/callback", listener.local_addr()?.port());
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

        let page = Url::parse(session.get_authorization_url()).ok().filter(browser::is_web);
        let page = page.ok_or("its sign-in page is not a web page")?;
        let is_open = self.server.around.sign_in == SignIn::Browser;
        self.server.tell(Status::SigningIn { page: page.to_string(), is_open });
        if is_open {
            browser::open(&page);
        }
        let state = |url: &Url| browser::parameter(url, "state");
        let visit = browser::receive(&listener, |url| state(url) == state(&page)).await?;
        if let Some(error) = browser::parameter(&visit, "error") {
            return Err(format!("the sign-in was declined ({error})").into());
        }
        session.handle_callback_url(visit.as_str()).await?;
        Ok(secret)
    }
}

async fn discover(
    config: &Config,
    challenge: Option<&str>,
) -> Result<(AuthorizationManager, AuthorizationMetadata), Failure> {
    let mut manager = AuthorizationManager::new(&config.url).await?;
    let issuer = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
    manager.set_metadata(issuer.clone());
    Ok((manager, issuer))
}

fn tokens(server: &Server, config: &Config) -> Tokens {
    let around = &server.around;
    Tokens::new(&around.wych_home, &server.entry.name, &config.url, around.credentials.clone())
}

fn has_own_header(config: &Config) -> bool {
    config.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
}
