//! A project's earlier prompts and unsent drafts, and images from the clipboard. Only their owner
//! can read them, and any number of runs can share them. Everything here blocks.
//!
//! The history is one JSON object to a line. Each run locks a draft file of its own for as long as
//! it lives, so a draft file without a lock has been left behind.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::credentials::Credentials;
use super::private;
use crate::domain::composer::Draft;

const HISTORY: &str = "history.jsonl";
const DRAFT_PREFIX: &str = "draft-";
/// Past this size the history is cut down to the two below.
const MAX_HISTORY_BYTES: u64 = 8 << 20;
const KEPT_SHORT_BYTES: usize = 1 << 20;
/// Long entries have a share of their own, so that a few pastes cannot push out all the rest.
const KEPT_LONG_BYTES: usize = 4 << 20;
const LONG_ENTRY_BYTES: usize = 16 << 10;
const MAX_ENTRIES: usize = 5000;
const MAX_IMAGES: usize = 100;

pub struct Prompts {
    credentials: Credentials,
    draft: Option<(PathBuf, File)>,
}

impl Prompts {
    pub fn new(credentials: Credentials) -> Self {
        Self { credentials, draft: None }
    }

    pub fn remember(&self, folder: &Path, entry: &Draft) -> io::Result<()> {
        let _lock = private::lock_folder_of(&folder.join(HISTORY))?;
        append(folder, self.line(entry)?.as_bytes())
    }

    /// The new file is whole before the old one goes, so a crash leaves at least one.
    pub fn save(&mut self, folder: &Path, draft: &Draft) -> io::Result<()> {
        let path = folder.join(format!("{DRAFT_PREFIX}{}.json", uuid::Uuid::new_v4()));
        let _lock = private::lock_folder_of(&path)?;
        let mut saved = None;
        if !draft.text.is_empty() {
            let mut file = private::append(&path)?;
            let written = file.lock().and_then(|()| file.write_all(self.line(draft)?.as_bytes()));
            written.inspect_err(|_| drop(fs::remove_file(&path)))?;
            saved = Some((path, file));
        }
        let old = std::mem::replace(&mut self.draft, saved);
        old.map_or(Ok(()), |(path, _)| fs::remove_file(path))
    }

    fn line(&self, draft: &Draft) -> io::Result<String> {
        Ok(self.credentials.redact(&serde_json::to_string(draft)?))
    }
}

/// Moves the drafts that have been left behind into the history. False if there were none.
pub fn recover(folder: &Path) -> io::Result<bool> {
    if !folder.exists() {
        return Ok(false);
    }
    let _lock = private::lock_folder_of(&folder.join(HISTORY))?;
    let mut has_recovered = false;
    for path in oldest_first(folder)? {
        let is_draft =
            path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(DRAFT_PREFIX));
        if is_draft && File::open(&path)?.try_lock().is_ok() {
            append(folder, &fs::read(&path)?)?;
            fs::remove_file(path)?;
            has_recovered = true;
        }
    }
    Ok(has_recovered)
}

/// Newest first, and each text once. A damaged line is passed over.
pub fn history(folder: &Path) -> io::Result<Vec<Draft>> {
    let bytes = match fs::read(folder.join(HISTORY)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        read => read?,
    };
    let (text, mut seen) = (encoding_rs::UTF_8.decode(&bytes).0, HashSet::new());
    let entries = text.lines().rev().filter_map(|line| serde_json::from_str::<Draft>(line).ok());
    Ok(entries.filter(|it| seen.insert(xxh3_64(it.text.as_bytes()))).take(MAX_ENTRIES).collect())
}

/// Returns the file's name, which is made from its content. Only the latest images are kept.
pub fn save_image(folder: &Path, png: &[u8]) -> io::Result<String> {
    let name = format!("{:08x}.png", xxh3_64(png) as u32);
    let path = folder.join(&name);
    let _lock = private::lock_folder_of(&path)?;
    replace(&path, png)?;
    oldest_first(folder)?.into_iter().rev().skip(MAX_IMAGES).try_for_each(fs::remove_file)?;
    Ok(name)
}

/// The caller holds the folder's lock.
fn append(folder: &Path, line: &[u8]) -> io::Result<()> {
    let path = folder.join(HISTORY);
    let mut file = private::append(&path)?;
    if file.metadata()?.len() > MAX_HISTORY_BYTES {
        // Windows does not replace a file that is open.
        drop(file);
        replace(&path, &newest(&fs::read(&path)?))?;
        file = private::append(&path)?;
    }
    // The break comes first, so that a line that was cut short spoils no other.
    file.write_all(&[b"\n", line].concat())
}

fn newest(history: &[u8]) -> Vec<u8> {
    let (mut short, mut long) = (KEPT_SHORT_BYTES, KEPT_LONG_BYTES);
    let kept = history.rsplit(|byte| *byte == b'\n').filter(|line| {
        let room = if line.len() < LONG_ENTRY_BYTES { &mut short } else { &mut long };
        *room = room.saturating_sub(line.len() + 1);
        *room > 0
    });
    let mut kept: Vec<_> = kept.collect();
    kept.reverse();
    kept.join(&b'\n')
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

fn oldest_first(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    Ok(paths)
}
