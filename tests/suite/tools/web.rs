//! `WebFetch` and `WebSearch`, against servers of the tests' own on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Project, assert_has, headless};
use crate::harness::Sandbox;

const KEY: &str = "search-key-0123456789";

struct Site {
    url: String,
    /// Each whole, with its headers' names in lower case.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` takes a path, and gives the status with any headers, and the body.
    fn new(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (mut reader, mut request) = (BufReader::new(&stream), String::new());
                while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request).unwrap() > 0
                {
                }
                let length = request.lines().find_map(|it| it.strip_prefix("content-length: "));
                let length = length.map_or(0, |it| it.parse().unwrap());
                reader.take(length).read_to_string(&mut request).unwrap();
                let (head, body) = answer(request.split(' ').nth(1).unwrap_or_default());
                log.lock().unwrap().push(request);
                let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
                _ = (&stream).write_all(&[head.as_bytes(), &body].concat());
            }
        });
        Self { url, requests }
    }

    fn serving(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let answer = (format!("200 OK\r\ncontent-type: {content_type}"), body.into());
        Self::new(move |_| answer.clone())
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

async fn fetched(content_type: &str, body: impl Into<Vec<u8>>) -> String {
    let site = Site::serving(content_type, body);
    let outcome = Project::new().call("WebFetch", json!({"url": site.url.clone() + "/a/b"})).await;
    outcome.text.replace(&site.url, "SITE")
}

#[tokio::test]
async fn html_comes_as_markdown_with_whole_links() {
    let html = "<html><head><title> Elm &amp; co </title><style>p{}</style></head><body><nav>Menu</nav>\
        <h1>Trees<a href='#top'></a></h1><script>alert(1)</script><p>See <a href='../c?d=1'>the <b>rest</b></a>.\
        <img alt='Leaf' src='data:image/png;base64,AAAA'></p><pre><code class='language-rust'>let a = \
        <a href='/x'>b</a> &lt; c;</code></pre><ul><li>One</li></ul></body></html>";
    let expected = "Title: Elm & co\n\n# Trees\n\nSee [the **rest**](SITE/c?d=1).Leaf\n\n\
        ```rust\nlet a = b < c;\n```\n\n- One";
    assert_eq!(fetched("text/html", html).await, expected);
    assert_eq!(fetched("TEXT/HTML", format!("\u{feff}{html}")).await, expected);
    assert_eq!(fetched("text/plain", "<b>a_b</b>").await, "<b>a_b</b>");
    assert_has(&fetched("text/html", "<script>app()</script>").await, "no text");
}

#[tokio::test]
async fn the_encoding_is_the_header_s_or_the_page_s_own() {
    assert_eq!(fetched("text/plain; charset=\"ISO-8859-1\"", b"caf\xe9").await, "café");
    assert_eq!(fetched("text/html", b"<META CHARSET='windows-1251'><p>\xe4\xe0").await, "да");
    assert_eq!(fetched("text/plain", b"\xff\xfea\0").await, "a");
    assert_has(&fetched("application/pdf", "%PDF-1.7").await, "not text (application/pdf)");
}

#[tokio::test]
async fn a_long_page_is_read_in_parts_that_add_up() {
    let whole = "é line\n".repeat(12_000);
    let (site, mut project) = (Site::serving("text/plain", whole.clone()), Project::new());
    let (mut read, mut offset) = (String::new(), Some("0".to_owned()));
    while let Some(from) = offset {
        let part = project.ok("WebFetch", json!({"url": site.url, "offset": from})).await;
        let (text, note) = part.split_once('[').unwrap_or((&part, ""));
        read += text;
        offset = note.rsplit_once(' ').map(|(_, number)| number.replace(".]", ""));
    }
    assert!(read == whole && site.requests().len() == 3);
}

#[tokio::test]
async fn what_is_too_large_or_too_deep_is_bounded() {
    assert_has(&fetched("text/plain", vec![b'a'; 11 << 20]).await, "its end was not read");
    assert_has(&fetched("text/plain\r\ncontent-length: 99999999", "a").await, "limit of 10 MB");
    assert_has(&fetched("text/html", "<div>".repeat(1000)).await, "nests more than 200 deep");
    assert_has(
        &fetched(
            "text/html",
            "<ul><li><a href=x>a".repeat(2) + &"<blockquote>".repeat(185) + "deep",
        )
        .await,
        "deep",
    );
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_site() {
    let other = Site::serving("text/plain", "other");
    let elsewhere = other.url.clone();
    let site = Site::new(move |path| match path {
        "/old" => ("301 Moved\r\nlocation: /new".into(), vec![]),
        "/loop" => ("302 Found\r\nlocation: /loop".into(), vec![]),
        "/away" => (format!("302 Found\r\nlocation: {elsewhere}/x"), vec![]),
        "/new" => ("200 OK".into(), "new".into()),
        _ => ("404 Not Found".into(), "No such tree".into()),
    });
    let (mut project, at) = (Project::new(), |path| json!({"url": format!("{}{path}", site.url)}));
    assert_eq!(
        project.ok("WebFetch", at("/old")).await,
        format!("[Redirected to {}/new]\nnew", site.url)
    );
    assert_has(
        &project.ok("WebFetch", at("/away")).await,
        &format!("another site: {}/x", other.url),
    );
    assert!(other.requests().is_empty());
    assert_has(&project.error("WebFetch", at("/loop")).await, "in a circle");
    assert_has(&project.error("WebFetch", at("/no")).await, "404 Not Found.\nNo such tree");
}

#[tokio::test]
async fn only_the_web_s_addresses_are_taken() {
    for (url, why) in
        [("file:///a", "http://"), ("https://a:b@c.invalid", "password"), ("http://", "malformed")]
    {
        assert_has(&Project::new().error("WebFetch", json!({"url": url})).await, why);
    }
}

#[test]
fn this_machine_is_fetched_from_only_by_name_and_never_through_a_proxy() {
    let [site, proxy] = ["page", "proxy"].map(|text| Site::serving("text/plain", text));
    let calls = [("WebFetch", json!({"url": site.url.replace("127.0.0.1", "localhost")}))];
    let mut sandbox = Sandbox::bare().with("HTTP_PROXY", &proxy.url);
    sandbox.write("../home/.wych/settings.json", r#"{"fetch_through_proxy": true}"#);
    let (_, results) = headless(&mut sandbox, &["--allowed-tools", "WebFetch"], &calls);
    assert_has(&results[0], "`localhost` is this machine");
    assert!(site.requests().is_empty());
    let (_, results) =
        headless(&mut sandbox, &["--allowed-tools", "WebFetch(domain:localhost)"], &calls);
    assert_eq!((&*results[0], proxy.requests().len()), ("page", 0));
}

#[test]
fn a_public_name_goes_to_the_proxy_if_the_user_says_so() {
    let proxy = Site::serving("text/plain", "from the proxy");
    let mut sandbox = Sandbox::bare().with("HTTP_PROXY", &proxy.url);
    sandbox.write("../home/.wych/settings.json", r#"{"fetch_through_proxy": true}"#);
    let calls = [("WebFetch", json!({"url": "http://site.invalid:8080/a"}))];
    assert_eq!(
        headless(&mut sandbox, &["--allowed-tools", "WebFetch"], &calls).1,
        ["from the proxy"]
    );
    assert_has(&proxy.requests()[0], "GET http://site.invalid:8080/a ");
}

/// The result, and the request that the service got.
fn search(address: &str, key: &str, head: &'static str, answer: Value) -> (String, String) {
    let service = Site::new(move |_| (head.into(), answer.to_string().into()));
    let mut sandbox = Sandbox::bare().with(address, &format!("{}/", service.url)).with(key, KEY);
    let calls = [
        ("WebSearch", json!({"query": "elm & oak", "blocked_domains": ["https://Spam.example"]})),
        ("Bash", json!({"command": "echo \"<$TAVILY_API_KEY$BRAVE_API_KEY>\""})),
    ];
    let (_, mut results) = headless(&mut sandbox, &["--allowed-tools", "WebSearch,Bash"], &calls);
    assert_eq!(results[1], "<>\n");
    (results.remove(0), service.requests().remove(0))
}

#[test]
fn each_search_service_is_asked_in_its_own_form() {
    let results = |field: &str, extract: &str| {
        json!([
            {"title": "Junk", "url": "https://www.spam.example/", field: ""},
            {"title": "Elms", "url": "https://notspam.example/elm", field: extract},
        ])
    };
    let expected = "Elms\nhttps://notspam.example/elm\nIt's a tree.";
    let answer = json!({"results": results("content", "It's a\n tree.")});
    let (result, request) = search("TAVILY_BASE_URL", "TAVILY_API_KEY", "200 OK", answer.clone());
    assert_eq!(result, expected);
    for part in [
        "POST /search ",
        &format!("authorization: Bearer {KEY}"),
        r#""query":"elm & oak""#,
        r#""exclude_domains":["spam.example"]"#,
    ] {
        assert_has(&request, part);
    }

    let (result, request) = search("SEARXNG_URL", "UNUSED", "200 OK", answer);
    assert_eq!(result, expected);
    assert_has(&request, "GET /search?q=elm+%26+oak+-site%3Aspam.example&format=json ");

    let answer =
        json!({"web": {"results": results("description", "It&#x27;s a <strong>tree</strong>.")}});
    let (result, request) = search("BRAVE_BASE_URL", "BRAVE_API_KEY", "200 OK", answer);
    assert_eq!(result, expected);
    assert_has(&request, "GET /res/v1/web/search?q=elm+%26+oak");
    assert_has(&request, &format!("x-subscription-token: {KEY}"));
}

#[test]
fn a_failed_search_says_why_without_the_key() {
    let refusal = json!({"detail": format!("Bad key {KEY}")});
    let (result, _) = search("TAVILY_BASE_URL", "TAVILY_API_KEY", "401 Unauthorized", refusal);
    assert_has(&result, r#"Tavily failed: 401 Unauthorized: {"detail":"Bad key [redacted]"}"#);
    assert_has(&search("SEARXNG_URL", "UNUSED", "403 Forbidden", json!({})).0, "search.formats");
    let nothing = json!({"type": "search"});
    assert_eq!(search("BRAVE_BASE_URL", "BRAVE_API_KEY", "200 OK", nothing).0, "[No results.]");
}
