//! `<id>.json`: what the journal adds up to, as far as some entry. It is made from the files, not
//! from a running program, so it can only ever say what they say.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{DRAFT, SNAPSHOT, Store, lines, unless_missing};
use crate::domain::{Session, SessionId};
use crate::host::private;

/// An entry of the journal, and the byte at which its line starts.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub journal_seq: u64,
    pub journal_offset: u64,
}

pub struct Snapshot {
    pub session: Session,
    pub place: Place,
    /// Messages since the last `meta`.
    pub unclosed: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(default)]
    journal_seq: u64,
    #[serde(default)]
    journal_offset: u64,
    #[serde(default)]
    unclosed: usize,
    session: Session,
}

impl Snapshot {
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let Some(bytes) = unless_missing(fs::read(path))? else { return Ok(None) };
        let stored = lines::parse(&bytes)
            .map_err(|error| io::Error::other(format!("{} is damaged: {error}", path.display())))?;
        let Stored { journal_seq, journal_offset, unclosed, session } = stored;
        lines::check_format(session.meta.format)?;
        Ok(Some(Self { session, place: Place { journal_seq, journal_offset }, unclosed }))
    }
}

impl Store {
    /// Brings the snapshot up to date. A crash leaves the old one or the new one.
    pub fn snapshot(&self, id: &SessionId) -> io::Result<()> {
        // Under one name, so that drafts left by processes that ended midway do not pile up.
        let path = self.path(id, DRAFT);
        let loaded = self.load(id, PathBuf::new())?;
        // Another release may understand those lines, and must not find them summed up as nothing.
        if loaded.end.skipped > 0 || loaded.is_behind {
            return Ok(());
        }
        let Place { journal_seq, journal_offset } = loaded.last;
        let (unclosed, session) = (loaded.unclosed, loaded.session);
        let stored = Stored { journal_seq, journal_offset, unclosed, session };
        let draft = private::append(&path)?;
        draft.try_lock()?;
        let write = || {
            private::cut(&draft, &path, 0)?;
            let mut writer = BufWriter::new(&draft);
            serde_json::to_writer(&mut writer, &stored)?;
            writer.into_inner().map_err(io::IntoInnerError::into_error)?.sync_data()?;
            fs::rename(&path, self.path(id, SNAPSHOT))
        };
        write().inspect_err(|_| drop(fs::remove_file(&path)))
    }
}
