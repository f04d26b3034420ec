//! The one writer of `<id>.jsonl`, which holds `<id>.lock` for as long as it lives.
//!
//! Each entry is handed to the kernel before the next command starts, so it survives any death of
//! the process. The journal is not synced, so a power cut can cost the last few seconds.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::thread;

use super::lines::Line;
use super::load::Loaded;
use super::{JOURNAL, LOCK, Store};
use crate::domain::{Entry, Meta, Session, SessionId};
use crate::host::private;

/// A shorter journal loads in a few milliseconds by itself.
const MIN_SNAPSHOT_BYTES: u64 = 1 << 20;
/// Making a snapshot holds the whole session in memory, so a longer journal gets no further one.
const MAX_SNAPSHOT_BYTES: u64 = 32 << 20;
/// How much the journal grows between snapshots. Any factor keeps the bytes written linear.
const SNAPSHOT_GROWTH: u64 = 2;

pub struct Journal {
    store: Store,
    id: SessionId,
    lock: Option<File>,
    file: Option<File>,
    seq: u64,
    /// The length of the file up to the end of its last whole entry.
    sound_bytes: u64,
    /// Its length at the last snapshot.
    snapshot_bytes: u64,
    /// Entries that are not in the file yet. They go out with the next one, so there is no gap.
    unwritten: String,
    /// The last `meta` among them.
    unannounced: Option<Meta>,
}

impl Journal {
    pub(super) fn new(store: Store, id: SessionId) -> Self {
        let (lock, file, unwritten, unannounced) = Default::default();
        let (seq, sound_bytes, snapshot_bytes) = Default::default();
        Self { store, id, lock, file, seq, sound_bytes, snapshot_bytes, unwritten, unannounced }
    }

    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// After a failure the entry is kept, and is written with the next.
    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        self.queue(entry)?;
        self.flush()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        self.write().map_err(|error| {
            let path = self.store.path(&self.id, JOURNAL);
            io::Error::new(error.kind(), format!("{}: {error}", path.display()))
        })?;
        if let Some(meta) = self.unannounced.take() {
            drop(self.store.announce(&meta));
        }
        if is_snapshot_due(self.sound_bytes, self.snapshot_bytes) {
            self.snapshot_bytes = self.sound_bytes;
            let (store, id) = (self.store.clone(), self.id.clone());
            let save =
                move || store.snapshot(&id).inspect_err(|it| tracing::warn!("snapshot: {it}"));
            // Nothing waits for it, not even the end of the program.
            drop(thread::Builder::new().spawn(save));
        }
        Ok(())
    }

    /// Goes on from the end of what was loaded.
    pub(super) fn follow(&mut self, loaded: &Loaded) -> io::Result<()> {
        self.seq = loaded.last.journal_seq;
        self.sound_bytes = loaded.end.sound_bytes;
        self.snapshot_bytes = loaded.spared_bytes;
        if loaded.end.is_open {
            self.unwritten.push('\n');
        }
        if loaded.is_behind { self.restate(&loaded.session) } else { Ok(()) }
    }

    /// Queues the whole of `session`, in place of anything that the file says.
    pub(super) fn restate(&mut self, session: &Session) -> io::Result<()> {
        session.entries().iter().try_for_each(|entry| self.queue(entry))
    }

    pub(super) fn lock(&mut self) -> io::Result<()> {
        if self.lock.is_none() {
            let file = private::append(&self.store.path(&self.id, LOCK))?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => {
                    io::Error::new(ErrorKind::WouldBlock, "another wych is writing it")
                }
                TryLockError::Error(error) => error,
            })?;
            self.lock = Some(file);
        }
        Ok(())
    }

    fn queue(&mut self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(&Line { seq: self.seq + 1, entry })?;
        self.seq += 1;
        self.unwritten += &self.store.credentials.redact(&line);
        self.unwritten.push('\n');
        if let Entry::Meta(meta) = entry {
            self.unannounced = Some(meta.clone());
        }
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                self.lock()?;
                let path = self.store.path(&self.id, JOURNAL);
                let file = private::append(&path)?;
                // Only to cut: on ext4, truncating to nothing makes the file's close wait for the disk.
                if file.metadata()?.len() > self.sound_bytes {
                    private::cut(&file, &path, self.sound_bytes)?;
                }
                file
            }
        };
        // After a failure the file is opened again, which cuts off the partial line.
        file.write_all(self.unwritten.as_bytes())?;
        self.sound_bytes += std::mem::take(&mut self.unwritten).len() as u64;
        self.file = Some(file);
        Ok(())
    }
}

/// Takes the journal's length now, and at its last snapshot.
fn is_snapshot_due(bytes: u64, last: u64) -> bool {
    (MIN_SNAPSHOT_BYTES.max(last * SNAPSHOT_GROWTH)..=MAX_SNAPSHOT_BYTES).contains(&bytes)
}

impl Drop for Journal {
    fn drop(&mut self) {
        // The last chance for a disk that was full.
        if self.lock.is_some() {
            drop(self.flush());
        }
        // Closing would not be enough while a child that is being started has a copy of the file.
        drop(self.lock.as_ref().map(File::unlock));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapshots_come_as_the_journal_doubles_and_then_stop() {
        let mut taken = vec![0];
        for mebibytes in 0..1000 {
            if is_snapshot_due(mebibytes << 20, taken[taken.len() - 1] << 20) {
                taken.push(mebibytes);
            }
        }
        assert_eq!(taken[1..], [1, 2, 4, 8, 16, 32]);
    }
}
