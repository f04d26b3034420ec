//! Sends `tracing` events, or what is typed, to a capped file, without providers' keys. No file is
//! made until there is an event.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use wych_widgets::text::printable;

use super::credentials::Credentials;
use super::private;
use crate::domain::{Code, Key, Stamp};

/// A full log becomes `<name>.old`, so the two together take at most twice this.
const MAX_LOG_BYTES: u64 = 1 << 20;
const MAX_EVENT_BYTES: usize = 8 << 10;

/// If it `echoes`, each event also goes to standard error.
pub fn start(path: PathBuf, credentials: Credentials, verbose: bool, echoes: bool) {
    // Other crates' events are left out: they can hold request headers.
    let filter =
        Targets::new().with_target("wych", if verbose { Level::DEBUG } else { Level::WARN });
    let log = Log { path, credentials, echoes };
    let layer = tracing_subscriber::fmt::layer().with_writer(Arc::new(log));
    tracing_subscriber::registry().with(layer.log_internal_errors(false)).with(filter).init();
}

struct Log {
    path: PathBuf,
    credentials: Credentials,
    echoes: bool,
}

/// Each key as wych understood it, for finding out what a terminal sends.
pub struct Keys {
    log: Log,
    /// The last characters, if a provider's key starts so.
    tail: String,
}

impl Keys {
    pub fn new(path: PathBuf, credentials: Credentials) -> Self {
        Self { log: Log { path, credentials, echoes: false }, tail: String::new() }
    }

    pub fn key(&mut self, at: Stamp, mut key: Key) {
        if let Some(typed) = key.typed() {
            let secrets = std::slice::from_ref(&self.log.credentials);
            let mut shown = Credentials::mask_onward(secrets, &mut self.tail, &typed.to_string());
            key.code = Code::Char(shown.pop().unwrap_or(typed));
        }
        self.note(at, &format!("key {key}"));
    }

    pub fn paste(&self, at: Stamp, text: &str) {
        self.note(at, &format!("paste of {} bytes", text.len()));
    }

    fn note(&self, at: Stamp, what: &str) {
        drop((&self.log).write_all(format!("{} {what}", at.0).as_bytes()));
    }
}

/// Each write is one whole event.
impl Write for &Log {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = self.credentials.redact(&String::from_utf8_lossy(event));
        let line = format!("{}\n", text[..text.floor_char_boundary(MAX_EVENT_BYTES)].trim_end());
        if self.echoes {
            drop(io::stderr().write_all(printable(&line).as_bytes()));
        }
        if fs::metadata(&self.path).is_ok_and(|log| log.len() + line.len() as u64 > MAX_LOG_BYTES) {
            fs::rename(&self.path, self.path.with_extension("log.old"))?;
        }
        private::append(&self.path)?.write_all(line.as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_capped_and_holds_no_key() {
        let dir = tempfile::tempdir().unwrap();
        let credentials = Credentials::from_vars(&|_| Some("sk-0123456789abcdef".into()));
        let log = Log { path: dir.path().join("wych.log"), credentials, echoes: false };
        let event = format!("key sk-0123456789abcdef {}", "x".repeat(20_000));
        (0..400).for_each(|_| (&log).write_all(event.as_bytes()).unwrap());

        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
        for name in ["wych.log", "wych.log.old"] {
            let text = fs::read_to_string(dir.path().join(name)).unwrap();
            assert!(text.len() as u64 <= MAX_LOG_BYTES && text.starts_with("key [redacted] x"));
        }
    }
}
