//! Git worktrees: second checkouts of a repository, in which an agent works apart from the user.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::FileChange;

const MAX_NAMED: usize = 20;

/// Stored in session files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub root: PathBuf,
    /// The top of the checkout that it was made from.
    pub origin: PathBuf,
    /// The commit that it started at.
    pub base: String,
    /// The branch that was made for it, and that goes with it.
    pub branch: Option<String>,
}

impl Worktree {
    /// Where this checkout has what the original has at `path`.
    pub fn mirror(&self, path: &Path) -> Option<PathBuf> {
        Some(self.root.join(path.strip_prefix(&self.origin).ok()?).components().collect())
    }

    /// The same for a folder to work in. One outside the original becomes the top.
    pub fn place(&self, dir: &Path) -> PathBuf {
        self.mirror(dir).unwrap_or_else(|| self.root.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Takes one snapshot of the checkout around `dir`, with its uncommitted and untracked files,
    /// and makes a worktree of it for each name. Each must be settled, or a later run does that.
    Lease { dir: PathBuf, names: Vec<String>, keeps: Keeps, is_sandboxed: bool },
    /// Finds what has changed in a leased worktree, and removes what need not be kept.
    Settle(Worktree),
    /// Fails, unless it `discards`, if work would be lost.
    Remove { worktree: Worktree, discards: bool },
    /// Applies a patch to the checkout at `root`: all of it, or nothing.
    Apply { patch: PathBuf, root: PathBuf },
}

/// The form in which a leased worktree's changes outlast its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keeps {
    Worktree,
    Patch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Leased(Vec<Worktree>),
    /// `None` if nothing had changed.
    Settled(Option<Work>),
    Removed,
    Applied,
}

/// What an agent changed in its worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// A commit of it all, which no branch has.
    pub commit: String,
    /// The worktree or the patch.
    pub kept: PathBuf,
    /// With paths from the top of the checkout. The diffs of a very large change are cut short.
    pub changes: Vec<FileChange>,
    /// What it made that git ignores, apart from caches. Neither the commit nor a patch has it.
    pub ignored: Vec<String>,
}

/// The first of `paths`, and how many more there are.
pub fn named(paths: &[String]) -> String {
    let (shown, rest) = paths.split_at(paths.len().min(MAX_NAMED));
    let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
    shown.join(", ") + &more.unwrap_or_default()
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sum = |lines: fn(&FileChange) -> usize| self.changes.iter().map(lines).sum::<usize>();
        let files = super::amounts::counted(self.changes.len(), "file");
        write!(f, "{files}, +{} -{}", sum(|it| it.added), sum(|it| it.removed))
    }
}
