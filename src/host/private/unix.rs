//! Privacy by mode.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.mode(0o600).open(path)
}

pub fn make_folders(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(folder)
}

/// Makes a new temporary file private, which here it is from the start.
pub fn restrict(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Shortens `file`, which is at `path` and open for appending.
pub fn cut(file: &File, _path: &Path, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)
}

/// What is locked to lock `folder`.
pub fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
