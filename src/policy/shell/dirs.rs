//! The directories that a shell may be in at some point of a script. A `cd` can fail, so there is
//! often more than one.

use std::path::{Path, PathBuf};

use super::word::Word;
use crate::domain::platform::native;
use crate::policy::glob::normalize;

/// Past this many, the directory counts as unknown.
const MAX_DIRS: usize = 16;

/// A path, and the glob that picks files below it.
pub type Place = (PathBuf, Option<String>);

/// `None` if the shell may be anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Dirs(Option<Vec<PathBuf>>);

impl Dirs {
    pub const UNKNOWN: Self = Self(None);

    pub fn at(dir: &Path) -> Self {
        Self(Some(vec![dir.into()]))
    }

    pub fn or(self, other: Self) -> Self {
        self.0.zip(other.0).map_or(Self::UNKNOWN, |(a, b)| Self::of(a.into_iter().chain(b)))
    }

    /// Where `cd target` may lead. It takes `..` by the text, and failing that through symlinks.
    pub fn enter(&self, target: &Word) -> Self {
        let places = target.literal().and_then(|_| self.locate(target));
        places.map_or(Self::UNKNOWN, |places| {
            Self::of(places.into_iter().flat_map(|(path, _)| [normalize(&path), path]))
        })
    }

    /// All that a word may name, or `None` if that cannot be told.
    pub fn locate(&self, word: &Word) -> Option<Vec<Place>> {
        if word.dynamic {
            return None;
        }
        let (path, glob) = match &word.glob {
            None => (word.text.as_str(), None),
            Some(pattern) => {
                let wild = pattern.find(['*', '?', '[', '\\']).unwrap_or(0);
                let (path, glob) =
                    pattern.split_at(pattern[..wild].rfind('/').map_or(0, |at| at + 1));
                // Before bash 5.2, `.*` also matches `..`.
                let climbs = glob.split('/').rev().skip(1).any(|name| name.starts_with('.'));
                // On Windows, a quoted backslash is one more way to name a folder.
                let descends = cfg!(windows) && glob.contains(r"\\");
                if climbs || descends || glob.ends_with("..") || glob.contains("[:") {
                    return None;
                }
                (path, Some(glob.to_owned()))
            }
        };
        let path = native(Path::new(path));
        if path.has_root() {
            return Some(vec![(path.into_owned(), glob)]);
        }
        Some(self.0.as_ref()?.iter().map(|dir| (dir.join(&path), glob.clone())).collect())
    }

    fn of(dirs: impl Iterator<Item = PathBuf>) -> Self {
        let mut dirs: Vec<PathBuf> = dirs.collect();
        dirs.sort();
        dirs.dedup();
        Self((dirs.len() <= MAX_DIRS).then_some(dirs))
    }
}
