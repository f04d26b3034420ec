//! Files that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// Opens `path` for appending, and makes it and its folders if need be.
pub fn append(path: &Path) -> io::Result<File> {
    open(path, OpenOptions::new().append(true))
}

/// The same, for writing from the start over what is there.
pub fn overwrite(path: &Path) -> io::Result<File> {
    open(path, OpenOptions::new().write(true))
}

/// The same, if there is no such file yet.
pub fn create_new(path: &Path) -> io::Result<File> {
    open(path, OpenOptions::new().write(true).create_new(true))
}

fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    make_folder_of(path)?;
    #[cfg(unix)]
    options.mode(0o600);
    options.create(true).open(path)
}

/// Keeps any other wych from changing a file in the folder of `path` until the result is dropped.
/// A system that cannot lock a folder gets no lock, which is better than never saving.
pub fn lock_folder_of(path: &Path) -> io::Result<Option<File>> {
    let folder = make_folder_of(path)?;
    Ok(File::open(folder).ok().filter(|folder| folder.lock().is_ok()))
}

pub fn make_folder_of(path: &Path) -> io::Result<&Path> {
    let (mut folders, folder) = (DirBuilder::new(), path.parent().unwrap_or(path));
    #[cfg(unix)]
    folders.mode(0o700);
    folders.recursive(true).create(folder)?;
    Ok(folder)
}
