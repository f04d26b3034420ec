//! Dictation: the reducer's part, the words, the audio, and the binary with servers and devices.

mod audio;
mod control;
mod download;
mod engines;
mod real;
mod situations;
mod sound;
mod terminal;
mod words;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::json;

use self::sound::silence;
pub use self::sound::{babble, wav};
use crate::harness::Sandbox;

const ALT_V: &str = "\x1bv";

fn settings(sandbox: &Sandbox, voice: serde_json::Value) {
    let path = sandbox.home.join(".wych/settings.json");
    sandbox.write(path.to_str().unwrap(), json!({ "voice": voice }).to_string());
}

#[derive(Clone)]
pub struct Call {
    path: String,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Call {
    /// The values of a form's field.
    fn parts(&self, name: &str) -> Vec<&[u8]> {
        let find = |bytes: &[u8], text: &str| memchr::memmem::find(bytes, text.as_bytes()).unwrap();
        let end = format!("\r\n--{}", self.headers["content-type"].split_once('=').unwrap().1);
        let label = format!("; name=\"{name}\"");
        let starts = memchr::memmem::find_iter(&self.body, &label).map(|at| &self.body[at..]);
        starts.map(|rest| &rest[find(rest, "\r\n\r\n") + 4..find(rest, &end)]).collect()
    }

    fn field(&self, name: &str) -> String {
        String::from_utf8(self.parts(name).join(&b'|')).unwrap()
    }

    /// How many syllables of [`babble`] the audio holds. `None` if it has none attached.
    fn syllables(&self) -> Option<usize> {
        let file = self.parts("file").pop()?;
        assert_eq!(file[..44], wav(&vec![0.0; file.len() / 2 - 22], 16_000, 1)[..44]);
        let is_loud =
            |frame: &[u8]| frame.as_chunks().0.iter().any(|it| i16::from_le_bytes(*it) > 3000);
        let mut frames: Vec<_> = file[44..].chunks(320).map(is_loud).collect();
        frames.dedup();
        Some(frames.into_iter().filter(|it| *it).count())
    }
}

/// An HTTP server on loopback whose script gives the bytes of each response.
pub struct Web {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Web {
    fn start(mut script: impl FnMut(&Call) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let log = Arc::clone(&calls);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let lines = reader.by_ref().lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                    continue;
                };
                let fields = head.iter().filter_map(|line| line.split_once(": "));
                let headers: HashMap<_, _> =
                    fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
                let mut body =
                    vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
                if reader.read_exact(&mut body).is_ok() {
                    let call = Call { path: path.into(), headers, body };
                    log.lock().unwrap().push(call.clone());
                    drop(stream.write_all(&script(&call)));
                }
            }
        });
        Self { url, calls }
    }

    /// Refuses a request with no audio as OpenAI does. `Err` is a status.
    pub fn transcribing(
        mut script: impl FnMut(&Call) -> Result<String, u16> + Send + 'static,
    ) -> Self {
        Self::start(move |call| match call.syllables().ok_or(400).and_then(|_| script(call)) {
            Ok(text) => response(200, "", json!({ "text": text }).to_string()),
            Err(status) => response(status, "", r#"{"error": {"message": "It went wrong."}}"#),
        })
    }

    fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    fn with_audio(&self) -> Vec<Call> {
        self.calls().into_iter().filter(|call| call.syllables().is_some()).collect()
    }
}

/// Each of `headers` ends its own line.
fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let length = body.as_ref().len();
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n");
    [head.as_bytes(), headers.as_bytes(), b"\r\n", body.as_ref()].concat()
}
