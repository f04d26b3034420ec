//! Files that only their owner can read.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

pub use self::os::{cut, restrict};
#[cfg(unix)]
use self::unix as os;
#[cfg(windows)]
use self::windows as os;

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
    os::open(path, options.create(true))
}

/// Keeps any other wych from changing a file in the folder of `path` until the result is dropped.
/// A system that cannot lock a folder gets no lock, which is better than never saving.
pub fn lock_folder_of(path: &Path) -> io::Result<Option<File>> {
    let folder = make_folder_of(path)?;
    Ok(os::lockable(folder).ok().filter(|folder| folder.lock().is_ok()))
}

pub fn make_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    os::make_folders(folder)?;
    Ok(folder)
}
