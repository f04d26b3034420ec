//! An HTTP server of a test's own, which answers in JSON.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use serde_json::Value;
use url::Url;

/// The status, more header lines with their line ends, and the body, which is empty if null.
pub type Answer = (u16, String, Value);

pub struct Visit {
    pub url: Url,
    pub body: Vec<u8>,
    head: Vec<String>,
}

impl Visit {
    /// Empty if it is not there.
    pub fn header(&self, name: &str) -> &str {
        let mut headers = self.head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(it, _)| it.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    }
}

/// Gives its address, without a slash at the end.
pub fn serve(answer: impl Fn(&Visit) -> Answer + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (base, answer) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(answer));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            thread::spawn(move || attend(stream, &*answer));
        }
    });
    base
}

fn attend(mut stream: TcpStream, answer: &dyn Fn(&Visit) -> Answer) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let url = format!("http://{}{}", stream.local_addr().ok()?, head.first()?.split(' ').nth(1)?);
    let mut visit = Visit { url: url.parse().ok()?, body: Vec::new(), head };
    visit.body = vec![0; visit.header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut visit.body).ok()?;
    let (status, extra, body) = answer(&visit);
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let head = format!("content-type: application/json\r\ncontent-length: {}", body.len());
    write!(stream, "HTTP/1.1 {status} X\r\n{head}\r\n{extra}connection: close\r\n\r\n{body}").ok()
}
