//! Learns a repository's words from the files that git would see. Everything here blocks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::types::Types;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::domain::voice::Repository;
use crate::host::credentials::Credentials;
use crate::host::search::Walk;
use crate::tools::hidden;
use crate::ui::voice::words::{Learner, Vocabulary};

/// These keep the work to about the time of a first sentence.
const MAX_FILES: usize = 50_000;
const MAX_BYTES: usize = 8 << 20;
/// Every file that is read gets at least this share, and at most that.
const FILE_BYTES: (usize, usize) = (8 << 10, 128 << 10);
/// Text with longer lines on average is data or minified.
const MAX_LINE_BYTES: usize = 400;

pub fn learn(repository: &Repository, credentials: &Credentials) -> Result<Vocabulary, String> {
    let files = files(repository)?;
    let share = (4 * MAX_BYTES / files.len().max(1)).clamp(FILE_BYTES.0, FILE_BYTES.1);
    let (mut learner, mut bytes) = (Learner::default(), 0);
    for file in &files {
        let parts = file.strip_prefix(&repository.root).unwrap_or(file).iter();
        let parts: Vec<_> = parts.map(|part| part.to_str().unwrap_or_default()).collect();
        let is_odd = |part: &&str| {
            part.is_empty() || part.contains(|c: char| c.is_control() || c.is_whitespace())
        };
        let sayable = &parts[parts.iter().rposition(is_odd).map_or(0, |at| at + 1)..];
        let Some(name) = sayable.last() else { continue };
        learner.file(&sayable.join("/"));
        let is_generated = name.ends_with(".lock") || name.contains("-lock.");
        if bytes < MAX_BYTES && !is_generated {
            let start = start_of(file, share);
            bytes += start.len();
            learner.text(&credentials.redact(&text(&start).unwrap_or_default()));
        }
    }
    Ok(learner.finish())
}

/// Those nearest the root first.
fn files(Repository { root, hidden }: &Repository) -> Result<Vec<PathBuf>, String> {
    let (hidden, cancel) = (hidden::compile(hidden)?, &CancellationToken::new());
    let found = Mutex::new(Vec::new());
    Walk { root, hidden, types: Types::empty(), max_depth: None, cancel }.run(|| {
        |entry| {
            let mut found = found.lock();
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                found.push((entry.depth(), entry.path().to_owned()));
            }
            if found.len() >= MAX_FILES {
                cancel.cancel();
            }
            Ok(())
        }
    });
    let mut found = found.into_inner();
    found.sort_unstable();
    Ok(found.into_iter().map(|(_, path)| path).collect())
}

/// Nothing if it cannot be read.
fn start_of(path: &Path, limit: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    drop(File::open(path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes)));
    bytes
}

fn text(bytes: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    (!text.contains('\0') && text.len() <= MAX_LINE_BYTES * text.lines().count()).then_some(text)
}
