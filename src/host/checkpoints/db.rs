//! The database: its tables, and content stored once under its hash.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Params, Row};
use xxhash_rust::xxh3::xxh3_128;

use super::{Result, os};
use crate::host::private;

pub type Hash = u128;

/// Another wych may be taking its first look at a large folder.
const PATIENCE: Duration = Duration::from_secs(60);

/// Binding content copies it, so from this size on it pays to ask first whether it is there.
const LARGE_BYTES: usize = 64 << 10;

const SCHEMA: &str = "
    -- Several source files to a page: a third less time and a fifth less disk than the default.
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE blobs (hash BLOB NOT NULL UNIQUE, content BLOB NOT NULL);
    -- The latest tree of each folder.
    CREATE TABLE heads (path BLOB PRIMARY KEY, tree BLOB NOT NULL, used INTEGER NOT NULL)
        WITHOUT ROWID;
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        -- Null for a restore.
        prompt INTEGER,
        label TEXT NOT NULL,
        began INTEGER NOT NULL,
        -- The last moment at which wych is known to have been at it.
        alive INTEGER NOT NULL,
        -- The `at` of the latest change when it began.
        since INTEGER NOT NULL,
        -- The restore or redo that took it back.
        undone_by INTEGER,
        is_lost INTEGER NOT NULL DEFAULT 0,
        talk TEXT
    );
    CREATE INDEX steps_of_session ON steps (session);
    -- What an unfinished step found: a folder's tree, or the state of a named path.
    CREATE TABLE starts (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        process INTEGER NOT NULL,
        max_bytes INTEGER NOT NULL,
        path BLOB NOT NULL,
        tree BLOB,
        state BLOB
    );
    CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        -- Orders the changes of all sessions.
        at INTEGER NOT NULL,
        path BLOB NOT NULL,
        old BLOB NOT NULL,
        new BLOB NOT NULL,
        is_unsure INTEGER NOT NULL
    );
    CREATE INDEX changes_of_step ON changes (step);
    CREATE INDEX changes_in_order ON changes (at);
    COMMIT;";

pub fn open(path: &Path) -> Result<Connection> {
    let _lock = private::lock_folder_of(path)?;
    if !path.exists() {
        discard(path)?;
        // Made aside and without waiting for the disk. SQLite would make it readable by all.
        let draft = path.with_extension("draft");
        discard(&draft)?;
        private::append(&draft)?;
        Connection::open(&draft)?.execute_batch(&format!("PRAGMA synchronous = OFF; {SCHEMA}"))?;
        fs::rename(draft, path)?;
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;
         PRAGMA journal_size_limit = 8000000",
    )?;
    Ok(connection)
}

pub fn is_damage(error: &(dyn std::error::Error + 'static)) -> bool {
    matches!(code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub fn is_the_disks(error: &(dyn std::error::Error + 'static)) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    matches!(code(error), Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure))
}

fn code(error: &(dyn std::error::Error + 'static)) -> Option<ErrorCode> {
    error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code)
}

pub fn discard(path: &Path) -> Result<()> {
    for ending in ["", "-wal", "-shm", "-journal"] {
        let mut file = path.as_os_str().to_owned();
        file.push(ending);
        if Path::new(&file).exists() {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}

/// Inside a transaction.
#[derive(Clone, Copy)]
pub struct Db<'a>(pub &'a Connection);

impl Db<'_> {
    /// Gives the number of rows that it changed.
    pub fn run(self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare(sql)?.execute(params)?)
    }

    pub fn rows<T>(
        self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn number(self, sql: &str, params: impl Params) -> Result<Option<i64>> {
        Ok(self.rows(sql, params, |row| row.get::<_, Option<i64>>(0))?.pop().flatten())
    }

    pub fn put(self, content: &[u8]) -> Result<Hash> {
        let hash = xxh3_128(content);
        let (key, sql) = (hash.to_le_bytes(), "SELECT 1 FROM blobs WHERE hash = ?");
        if content.len() < LARGE_BYTES || self.number(sql, [key])?.is_none() {
            self.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (key, content))?;
        }
        Ok(hash)
    }

    /// `None` if it is gone, or is not what was put.
    pub fn get(self, hash: Hash) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM blobs WHERE hash = ?";
        let content = self.rows(sql, [hash.to_le_bytes()], |row| row.get::<_, Vec<u8>>(0))?.pop();
        Ok(content.filter(|content| xxh3_128(content) == hash))
    }
}

pub fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub fn path_in(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    Ok(os::path(&row.get::<_, Vec<u8>>(column)?))
}

pub fn hash_in(row: &Row, column: usize) -> rusqlite::Result<Option<Hash>> {
    Ok(row.get::<_, Option<_>>(column)?.map(Hash::from_le_bytes))
}
