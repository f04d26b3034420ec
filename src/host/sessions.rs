//! Session files: `<id>.jsonl`, an append-only journal, and `<id>.lock`, held by its one writer.
//!
//! Each entry is handed to the kernel before the next command starts, so it survives any death of
//! the process. The files are not synced, so a power cut can cost the last few seconds.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::credentials::Credentials;
use super::private;
use crate::domain::{Entry, FORMAT, Session, SessionId};

#[derive(Serialize, Deserialize)]
struct Line<E> {
    seq: u64,
    entry: E,
}

/// The folder of session files.
pub struct Store {
    dir: PathBuf,
    credentials: Credentials,
}

pub struct Opened {
    pub session: Session,
    /// `None` if another process is writing the session.
    pub journal: Option<Journal>,
    /// Damaged lines that were passed over, not counting one cut short at the end.
    pub skipped: usize,
}

impl Store {
    pub fn new(dir: PathBuf, credentials: Credentials) -> Self {
        Self { dir, credentials }
    }

    pub fn exists(&self, id: &SessionId) -> bool {
        self.path(id).is_file()
    }

    /// The most recently written session that was started in `cwd`.
    pub fn newest(&self, cwd: &Path) -> Option<SessionId> {
        let journals = fs::read_dir(&self.dir).ok()?.flatten().filter_map(|file| {
            let id: SessionId = file.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
            Some((file.metadata().ok()?.modified().ok()?, id))
        });
        let mut journals: Vec<_> = journals.collect();
        journals.sort_by_key(|(modified, _)| Reverse(*modified));
        journals.into_iter().map(|(_, id)| id).find(|id| self.began_in(id).as_deref() == Some(cwd))
    }

    /// A session under an id that nobody else can know. Nothing is written until it has an entry.
    pub fn create(&self, id: SessionId, cwd: PathBuf) -> Opened {
        Opened { journal: Some(self.journal(&id)), session: Session::new(id, cwd), skipped: 0 }
    }

    /// Loads the session, which is empty if it has never been written.
    pub fn open(&self, id: SessionId, cwd: PathBuf) -> io::Result<Opened> {
        let mut journal = self.journal(&id);
        // Locked before it is read, so that nothing can be added in between. If the lock cannot be
        // made at all, the first write tries again and reports why.
        let is_taken = journal.lock().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        let bytes = match fs::read(&journal.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            other => other?,
        };
        let mut session = Session::new(id.clone(), cwd);
        let skipped = journal.replay(&bytes, &mut session)?;
        // The file's name wins, so that a copy under another name is a session of its own.
        session.meta.id = id;
        Ok(Opened { session, journal: (!is_taken).then_some(journal), skipped })
    }

    fn began_in(&self, id: &SessionId) -> Option<PathBuf> {
        let first = BufReader::new(File::open(self.path(id)).ok()?).lines().next()?.ok()?;
        match parse(first.as_bytes())?.entry {
            Entry::Meta(meta) => Some(meta.cwd),
            _ => None,
        }
    }

    fn journal(&self, id: &SessionId) -> Journal {
        Journal {
            path: self.path(id),
            credentials: self.credentials.clone(),
            lock: None,
            file: None,
            seq: 0,
            sound_bytes: 0,
            unwritten: String::new(),
        }
    }

    fn path(&self, id: &SessionId) -> PathBuf {
        self.dir.join(format!("{id}.jsonl"))
    }
}

fn parse<E: for<'de> Deserialize<'de>>(line: &[u8]) -> Option<Line<E>> {
    serde_json::from_slice(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line)).ok()
}

pub struct Journal {
    path: PathBuf,
    credentials: Credentials,
    lock: Option<File>,
    file: Option<File>,
    seq: u64,
    /// The length of the file up to the end of its last whole entry.
    sound_bytes: u64,
    /// Entries that a failed write left over. They go out with the next one, so there is no gap.
    unwritten: String,
}

impl Journal {
    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(&Line { seq: self.seq + 1, entry })?;
        self.seq += 1;
        self.unwritten += &self.credentials.redact(&line);
        self.unwritten.push('\n');
        self.flush().map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                self.lock()?;
                let file = private::append(&self.path)?;
                file.set_len(self.sound_bytes)?;
                file
            }
        };
        // After a failure the file is opened again, which cuts off the partial line.
        file.write_all(self.unwritten.as_bytes())?;
        self.sound_bytes += std::mem::take(&mut self.unwritten).len() as u64;
        self.file = Some(file);
        Ok(())
    }

    fn lock(&mut self) -> Result<(), io::Error> {
        if self.lock.is_none() {
            let file = private::append(&self.path.with_extension("lock"))?;
            file.try_lock().map_err(|error: TryLockError| io::Error::from(error))?;
            self.lock = Some(file);
        }
        Ok(())
    }

    /// Applies every sound line to `session`, and returns how many others there were.
    fn replay(&mut self, bytes: &[u8], session: &mut Session) -> io::Result<usize> {
        let mut skipped = 0;
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_whole = line.ends_with(b"\n");
            match parse::<Entry>(line) {
                Some(Line { entry: Entry::Meta(meta), .. }) if meta.format > FORMAT => {
                    return Err(io::Error::other("it was saved by a newer release of wych"));
                }
                Some(Line { seq, entry }) => {
                    self.seq = seq;
                    session.apply(entry);
                    self.unwritten = if is_whole { "" } else { "\n" }.into();
                }
                None if is_whole => skipped += usize::from(!line.trim_ascii().is_empty()),
                None => break,
            }
            self.sound_bytes += line.len() as u64;
        }
        Ok(skipped)
    }
}
