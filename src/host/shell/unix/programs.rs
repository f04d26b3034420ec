//! How programs are found and named. Unix needs no help with either.

use std::ffi::{OsStr, OsString};
use std::io;

/// Whether `name` is in one of the folders of `path`.
pub fn exists(name: &str, path: &OsStr) -> bool {
    std::env::split_paths(path).any(|folder| folder.join(name).is_file())
}

/// What to start for `name`, given the `PATH` that it gets.
pub fn locate(name: &OsStr, _path: Option<&OsString>) -> OsString {
    name.into()
}

/// What to start for the shell of that name.
pub fn shell(name: &str) -> io::Result<OsString> {
    Ok(name.into())
}

/// The argument after `-c` that has a shell run `text`.
pub fn script(text: &str) -> String {
    text.into()
}

/// The one spelling of a variable's name.
pub fn variable(name: OsString) -> OsString {
    name
}
