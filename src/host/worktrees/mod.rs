//! Makes, inspects and removes git worktrees, through the user's own `git`.
//!
//! Nothing here touches the user's index, branches or stash, and no git hook runs.

mod git;
mod ignored;
mod lease;
mod snapshot;
mod visit;

use std::path::Path;

use tokio_util::sync::CancellationToken;

use self::git::Git;
pub use self::lease::Leases;
pub use self::visit::enter;
use super::shell::Shell;
use crate::domain::worktree::{Done, Job};

/// Only a lease can be cancelled: the others must not be left half done.
pub async fn run(
    job: Job,
    leases: &Leases,
    shell: &Shell,
    cancel: CancellationToken,
) -> Result<Done, String> {
    match job {
        Job::Lease { dir, names, keeps, is_sandboxed } => {
            if is_sandboxed {
                leases.vouch_for(&dir, shell).await?;
            }
            leases.take(&dir, &names, keeps, shell, cancel).await.map(Done::Leased)
        }
        Job::Settle(worktree) => leases.settle(&worktree, shell).await.map(Done::Settled),
        Job::Remove { worktree, discards } => {
            visit::remove(&worktree, discards, shell).await.map(|()| Done::Removed)
        }
        Job::Apply { patch, root } => apply(&patch, &root, shell).await.map(|()| Done::Applied),
    }
}

async fn apply(patch: &Path, root: &Path, shell: &Shell) -> Result<(), String> {
    let arguments = ["apply", "--whitespace=nowarn", &patch.to_string_lossy()];
    Git::new(shell, root).run(&arguments).await.map(drop)
}
