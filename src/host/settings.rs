//! Reads and writes settings files. Everything here blocks.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::{files, paths, private};
use crate::domain::settings::Change;

const MAX_BYTES: u64 = 1 << 20;

/// The text of a file of settings or keys. One that is not there is empty.
pub fn read(path: &Path) -> Result<String, String> {
    let bytes = bytes(&paths::resolve(path)).map_err(|error| describe(path, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.into_owned())
}

/// Makes `change` to the file as it is now, which may not be as it was at the start.
pub fn save(path: &Path, change: &Change) -> Result<(), String> {
    let real = paths::resolve(path);
    let failed = |error| describe(path, error);
    let _lock = private::lock_folder_of(&real).map_err(failed)?;
    let Some(old) = bytes(&real).map_err(failed)? else {
        return files::create(&real, change.apply(path, "")?.as_bytes()).map_err(failed);
    };
    let text = str::from_utf8(&old).map_err(|_| describe(path, "it is not in UTF-8"))?;
    let new = change.apply(path, text)?;
    files::check_writable(&real).map_err(failed)?;
    files::replace(&real, &old, new.as_bytes()).map_err(failed)
}

fn bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match files::read(path, MAX_BYTES) {
        Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

fn describe(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("{}: {cause}", path.display())
}
