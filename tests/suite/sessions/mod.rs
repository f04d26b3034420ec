//! Session files, the index, and the commands on them.

mod commands;
mod export;
mod files;
mod format;
mod index;
mod terminal;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;
use wych::domain::{Block, Entry, Message, Meta, Session, SessionId, Stamp};
use wych::host::credentials::Credentials;
use wych::host::sessions::{Opened, Store};

/// A throwaway wych home.
struct Home {
    dir: TempDir,
    store: Store,
}

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("sessions")).unwrap();
        Self { store: Store::new(dir.path(), Credentials::default()), dir }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join("sessions").join(name)
    }

    fn open(&self, name: &str) -> Opened {
        self.store.open(id(name), "/project".into()).unwrap()
    }

    fn append(&self, name: &str, entries: &[Entry]) {
        let mut journal = self.open(name).journal.unwrap();
        entries.iter().for_each(|entry| journal.append(entry).unwrap());
    }

    /// Adds a whole turn to a session in `cwd`, which is titled with its name.
    fn turn(&self, name: &str, cwd: &str, at: u64, prompt: &str, answer: &str) {
        let meta = Meta { title: name.into(), cwd: cwd.into(), updated: Stamp(at), ..meta(name) };
        let meta = Entry::Meta(meta);
        self.append(name, &[meta.clone(), user(prompt), assistant(answer), meta]);
    }
}

fn id(name: &str) -> SessionId {
    name.parse().unwrap()
}

fn meta(name: &str) -> Meta {
    Session::new(id(name), "/project".into()).meta
}

fn user(text: &str) -> Entry {
    Entry::Message { message: Arc::new(Message::user(vec![Block::text(text)])) }
}

fn assistant(text: &str) -> Entry {
    Entry::Message { message: Arc::new(Message::assistant(vec![Block::text(text)])) }
}

fn texts(session: &Session) -> Vec<String> {
    session.messages.iter().map(|message| message.text()).collect()
}
