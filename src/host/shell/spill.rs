//! Saves a command's output to a file, without the user's keys, under a cap for the file and one
//! for the folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::host::credentials::Credentials;

const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_FOLDER_BYTES: u64 = 256 << 20;
const PREFIX: &str = "output-";

#[derive(Debug)]
pub struct Spill {
    dir: PathBuf,
    /// `None` before the first write, and after a failed one.
    file: Option<File>,
    path: Option<PathBuf>,
    written: usize,
    lost: bool,
    credentials: Credentials,
    /// The end of the output so far, while it may be the start of a key.
    held: Vec<u8>,
}

impl Spill {
    pub(super) fn new(dir: &Path, credentials: Credentials) -> Self {
        let (dir, held) = (dir.to_owned(), Vec::new());
        Self { dir, file: None, path: None, written: 0, lost: false, credentials, held }
    }

    /// Where the output is, if any could be saved.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn saved_bytes(&self) -> usize {
        self.written
    }

    /// Whether output has been dropped, at the cap or because the disk refused it.
    pub fn is_cut(&self) -> bool {
        self.lost
    }

    pub async fn write(&mut self, bytes: &[u8]) {
        if self.lost {
            return;
        }
        self.held.extend(bytes);
        let rest = self.held.split_off(self.held.len() - self.credentials.open_end(&self.held));
        let bytes = self.credentials.redact_bytes(&std::mem::replace(&mut self.held, rest));
        let kept = bytes[..bytes.len().min(MAX_FILE_BYTES - self.written)].to_vec();
        let (dir, open, length) = (self.dir.clone(), self.file.take(), kept.len());
        let write = move || -> io::Result<(File, Option<PathBuf>)> {
            let (mut file, path) = match open {
                Some(file) => (file, None),
                None => create(&dir).map(|(file, path)| (file, Some(path)))?,
            };
            file.write_all(&kept)?;
            Ok((file, path))
        };
        match tokio::task::spawn_blocking(write).await.map_err(io::Error::from).flatten() {
            Ok((file, path)) => {
                self.file = Some(file);
                self.path = self.path.take().or(path);
                self.written += length;
                self.lost = length < bytes.len();
            }
            Err(error) => {
                tracing::warn!(%error, "cannot save a command's output");
                self.lost = true;
            }
        }
    }
}

impl Drop for Spill {
    fn drop(&mut self) {
        if let Some(file) = self.file.as_mut().filter(|_| !self.lost) {
            _ = file.write_all(&self.credentials.redact_bytes(&self.held));
        }
    }
}

/// Only its owner can read the file.
fn create(dir: &Path) -> io::Result<(File, PathBuf)> {
    fs::create_dir_all(dir)?;
    evict(dir, MAX_FOLDER_BYTES - MAX_FILE_BYTES as u64)?;
    Ok(tempfile::Builder::new().prefix(PREFIX).suffix(".log").tempfile_in(dir)?.keep()?)
}

/// Deletes the oldest outputs until those left fit in `max_bytes`.
fn evict(dir: &Path, max_bytes: u64) -> io::Result<()> {
    let entries = dir.read_dir()?.flatten();
    let mut outputs: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        })
        .collect();
    outputs.sort_unstable();
    let mut total = 0;
    for (_, bytes, path) in outputs.into_iter().rev() {
        total += bytes;
        if total > max_bytes {
            // Another wych may have got there first.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[tokio::test]
    async fn a_key_is_left_out_wherever_the_output_is_split() {
        const OUTPUT: &[u8] = b"\xff sk-0123456789abcdefs \xc3\xa9 sk-01";
        let credentials = Credentials::from_vars(&|_| Some("sk-0123456789abcdefs".into()));
        let dir = tempfile::tempdir().unwrap();
        for at in 0..OUTPUT.len() {
            let mut spill = Spill::new(dir.path(), credentials.clone());
            spill.write(&OUTPUT[..at]).await;
            spill.write(&OUTPUT[at..]).await;
            let path = spill.path().unwrap().to_owned();
            drop(spill);
            assert_eq!(fs::read(path).unwrap(), b"\xff [redacted] \xc3\xa9 sk-01", "{at}");
        }
    }

    #[test]
    fn eviction_takes_the_oldest_outputs_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let names = ["notes", "output-c", "output-a", "output-b"];
        for (second, name) in (0..).zip(names) {
            let file = File::create(dir.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
        }
        evict(dir.path(), 25).unwrap();
        assert_eq!(names.map(|name| dir.path().join(name).exists()), [true, false, true, true]);
    }
}
