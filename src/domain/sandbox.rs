//! The sandbox as data: what the policy asks of it, and how that falls on real files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// More than the sandbox gives by itself. A path that ends in `/` is a folder, even if it is missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    Read(PathBuf),
    Write(PathBuf),
    Network,
    /// No sandbox at all.
    Off,
}

impl Grant {
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Read(path) | Self::Write(path) => Some(path),
            Self::Network | Self::Off => None,
        }
    }

    /// The same grant, for the path that `locate` makes of this one.
    #[must_use]
    pub fn located(&self, locate: impl FnOnce(&Path) -> PathBuf) -> Self {
        let moved = |path: &Path| match is_folder(path) {
            true => locate(path).join(""),
            false => locate(path),
        };
        match self {
            Self::Read(path) => Self::Read(moved(path)),
            Self::Write(path) => Self::Write(moved(path)),
            other => other.clone(),
        }
    }

    /// To follow "may".
    pub fn in_words(&self) -> String {
        match self {
            Self::Read(path) => format!("read {}", path.display()),
            Self::Write(path) => format!("write to {}", path.display()),
            Self::Network => "use the network".into(),
            Self::Off => "run outside the sandbox".into(),
        }
    }
}

/// Whether it is written as one.
pub fn is_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

impl FromStr for Grant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, path) = text.split_once(':').unwrap_or((text, ""));
        match (kind.trim().to_ascii_lowercase().as_str(), path.trim()) {
            ("network", "") => Ok(Self::Network),
            ("off", "") => Ok(Self::Off),
            ("read", path) if !path.is_empty() => Ok(Self::Read(path.into())),
            ("write", path) if !path.is_empty() => Ok(Self::Write(path.into())),
            _ => Err("a grant is `read:PATH`, `write:PATH`, `network` or `off`".into()),
        }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Read(path) => write!(f, "read:{}", path.display()),
            Self::Write(path) => write!(f, "write:{}", path.display()),
            Self::Network => f.write_str("network"),
            Self::Off => f.write_str("off"),
        }
    }
}

/// What the policy asks of the sandbox for one command. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confinement {
    pub workspace: Vec<PathBuf>,
    /// Those of them that stay as they are, while the command works in a worktree of theirs.
    pub originals: Vec<PathBuf>,
    pub home: PathBuf,
    pub wych_home: PathBuf,
    /// Under a deny or ask rule for reading.
    pub hidden: Vec<PathBuf>,
    /// Under one for editing.
    pub read_only: Vec<PathBuf>,
    pub grants: Vec<Grant>,
    /// Guarded files in the workspace that the user has let this command change.
    pub approved: Vec<PathBuf>,
}

/// From the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    Write,
    Read,
    Hidden,
}

/// A [`Confinement`] worked out for the files that exist. All that it does not list can be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Each holds for all below it, down to the next. None can be renamed or removed.
    pub places: BTreeMap<PathBuf, Access>,
    pub has_network: bool,
    /// Missing files that git would obey. One that a command makes is removed as it ends.
    pub forbidden: Vec<PathBuf>,
}

impl Layout {
    /// The nearest listed place at or above `path`.
    pub fn around<'a>(&self, path: &'a Path) -> Option<(&'a Path, Access)> {
        path.ancestors().find_map(|place| Some((place, *self.places.get(place)?)))
    }

    pub fn access(&self, path: &Path) -> Access {
        self.around(path).map_or(Access::Read, |(_, access)| access)
    }
}
