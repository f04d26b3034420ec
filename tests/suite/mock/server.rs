//! Just enough HTTP/1.1, with keep-alive: a thread for each connection.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use wych::domain::Api;

use super::frames::{self, Frame};
use super::{Answer, KEY, Request, http_error, strict, vendors};

/// How each protocol's path ends.
const PATHS: [(&str, Api); 5] = [
    ("/v1/messages", Api::AnthropicMessages),
    ("/chat/completions", Api::ChatCompletions),
    ("/responses", Api::Responses),
    (":streamGenerateContent?alt=sse", Api::Gemini),
    ("/api/chat", Api::Ollama),
];

type Script = Box<dyn FnMut(&Request) -> Option<Answer> + Send>;

pub struct Server {
    pub address: SocketAddr,
    pub arrived: Condvar,
    log: Mutex<Log>,
    script: Mutex<Script>,
    stopped: AtomicBool,
    is_strict: bool,
}

#[derive(Default)]
pub struct Log {
    pub requests: Vec<Request>,
    pub refusals: Vec<String>,
    pub facts: HashMap<String, serde_json::Value>,
    pub questions: usize,
}

impl Server {
    pub fn start(script: Script, is_strict: bool) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (arrived, log, stopped) = Default::default();
        let address = listener.local_addr().unwrap();
        let script = Mutex::new(script);
        let server = Arc::new(Self { address, arrived, log, script, stopped, is_strict });
        let shared = Arc::clone(&server);
        thread::spawn(move || {
            let streams =
                listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst));
            for (connection, stream) in streams.enumerate() {
                let shared = Arc::clone(&shared);
                // A client may go away at any point, so an I/O error is not a failure.
                thread::spawn(move || shared.serve(&stream, connection).ok());
            }
        });
        server
    }

    pub fn stop(&self) {
        self.stopped.store(true, SeqCst);
        // Wakes the listener so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, stream: &TcpStream, connection: usize) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let mut request = read_request(&mut reader, connection)?;
            if request.raw.is_empty() || request.path.ends_with("/api/show") {
                respond(&mut BufWriter::new(stream), &request, &self.fact(&request), 0)?;
                continue;
            }
            if !self.is_strict {
                let answer = self.script.lock().unwrap()(&request).unwrap();
                respond(&mut BufWriter::new(stream), &request, &answer, 0)?;
                continue;
            }
            request.body = serde_json::from_str(&request.raw).unwrap_or_default();
            let answer = self.answer(&request).unwrap_or_else(|(status, why)| {
                self.log().refusals.push(why.clone());
                http_error(status, &why)
            });
            let serial = {
                let mut log = self.log();
                log.requests.push(request.clone());
                log.requests.len()
            };
            self.arrived.notify_all();
            respond(&mut BufWriter::new(stream), &request, &answer, serial)?;
        }
    }

    fn fact(&self, request: &Request) -> Answer {
        let mut log = self.log();
        log.questions += 1;
        match log.facts.get(request.path.split('?').next().unwrap()) {
            Some(fact) => {
                Answer::new().header("content-type", "application/json").raw(fact.to_string())
            }
            None => http_error(404, "not found"),
        }
    }

    fn answer(&self, request: &Request) -> Result<Answer, (u16, String)> {
        if request.path.contains("/v1/v1") || !PATHS.iter().any(|it| request.path.ends_with(it.0)) {
            return Err((404, format!("no such path: {}", request.path)));
        }
        let has =
            |name: &str, value: &str| request.headers.get(name).is_some_and(|given| given == value);
        let messages = request.api == Api::AnthropicMessages;
        let has_key = match request.api {
            Api::Gemini => has("x-goog-api-key", KEY),
            _ => {
                has("authorization", &format!("Bearer {KEY}"))
                    || (messages && has("x-api-key", KEY))
            }
        };
        if !has_key {
            return Err((401, "the key is missing or wrong".to_owned()));
        }
        if !has("content-type", "application/json")
            || (messages && !has("anthropic-version", "2023-06-01"))
        {
            return Err((400, "content-type or anthropic-version is missing".to_owned()));
        }
        strict::check(request.api, &request.body).map_err(|why| (400, why))?;
        vendors::check(request.vendor(), &request.body).map_err(|why| (400, why))?;
        let script = std::panic::catch_unwind(|| self.script.lock().unwrap()(request));
        let answer = script.map_err(|_| (400, "the script panicked".to_owned()))?;
        answer.ok_or_else(|| (400, "the script has no answer left".to_owned()))
    }
}

fn read_request(reader: &mut BufReader<&TcpStream>, connection: usize) -> io::Result<Request> {
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let path = path.ok_or(io::ErrorKind::UnexpectedEof)?.to_owned();
    let fields = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> =
        fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();

    let mut bytes =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut bytes)?;
    let raw = String::from_utf8(bytes).unwrap_or_else(|_| "not text".into());
    let api = PATHS.iter().find(|it| path.ends_with(it.0)).map_or(Api::ChatCompletions, |it| it.1);
    Ok(Request { api, path, headers, raw, body: serde_json::Value::Null, connection })
}

/// An error closes the connection.
fn respond(
    out: &mut impl Write,
    request: &Request,
    answer: &Answer,
    serial: usize,
) -> io::Result<()> {
    let closed = || Err(io::ErrorKind::ConnectionAborted.into());
    if answer.wait.as_ref().is_some_and(|gate| !gate.wait()) {
        return closed();
    }
    write!(out, "HTTP/1.1 {} Scripted\r\ntransfer-encoding: chunked\r\n", answer.status)?;
    for (name, value) in &answer.headers {
        write!(out, "{name}: {value}\r\n")?;
    }
    if answer.headers.iter().all(|(name, _)| name != "content-type") {
        let kind = match (answer.status, request.api) {
            (200, Api::Ollama) => "application/x-ndjson",
            (200, _) => "text/event-stream",
            _ => "application/json",
        };
        write!(out, "content-type: {kind}\r\n")?;
    }
    out.write_all(b"\r\n")?;
    for frame in frames::render(request, answer, serial) {
        match frame {
            Frame::Bytes(bytes) if bytes.is_empty() => {}
            Frame::Bytes(bytes) => {
                write!(out, "{:x}\r\n", bytes.len())?;
                out.write_all(&bytes)?;
                out.write_all(b"\r\n")?;
            }
            Frame::Stall(gate) => {
                out.flush()?;
                if !gate.wait() {
                    return closed();
                }
            }
            Frame::HangUp => return out.flush().and_then(|()| closed()),
        }
    }
    out.write_all(b"0\r\n\r\n")?;
    out.flush()
}
