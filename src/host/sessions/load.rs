//! Puts a session together from its snapshot and its journal, whatever is left of either.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::lines::{self, End, Line};
use super::snapshot::{Place, Snapshot};
use super::{JOURNAL, SNAPSHOT, Store};
use crate::domain::{Entry, Session, SessionId};

pub struct Loaded {
    pub session: Session,
    /// Of the last entry that `session` includes.
    pub last: Place,
    pub end: End,
    /// The bytes of the journal that the snapshot spared reading.
    pub spared_bytes: u64,
    /// Whether the journal has lost entries that the snapshot has.
    pub is_behind: bool,
    /// Messages since the last `meta`.
    pub unclosed: usize,
}

impl Store {
    pub(super) fn load(&self, id: &SessionId, cwd: PathBuf) -> io::Result<Loaded> {
        let path = self.path(id, JOURNAL);
        let (snapshot, damage) = match Snapshot::read(&self.path(id, SNAPSHOT)) {
            Ok(snapshot) => (snapshot, None),
            Err(error) => (None, Some(error)),
        };
        let (mut session, covered, mut unclosed) = match snapshot {
            Some(Snapshot { session, place, unclosed }) => (session, place, unclosed),
            None => (Session::new(id.clone(), cwd), Place::default(), 0),
        };
        let spared_bytes = if holds(&path, covered) { covered.journal_offset } else { 0 };
        let (mut last, mut reached) = (covered, 0);
        let end = lines::scan(&path, spared_bytes, |journal_offset, Line { seq, entry }| {
            reached = reached.max(seq);
            if seq > covered.journal_seq {
                last = Place { journal_seq: reached, journal_offset };
                match entry {
                    Entry::Meta(_) => unclosed = 0,
                    Entry::Message { .. } => unclosed += 1,
                    _ => {}
                }
                session.apply(entry);
            }
        })?;
        if let Some(error) = damage.filter(|_| reached == 0) {
            return Err(error);
        }
        // The file's name wins, so that a copy under another name is a session of its own.
        session.meta.id = id.clone();
        let is_behind = reached == 0 || reached < covered.journal_seq;
        Ok(Loaded { session, last, end, spared_bytes, is_behind, unclosed })
    }
}

/// Whether the journal has that entry at that byte, as it has unless it was cut or made anew.
fn holds(journal: &Path, place: Place) -> bool {
    let expected = format!("{{\"seq\":{},", place.journal_seq);
    let mut found = vec![0; expected.len()];
    let read = File::open(journal).and_then(|mut file| {
        file.seek(SeekFrom::Start(place.journal_offset))?;
        file.read_exact(&mut found)
    });
    read.is_ok() && found == expected.as_bytes()
}
