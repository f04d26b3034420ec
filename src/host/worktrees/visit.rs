//! The worktree that the main agent moves into, which has a branch and is the user's to keep.

use std::fs;
use std::path::{Path, PathBuf};

use super::Git;
use crate::domain::amounts::counted;
use crate::domain::worktree::Worktree;
use crate::host::paths;
use crate::host::shell::Shell;

const FOLDER: &str = ".worktrees";

/// Makes a worktree of the checkout around `dir`, or finds the one that has `branch`.
pub async fn enter(
    dir: &Path,
    branch: &str,
    path: Option<PathBuf>,
    shell: &Shell,
) -> Result<Worktree, String> {
    let origin = Git::new(shell, dir).top().await?;
    let git = Git::new(shell, &origin);
    let head = git.find("HEAD").await.ok_or("The repository has no commit to branch from.")?;
    let reference = format!("refs/heads/{branch}");
    if branch.starts_with('-') || git.run(&["check-ref-format", &reference]).await.is_err() {
        return Err(format!("`{branch}` is not a valid name for a branch."));
    }
    let is_usual = path.is_none();
    let root = paths::resolve(&path.unwrap_or_else(|| origin.join(FOLDER).join(branch)));
    let (tip, shown) = (git.find(&reference).await, root.to_string_lossy());
    let holder = git.run(&["for-each-ref", "--format=%(worktreepath)", &reference]).await?;
    if root == origin {
        return Err(format!("{shown} is the checkout that you are in."));
    } else if holder != shown {
        let from: &[&str] = if tip.is_some() { &[branch] } else { &["-b", branch, &head] };
        git.run(&[&["worktree", "add", "--quiet", &shown], from].concat()).await?;
    }
    if is_usual {
        // Keeps the worktrees out of `git status` and searches, without a change to tracked files.
        let ignore = fs::File::create_new(origin.join(FOLDER).join(".gitignore"));
        drop(ignore.and_then(|mut file| std::io::Write::write_all(&mut file, b"*\n")));
    }
    let branch = tip.is_none().then(|| branch.into());
    let worktree = Worktree { root, origin, base: tip.unwrap_or(head), branch };
    let place = worktree.place(&paths::resolve(dir));
    fs::create_dir_all(&place).map_err(|error| format!("{}: {error}", place.display()))?;
    Ok(worktree)
}

pub async fn remove(worktree: &Worktree, discards: bool, shell: &Shell) -> Result<(), String> {
    let (git, root) = (Git::new(shell, &worktree.origin), worktree.root.to_string_lossy());
    if !discards && let Some(work) = at_stake(worktree, shell).await? {
        return Err(format!(
            "Not removed: the worktree holds {work}. Keep it, or give `discard_changes: true` to \
             have the user asked."
        ));
    }
    // Unforced, git also refuses one with submodules, whose work is not counted above.
    let force = discards.then_some("--force");
    git.run(&Vec::from_iter(["worktree", "remove", &root].into_iter().chain(force))).await?;
    if let Some(branch) = &worktree.branch {
        // It may have been renamed, or be checked out elsewhere by now.
        drop(git.run(&["branch", "--delete", "--force", branch]).await);
    }
    Ok(())
}

/// In words, what only this worktree and its branch have.
async fn at_stake(worktree: &Worktree, shell: &Shell) -> Result<Option<String>, String> {
    let git = Git::new(shell, &worktree.root);
    let status = ["status", "--porcelain", "--untracked-files=all", "--ignore-submodules=dirty"];
    let files = git.run(&status).await?.lines().count();

    let branch = worktree.branch.as_deref();
    let (own, other) = (branch.map(|it| format!("refs/heads/{it}")), branch.map(exclusion));
    let mut list = vec!["rev-list", "--count", "--ignore-missing", "HEAD"];
    list.extend(own.as_deref());
    let outside = Git::new(shell, &worktree.origin).find("HEAD").await;
    list.extend(["--not"].into_iter().chain(outside.as_deref()).chain(other.as_deref()));
    list.extend(["--branches", "--tags", "--remotes", "--"]);
    let commits = git.run(&list).await?.parse().map_err(|_| "git rev-list gave no count")?;

    // A second wych that starts here makes its own in an ignored folder, which git would delete.
    let listed = git.run(&["worktree", "list", "--porcelain"]).await?;
    let roots = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new);
    let top = worktree.root.as_path();
    let inner = roots.filter(|root| *root != top && root.starts_with(top) && root.exists()).count();
    let ignored = if inner > 0 { 0 } else { super::ignored::list(git, top).await?.len() };

    let parts = [
        (files, "uncommitted file"),
        (ignored, "ignored path"),
        (commits, "unmerged commit"),
        (inner, "other worktree"),
    ];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, what)| counted(count, what)).collect();
    Ok((!parts.is_empty()).then(|| parts.join(" and ")))
}

/// Leaves `branch` out of the next `--branches`. A branch's name cannot hold a wildcard.
fn exclusion(branch: &str) -> String {
    format!("--exclude={branch}")
}
