//! On macOS and Windows a file has many spellings. This finds the one that it is stored under.

use std::path::{Path, PathBuf};

/// Settles letter case, short names such as `PROGRA~1` and substituted drives, in the part of
/// `path` that exists.
pub fn respell(path: &mut PathBuf) {
    if !path.is_absolute() || !super::may_look_at(path) {
        return;
    }
    let stored = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?;
        Some(usual(&known.canonicalize().ok()?).components().chain(rest.components()).collect())
    });
    if let Some(stored) = stored {
        *path = stored;
    }
}

/// Without the `\\?\` that few programs take.
#[cfg(windows)]
fn usual(path: &Path) -> PathBuf {
    let Some(text) = path.to_str().and_then(|it| it.strip_prefix(r"\\?\")) else {
        return path.into();
    };
    match text.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if Path::new(text).is_absolute() => text.into(),
        None => path.into(),
    }
}

/// `/Users` and its like are also there under the volume that holds them, and not by a link.
#[cfg(target_os = "macos")]
fn usual(path: &Path) -> PathBuf {
    let short = path.strip_prefix("/System/Volumes/Data").map(|rest| Path::new("/").join(rest));
    let identity = |it: &Path| {
        use std::os::unix::fs::MetadataExt;
        it.metadata().ok().map(|it| (it.dev(), it.ino()))
    };
    short.ok().filter(|short| identity(short) == identity(path)).unwrap_or_else(|| path.into())
}
