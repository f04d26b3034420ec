//! What is at a path, small enough to copy. Content stands in the database under its hash.

use std::io::{self, ErrorKind};
use std::path::Path;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};

use super::Result;
use super::db::{Db, Hash};
use super::look::{Kind, Look};
use crate::host::{files, paths};

/// The largest file that is kept when it is named, which is also the largest that a tool edits.
const MAX_NAMED_BYTES: u64 = 128 << 20;
const REPOSITORY_DATA: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    File {
        hash: Hash,
        mode: u32,
    },
    Link(Hash),
    Folder {
        mode: u32,
    },
    /// Something of which there is no copy. The number differs once it has changed.
    Unkept(Why, u64),
}

/// Stored by its place in [`Why::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Large,
    Ignored,
    Repository,
    Unreadable,
    Full,
    Elsewhere,
    MovedIn,
    OnlyCopy,
    AfterKill,
}

impl Why {
    const ALL: [Self; 9] = [
        Self::Large,
        Self::Ignored,
        Self::Repository,
        Self::Unreadable,
        Self::Full,
        Self::Elsewhere,
        Self::MovedIn,
        Self::OnlyCopy,
        Self::AfterKill,
    ];

    pub fn text(self) -> &'static str {
        match self {
            Self::Large => "too large to keep",
            Self::Ignored => "an ignored folder",
            Self::Repository => "wych never touches a repository's own data",
            Self::Unreadable => "it could not be read",
            Self::Full => "past the limit of a checkpoint",
            Self::Elsewhere => "outside what checkpoints look at",
            Self::MovedIn => "moved here from a place that is not covered",
            Self::OnlyCopy => "it may hold something that was removed and not kept",
            Self::AfterKill => "changed after wych was killed",
        }
    }
}

pub const STATE_BYTES: usize = 21;

impl State {
    /// What is at `path` now, with its content put in the database.
    pub fn at(path: &Path, db: Db) -> Result<Self> {
        // Behind a link is another file, not the one that was recorded.
        if path.parent().is_some_and(|folder| paths::resolve(folder) != folder) {
            return Ok(Self::Absent);
        }
        match Look::at(path) {
            Ok(look) if path.iter().any(is_repository_data) => {
                Ok(Self::Unkept(Why::Repository, look.stamp))
            }
            Ok(look) => Self::of(path, look, MAX_NAMED_BYTES, db),
            Err(error) if is_absence(&error) => Ok(Self::Absent),
            Err(_) => Ok(Self::Unkept(Why::Unreadable, 0)),
        }
    }

    pub fn of(path: &Path, look: Look, max_bytes: u64, db: Db) -> Result<Self> {
        let unkept = |why| Ok(Self::Unkept(why, look.stamp));
        let read = match look.kind {
            Kind::Folder => return Ok(Self::Folder { mode: look.mode }),
            // A pipe or a socket holds nothing, and its times move with every use.
            Kind::Other => return Ok(Self::Unkept(Why::Unreadable, 0)),
            Kind::File if look.size > max_bytes => return unkept(Why::Large),
            Kind::File => files::read(path, max_bytes),
            Kind::Link => path.read_link().map(|to| to.into_os_string().into_encoded_bytes()),
        };
        match read {
            Ok(target) if look.kind == Kind::Link => Ok(Self::Link(db.put(&target)?)),
            Ok(content) => Ok(Self::File { hash: db.put(&content)?, mode: look.mode }),
            Err(error) if is_absence(&error) => Ok(Self::Absent),
            Err(_) => unkept(Why::Unreadable),
        }
    }

    pub fn hash(self) -> Option<Hash> {
        match self {
            Self::File { hash, .. } | Self::Link(hash) => Some(hash),
            _ => None,
        }
    }

    pub fn why_unkept(self) -> Option<Why> {
        if let Self::Unkept(why, _) = self { Some(why) } else { None }
    }

    pub fn is_folder(self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn encode(self) -> [u8; STATE_BYTES] {
        let (tag, small, large) = match self {
            Self::Absent => (0, 0, 0),
            Self::File { hash, mode } => (1, mode, hash),
            Self::Link(hash) => (2, 0, hash),
            Self::Folder { mode } => (3, mode, 0),
            Self::Unkept(why, mark) => (4, why as u32, mark.into()),
        };
        let mut bytes = [tag; STATE_BYTES];
        bytes[1..5].copy_from_slice(&small.to_le_bytes());
        bytes[5..].copy_from_slice(&large.to_le_bytes());
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (tag, rest) = bytes.split_first()?;
        let (small, large) = rest.split_first_chunk()?;
        let (small, large) =
            (u32::from_le_bytes(*small), Hash::from_le_bytes(large.try_into().ok()?));
        Some(match tag {
            0 => Self::Absent,
            1 => Self::File { hash: large, mode: small },
            2 => Self::Link(large),
            3 => Self::Folder { mode: small },
            _ => Self::Unkept(*Why::ALL.get(small as usize)?, large as u64),
        })
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::decode(value.as_blob()?).ok_or(FromSqlError::InvalidType)
    }
}

pub fn is_repository_data(name: &std::ffi::OsStr) -> bool {
    REPOSITORY_DATA.iter().any(|data| name.eq_ignore_ascii_case(data))
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
