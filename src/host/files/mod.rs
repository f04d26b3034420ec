//! Reads and replaces the user's files. Everything here blocks, and takes resolved paths.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};
use xxhash_rust::xxh3::Xxh3Default;

#[cfg(unix)]
use self::unix as os;
#[cfg(windows)]
use self::windows as os;
use crate::domain::Fingerprint;

/// For a prompt, a schema, a list of servers or certificates.
pub const MAX_NAMED_BYTES: u64 = 16 << 20;
const PROBE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Hasher(Xxh3Default);

impl Hasher {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(&self) -> Fingerprint {
        Fingerprint(format!("{:032x}", self.0.digest128()))
    }
}

pub fn fingerprint(content: &[u8]) -> Fingerprint {
    let mut hasher = Hasher::default();
    hasher.push(content);
    hasher.finish()
}

/// Opens a regular file. Anything else is refused unopened, as opening a device can act on it.
pub fn open(path: &Path, max_bytes: u64) -> io::Result<File> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        Err(io::Error::other("it is a folder"))
    } else if !metadata.is_file() {
        Err(io::Error::other("it is a device, pipe or socket, not a regular file"))
    } else if metadata.len() > max_bytes {
        Err(too_large(max_bytes))
    } else {
        os::open(path, false)
    }
}

pub fn read(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    open(path, max_bytes)?.read_to_end(&mut content)?;
    Ok(content)
}

/// Reads a file that a flag or a variable names, which may be a pipe.
pub fn read_named(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let (file, mut content) = (File::open(path)?, Vec::new());
    let fits = file.metadata()?.len() <= max_bytes
        && file.take(max_bytes + 1).read_to_end(&mut content)? as u64 <= max_bytes;
    if fits { Ok(content) } else { Err(too_large(max_bytes)) }
}

fn too_large(max_bytes: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MB", max_bytes >> 20))
}

/// Finds out why files cannot be written in `folder`, or in the nearest one above that exists.
pub fn check_room(folder: &Path) -> io::Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    tempfile::tempfile_in(existing)?.write_all(&[0; PROBE_BYTES])
}

/// A rename could replace a read-only file, and root could write to it. Neither should.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    os::check_write_access(path)
}

/// Creates a file and its folders. It appears whole or not at all, and replaces nothing.
pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    place(draft_for(path, None)?, path, content)
}

/// Creates a file with the permissions of the one at `model`.
pub fn create_like(path: &Path, content: &[u8], model: &Path) -> io::Result<()> {
    create_with(path, content, model.metadata()?.permissions())
}

pub fn create_with(path: &Path, content: &[u8], permissions: Permissions) -> io::Result<()> {
    let draft = draft_for(path, Some(permissions.clone()))?;
    // The umask has been applied to those.
    draft.as_file().set_permissions(permissions)?;
    place(draft, path, content)
}

fn draft_for(path: &Path, permissions: Option<Permissions>) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    os::permit(&mut drafts(), permissions).tempfile_in(folder_of(path))
}

fn place(mut draft: NamedTempFile, path: &Path, content: &[u8]) -> io::Result<()> {
    fill(&mut draft, content)?;
    draft.persist_noclobber(path)?;
    Ok(())
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// A file under another name, which is deleted when this is dropped.
pub struct Aside(TempPath);

impl Aside {
    pub fn take(path: &Path) -> io::Result<Self> {
        let aside = drafts().tempfile_in(folder_of(path))?.into_temp_path();
        fs::rename(path, &aside)?;
        Ok(Self(aside))
    }

    pub fn restore(self, path: &Path) -> io::Result<()> {
        let Err(failure) = self.0.persist_noclobber(path) else { return Ok(()) };
        let kept = failure.path.keep()?;
        Err(io::Error::other(format!("{}; it is now {}", failure.error, kept.display())))
    }
}

/// Changes a file's content from `old` to `new`, and nothing else about it.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let file = os::open(path, true)?;
    if !os::has_other_links(&file)?
        && let Ok(mut draft) = drafts().tempfile_in(folder_of(path))
    {
        fill(&mut draft, new)?;
        return os::swap(file, draft, path)
            .or_else(|_| overwrite(&os::open(path, true)?, path, old, new));
    }
    overwrite(&file, path, old, new)
}

/// For a file that a rename cannot stand in for: it has hard links or another owner, is a mount
/// point, or lies in a read-only folder. A copy of the old content outlives a crash midway.
fn overwrite(file: &File, path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut backup = drafts().tempfile_in(folder_of(path)).or_else(|_| drafts().tempfile())?;
    fill(&mut backup, old)?;
    let put = |content: &[u8]| {
        os::write_from_start(file, content)?;
        file.set_len(content.len() as u64)?;
        file.sync_data()
    };
    let Err(error) = put(new) else { return Ok(()) };
    if put(old).is_ok() {
        return Err(error);
    }
    let (_, kept) = backup.keep()?;
    Err(io::Error::other(format!("{error}; its old content is in {}", kept.display())))
}

fn drafts() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".wych-");
    builder
}

fn fill(draft: &mut NamedTempFile, content: &[u8]) -> io::Result<()> {
    // Not through `draft`, whose errors would name a file that is about to go.
    draft.as_file_mut().write_all(content)?;
    draft.as_file().sync_data()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
