//! The process of one open session, as the connection sees it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::{env, thread};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Connection, News};
use crate::domain::SessionId;

pub(super) struct Worker {
    /// `None` once it has been told to end.
    lines: Option<Sender<String>>,
    /// The ids of the editor's requests that it has yet to answer.
    pub owed: Vec<Value>,
    /// Requests that can be handled only once it has ended.
    pub waiting: Vec<Value>,
}

impl Worker {
    /// Runs wych again with the same flags. Unlike a tool, it needs the providers' keys.
    pub fn start(connection: &Connection, id: &SessionId, cwd: &Path) -> io::Result<Self> {
        let ((input, mut to_input), (from_output, output)) = (io::pipe()?, io::pipe()?);
        let mut child = Command::new(&connection.program)
            .args(env::args_os().skip(1))
            .arg("--one-session")
            .current_dir(cwd)
            .env("PWD", cwd)
            .env("WYCH_HOME", &connection.wych_home)
            .stdin(input)
            .stdout(output)
            .stderr(Stdio::inherit())
            .spawn()?;
        let (lines, queue) = channel::<String>();
        thread::spawn(move || {
            queue.iter().try_for_each(|line| to_input.write_all(line.as_bytes()))
        });
        let (id, news) = (id.clone(), connection.news.clone());
        thread::spawn(move || {
            for line in BufReader::new(from_output).lines().map_while(Result::ok) {
                drop(news.send(News::Said(id.clone(), line)));
            }
            let status = child.wait().map_or_else(|error| error.to_string(), |it| it.to_string());
            drop(news.send(News::Ended(id, status)));
        });
        Ok(Self { lines: Some(lines), owed: Vec::new(), waiting: Vec::new() })
    }

    pub fn is_open(&self) -> bool {
        self.lines.is_some()
    }

    /// `request` is the id in `line`, if that needs an answer.
    pub fn send(&mut self, request: Option<&Value>, line: &str) {
        self.owed.extend(request.cloned());
        self.lines.iter().for_each(|lines| drop(lines.send(format!("{}\n", line.trim_end()))));
    }

    /// Takes note of a line that it has written.
    pub fn note(&mut self, line: &str) {
        #[derive(Deserialize)]
        struct Envelope {
            id: Value,
            method: Option<IgnoredAny>,
        }
        if let Ok(Envelope { id, method: None }) = serde_json::from_str(line) {
            self.owed.retain(|it| *it != id);
        }
    }

    /// It cancels its turn, saves and exits.
    pub fn close(&mut self, then: Option<Value>) {
        self.lines = None;
        self.waiting.extend(then);
    }
}
