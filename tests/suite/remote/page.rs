//! What the page's script does, without a browser.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, WebSocket};

use crate::harness::Pty;

/// The link on the screen.
pub fn link(pty: &Pty) -> String {
    let pattern = regex::Regex::new(r"https?://\S+/#[\w-]{22}").unwrap();
    pty.wait("a link", |screen| pattern.is_match(&screen.contents()));
    pattern.find_iter(&pty.screen().contents()).last().unwrap().as_str().into()
}

pub struct Page {
    pub socket: WebSocket<TcpStream>,
    pub items: Vec<String>,
    pub panel: Value,
    pub errors: Vec<String>,
}

impl Page {
    /// `None` if the server will not open a socket for the link.
    pub fn knock(link: &str) -> Option<Self> {
        let (address, token) = link.strip_prefix("http://").unwrap().split_once("/#").unwrap();
        let room = ring::digest::digest(&ring::digest::SHA256, token.as_bytes());
        let room: String = room.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        let stream = TcpStream::connect(address).ok()?;
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{address}/ws/{room}"), stream).ok()?;
        Some(Self { socket, items: Vec::new(), panel: Value::Null, errors: Vec::new() })
    }

    pub fn open(link: &str) -> Self {
        let mut page = Self::knock(link).unwrap();
        page.socket.send(link.rsplit('#').next().unwrap().into()).unwrap();
        page.until(|page| page.panel["mode"].as_str().is_some_and(|mode| !mode.is_empty()));
        page
    }

    pub fn send(&mut self, request: Value) {
        self.socket.send(request.to_string().into()).unwrap();
    }

    pub fn prompt(&mut self, text: &str) {
        self.send(json!({"type": "prompt", "text": text}));
    }

    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        for _ in 0..100_000 {
            if holds(self) {
                return;
            }
            let frame: Value = self.socket.read().unwrap().to_text().unwrap().parse().unwrap();
            assert_ne!(frame, json!({}), "nothing happens: {:?} {}", self.items, self.panel);
            self.errors.extend(frame["error"].as_str().map(Into::into));
            if !frame["panel"].is_null() {
                self.panel = frame["panel"].clone();
            }
            let Some(from) = frame["from"].as_u64() else { continue };
            let old = self.items.drain(from as usize..).next().unwrap_or_default();
            let kept = old.encode_utf16().take(frame["keep"].as_u64().unwrap() as usize);
            let mut kept = String::from_utf16(&kept.collect::<Vec<_>>()).unwrap();
            let items = frame["items"].as_array().unwrap().iter();
            self.items.extend(items.map(|it| std::mem::take(&mut kept) + it.as_str().unwrap()));
        }
        panic!("it never held");
    }

    pub fn wait_for(&mut self, html: &str) {
        self.until(|page| page.items.concat().contains(html));
    }

    pub fn question(&mut self, title: &str) -> Value {
        self.until(|page| page.panel["question"]["title"].as_str().is_some_and(|it| it == title));
        self.panel["question"].clone()
    }
}
