//! Where a path really leads. Everything here blocks.

#[cfg(any(windows, target_os = "macos"))]
mod stored;

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::domain::platform;

/// Past this many links the kernel gives up too, so whatever is returned cannot be opened.
const MAX_LINKS: usize = 40;
const MAX_NAMES_COMPARED: usize = 10_000;
const MAX_KEY_NAME_CHARS: usize = 40;
const MIN_SIMILARITY: f64 = 0.7;

/// Follows symlinks and `..` in an absolute path as the kernel would. A link counts even if it
/// dangles, and the part that does not exist yet is kept, so this is where a write would land.
pub fn resolve(path: &Path) -> PathBuf {
    let (mut resolved, mut links) = (PathBuf::new(), 0);
    follow(path, &mut resolved, &mut links);
    #[cfg(any(windows, target_os = "macos"))]
    stored::respell(&mut resolved);
    resolved
}

fn follow(path: &Path, resolved: &mut PathBuf, links: &mut usize) {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Prefix(_) | Component::RootDir => resolved.push(part),
            Component::Normal(name) => {
                resolved.push(name);
                if *links < MAX_LINKS
                    && may_look_at(resolved)
                    && let Ok(destination) = resolved.read_link()
                {
                    *links += 1;
                    resolved.pop();
                    follow(&destination, resolved, links);
                }
            }
        }
    }
}

/// Looking at a Windows share signs the user in to its server, so only the one that wych was
/// started in is looked at. The policy refuses the others.
fn may_look_at(path: &Path) -> bool {
    let is_own = |dir: PathBuf| platform::share(&dir) == platform::share(path);
    platform::share(path).is_none() || Path::new(".").canonicalize().is_ok_and(is_own)
}

/// A file name that stands for `folder`: its own name, and a hash of its whole path.
pub fn key(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c));
    let name: String = plain.take(MAX_KEY_NAME_CHARS).collect();
    format!("{name}.{:016x}", xxh3_64(folder.as_os_str().as_encoded_bytes()))
}

/// An existing path that `missing` may be a misspelling of.
pub fn similar(missing: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for part in missing.components() {
        let next = found.join(part);
        found = if next.exists() { next } else { closest(&found, part.as_os_str())? };
    }
    Some(found)
}

fn closest(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let wanted = name.to_string_lossy().to_lowercase();
    let entries = folder.read_dir().ok()?.flatten().take(MAX_NAMES_COMPARED);
    let scored = entries.map(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let same_stem = Path::new(&name).file_stem() == Path::new(&wanted).file_stem();
        let floor = if same_stem { MIN_SIMILARITY } else { 0.0 };
        (strsim::normalized_damerau_levenshtein(&name, &wanted).max(floor), entry.path())
    });
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.cmp(&a.1)))?;
    (best.0 >= MIN_SIMILARITY && best.1.exists()).then_some(best.1)
}
