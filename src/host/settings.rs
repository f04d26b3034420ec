//! Reads and writes the files of settings, keys and trust. Everything here blocks.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::{files, paths, private};

const MAX_BYTES: u64 = 1 << 20;

/// A file that is not there is empty.
pub fn read(path: &Path) -> Result<String, String> {
    if !path.exists() {
        return Ok(String::new());
    }
    let bytes = bytes(&paths::resolve(path)).map_err(|error| describe(path, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.into_owned())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// As the file has it, or as new files get it.
    Usual,
    OwnerOnly,
}

/// Rewrites the file as it is now, which may not be as it was at the start. If `change` fails the
/// file is left alone.
pub fn update(
    path: &Path,
    access: Access,
    change: impl FnOnce(&str) -> Result<String, String>,
) -> Result<(), String> {
    let real = paths::resolve(path);
    let failed = |error| describe(path, error);
    let _lock = private::lock_folder_of(&real).map_err(failed)?;
    let old = bytes(&real).map_err(failed)?;
    let text = str::from_utf8(old.as_deref().unwrap_or_default());
    let new = change(text.map_err(|_| describe(path, "it is not in UTF-8"))?)?;
    let written = match old {
        _ if access == Access::OwnerOnly => replace_privately(&real, &new),
        None => files::create(&real, new.as_bytes()),
        Some(old) => {
            files::check_writable(&real).and_then(|()| files::replace(&real, &old, new.as_bytes()))
        }
    };
    written.map_err(failed)
}

fn replace_privately(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    private::restrict(draft.path())?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

fn bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match files::read(path, MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn describe(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("{}: {cause}", path.display())
}
