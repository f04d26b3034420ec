//! Signing in, and staying signed in, at a server whose refresh tokens are good for one use.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use url::Url;

use super::fake::Fake;
use super::{relayed, results, run, set_up};
use crate::harness::{Finished, Pty, Sandbox};
use crate::mock::site::{self, Visit};

pub const TOKENS: &str = "../home/.wych/mcp-credentials.json";
const SECRET: &str = "the-clients-own-secret";

#[derive(Default)]
struct Issued {
    access: Vec<String>,
    refresh: String,
    sign_ins: usize,
    refreshes: usize,
    refused_refreshes: usize,
    lifetime: u64,
}

#[derive(Clone)]
struct Guarded {
    base: String,
    fake: Fake,
    issued: Arc<Mutex<Issued>>,
}

impl Guarded {
    fn start(lifetime: u64) -> Self {
        let issued = Arc::new(Mutex::new(Issued { lifetime, ..Issued::default() }));
        let this = Self { base: String::new(), fake: Fake::with("echo"), issued };
        let server = this.clone();
        Self { base: site::serve(move |visit| server.answer(visit)), ..this }
    }

    fn servers(&self) -> Value {
        json!({ "s": {"url": format!("{}/mcp", self.base)} })
    }

    fn answer(&self, visit: &Visit) -> site::Answer {
        let (url, body, mut issued) = (&visit.url, &visit.body, self.issued.lock().unwrap());
        let base = url.origin().ascii_serialization();
        let token = visit.header("authorization").trim_start_matches("Bearer ");
        let ok = |body| (200, String::new(), body);
        match url.path() {
            "/resource" => {
                ok(json!({"resource": format!("{base}/mcp"), "authorization_servers": [base]}))
            }
            "/.well-known/oauth-authorization-server" => ok(json!({
                "issuer": base,
                "authorization_endpoint": format!("{base}/authorize"),
                "token_endpoint": format!("{base}/token"),
                "registration_endpoint": format!("{base}/register"),
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": ["client_secret_post"],
            })),
            "/register" => {
                ok(json!({"client_id": "client", "client_secret": SECRET, "redirect_uris": []}))
            }
            "/token" => {
                let form: HashMap<_, _> = url::form_urlencoded::parse(body).collect();
                assert_eq!(form["client_secret"], SECRET);
                match form.get("refresh_token") {
                    Some(used) if *used != issued.refresh => {
                        issued.refused_refreshes += 1;
                        return (400, String::new(), json!({"error": "invalid_grant"}));
                    }
                    Some(_) => issued.refreshes += 1,
                    None => issued.sign_ins += 1,
                }
                let count = issued.sign_ins + issued.refreshes;
                issued.access.push(format!("access-token-number-{count}"));
                issued.refresh = format!("refresh-token-number-{count}");
                ok(json!({
                    "access_token": issued.access.last(), "refresh_token": issued.refresh,
                    "token_type": "Bearer", "expires_in": issued.lifetime,
                }))
            }
            "/mcp" if !issued.access.iter().any(|it| it == token) => (
                401,
                format!("www-authenticate: Bearer resource_metadata=\"{base}/resource\"\r\n"),
                Value::Null,
            ),
            "/mcp" if body.is_empty() => (405, String::new(), Value::Null),
            "/mcp" => match self.fake.answer(&serde_json::from_slice(body).unwrap()).unwrap().pop()
            {
                Some(message) => ok(message),
                None => (202, String::new(), Value::Null),
            },
            _ => (404, String::new(), Value::Null),
        }
    }
}

/// A browser that does nothing, so that the test can come back as the user's would.
fn with_browser(sandbox: Sandbox) -> Sandbox {
    sandbox.with("BROWSER", "true")
}

/// Runs `wych mcp login s`, and answers its page with `query`.
pub fn log_in(sandbox: &Sandbox, query: &str) -> (Option<i32>, String) {
    let mut child = sandbox.spawn(&["mcp", "login", "s"]);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    let page = Url::parse(first.strip_prefix("Sign in at ").expect(&first)).unwrap();
    let asked: HashMap<_, _> = page.query_pairs().collect();
    assert_eq!(asked["code_challenge_method"], "S256");
    let port = Url::parse(&asked["redirect_uri"]).unwrap().port().unwrap();
    // A stray visit neither ends the sign-in nor takes its place.
    for (state, status) in [("guess", "404"), (&asked["state"], "200")] {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        write!(stream, "GET /callback?{query}&state={state} HTTP/1.1\r\n\r\n").unwrap();
        assert!(
            std::io::read_to_string(stream).unwrap().starts_with(&format!("HTTP/1.1 {status}"))
        );
    }
    let last = lines.last().unwrap();
    (Finished::of(child).code, last)
}

#[test]
fn a_sign_in_is_kept_for_its_owner_and_a_revoked_token_is_refreshed() {
    let guarded = Guarded::start(3600);
    let (provider, sandbox) = set_up(guarded.servers(), [relayed("mcp__s__echo", json!({}))]);
    let sandbox = with_browser(sandbox);
    assert_eq!(
        sandbox.run(&["mcp", "list"]).stdout,
        "s: needs a sign-in: run `wych mcp login s`\n"
    );
    let (code, told) = log_in(&sandbox, "error=access_denied");
    assert!(code == Some(1) && told.contains("declined (access_denied)"), "{told}");
    assert_eq!(log_in(&sandbox, "code=c").0, Some(0));
    assert_eq!(
        sandbox.project.join(TOKENS).metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    guarded.issued.lock().unwrap().access.clear();
    run(&sandbox, &["--yolo"]);
    assert_eq!(results(&provider), ["echo got {}"]);
    assert_eq!(guarded.issued.lock().unwrap().refreshes, 1);

    assert_eq!(sandbox.run(&["mcp", "logout", "s"]).code, Some(0));
    assert!(!sandbox.read(TOKENS).unwrap().contains("token-number"));
}

#[test]
fn processes_side_by_side_never_use_a_refresh_token_twice() {
    let guarded = Guarded::start(0);
    let (_provider, sandbox) = set_up(guarded.servers(), []);
    let sandbox = with_browser(sandbox);
    log_in(&sandbox, "code=c");
    for child in [(); 4].map(|()| sandbox.spawn(&["mcp", "list"])) {
        let finished = Finished::of(child);
        assert!(finished.stdout.starts_with("s: connected"), "{finished:?}");
    }
    let issued = guarded.issued.lock().unwrap();
    assert!(issued.refreshes > 4);
    assert_eq!((issued.sign_ins, issued.refused_refreshes), (1, 0));
}

#[test]
fn a_sign_in_elsewhere_reaches_a_running_session() {
    let guarded = Guarded::start(3600);
    let (provider, sandbox) = set_up(guarded.servers(), [relayed("mcp__s__echo", json!({}))]);
    let sandbox = with_browser(sandbox);
    let mut pty = Pty::wych(&sandbox, &["--yolo"]);
    pty.wait_for("waits for you to sign in");
    log_in(&sandbox, "code=c");
    pty.wait_for("MCP server s connected");
    pty.submit("go");
    pty.wait_for("Done.");
    assert_eq!(results(&provider), ["echo got {}"]);
}

#[test]
fn headless_prints_the_page_and_goes_on() {
    let guarded = Guarded::start(3600);
    let (_provider, sandbox) = set_up(guarded.servers(), []);
    assert!(run(&sandbox, &[]).stderr.contains(&format!("sign in at {}/authorize?", guarded.base)));
}

#[test]
fn a_token_never_follows_a_name_to_another_address_and_a_header_needs_no_sign_in() {
    let (first, second) = (Guarded::start(3600), Guarded::start(3600));
    let (_provider, sandbox) = set_up(first.servers(), []);
    let sandbox = with_browser(sandbox).with("TOKEN", "access-token-number-1");
    log_in(&sandbox, "code=c");
    second.issued.lock().unwrap().access.push("access-token-number-1".into());
    let list = |servers: &Value| {
        sandbox.write("../home/.wych/mcp.json", servers.to_string());
        sandbox.run(&["mcp", "list"]).stdout
    };
    let mut servers = second.servers();
    assert!(list(&servers).starts_with("s: needs a sign-in"));
    servers["s"]["headers"] = json!({"Authorization": "Bearer ${TOKEN}"});
    assert!(list(&servers).starts_with("s: connected"));
    servers["s"]["headers"] = json!({"Authorization": "Bearer wrong"});
    assert_eq!(list(&servers), "s: failed: it refuses the configured Authorization header\n");
}
