//! OpenRouter's sign-in: OAuth with PKCE, which trades the user's consent in a browser for a key.

use std::net::Ipv4Addr;
use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reqwest::header::CONTENT_TYPE;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use url::Url;
use uuid::Uuid;

use crate::domain::is_local;
use crate::host::http::{Http, root_cause};
use crate::runtime::launch::var;

/// OpenRouter's codes expire after this long.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_REQUEST_BYTES: u64 = 64 << 10;
const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Returns the key. `api` is OpenRouter's address, and `announce` hears of the page to visit.
pub async fn sign_in(api: &str, announce: impl FnOnce(&str)) -> Result<String, String> {
    let flow = async {
        let exchange = Url::parse(&format!("{}/auth/keys", api.trim_end_matches('/')))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        // Any page can call a local port, but none can guess this path.
        let path = format!("/{}", Uuid::new_v4().simple());
        let callback = format!("http://localhost:{}{path}", listener.local_addr()?.port());
        let verifier = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
        let mut page = exchange.join("/auth")?;
        page.query_pairs_mut()
            .append_pair("callback_url", &callback)
            .append_pair("code_challenge", &challenge)
            .append_pair("code_challenge_method", "S256");
        announce(page.as_str());
        open_browser(&page);
        let code = receive_code(&listener, &path).await?;
        redeem(exchange, &code, &verifier).await
    };
    match tokio::time::timeout(PATIENCE, flow).await {
        Ok(key) => key.map_err(|error| format!("The sign-in failed: {}", root_cause(&*error))),
        Err(_) => Err("The sign-in was not finished within ten minutes.".into()),
    }
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// If there is no browser, the user still has the address.
fn open_browser(page: &Url) {
    let mut command = Command::new(var("BROWSER").as_deref().unwrap_or(OPENER));
    command.arg(page.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    for name in crate::domain::KEY_NAMES {
        command.env_remove(name);
    }
    drop(command.spawn());
}

async fn receive_code(listener: &TcpListener, path: &str) -> Result<String, Failure> {
    // Browsers open connections that they never use, so no one of them may hold up the others.
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => visits.push(serve(accepted?.0, path)),
            Some(Some(code)) = visits.next() => return code.ok_or("it was declined".into()),
        }
    }
}

/// `None` unless this is the callback, which holds a code unless the user declined.
async fn serve(mut stream: TcpStream, path: &str) -> Option<Option<String>> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let url = Url::parse("http://localhost").ok()?.join(first.split(' ').nth(1)?).ok()?;
    let code = url.query_pairs().find(|(name, _)| name == "code").map(|(_, code)| code.into());
    let (status, body) = match url.path() == path {
        true => ("200 OK", "You can close this tab and go back to wych."),
        false => ("404 Not Found", ""),
    };
    let head = format!("Content-Type: text/plain\r\nContent-Length: {}", body.len());
    let response = format!("HTTP/1.1 {status}\r\n{head}\r\nConnection: close\r\n\r\n{body}");
    drop(stream.write_all(response.as_bytes()).await);
    (url.path() == path).then_some(code)
}

async fn redeem(exchange: Url, code: &str, verifier: &str) -> Result<String, Failure> {
    let body = json!({ "code": code, "code_verifier": verifier, "code_challenge_method": "S256" });
    let local = is_local(exchange.as_str());
    let request = Http::default().post(exchange, local).await?;
    let response = request.header(CONTENT_TYPE, "application/json").body(body.to_string()).send();
    let response = response.await?;
    let status = response.status();
    let answer: Value = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
    let why = answer["error"]["message"].as_str().unwrap_or("no key came back");
    Ok(answer["key"].as_str().ok_or_else(|| format!("{why} (HTTP {})", status.as_u16()))?.into())
}
