//! The worktrees of subagents. Each has a lease: a file that its wych keeps locked. A lease that
//! nobody holds is one that a crash left behind, and the next wych settles it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::snapshot::{self, Unreadable};
use super::{Git, ignored};
use crate::domain::worktree::{Keeps, Work, Worktree, named};
use crate::host::private;
use crate::host::shell::Shell;

/// Folders in wych's home. The policy counts the first as ordinary code, and protects the others.
const WORKTREES: &str = "worktrees";
const LEASES: &str = "leases";
const PATCHES: &str = "tournaments";
/// Ends a lease once its worktree has been checked out in full.
const READY: &str = "\n";

pub struct Leases {
    home: PathBuf,
    /// The top of the checkout that the project was in when wych started.
    first_checkout: Option<PathBuf>,
    /// By root. Locked for the whole of a job, as `git worktree add` fails beside another.
    held: Mutex<HashMap<PathBuf, (Lease, File)>>,
}

#[derive(Serialize, Deserialize)]
struct Lease {
    name: String,
    worktree: Worktree,
    keeps: Keeps,
}

impl Leases {
    pub fn new(wych_home: PathBuf, project: &Path) -> Self {
        let first_checkout = project.ancestors().find(|dir| dir.join(".git").exists());
        Self {
            home: wych_home,
            first_checkout: first_checkout.map(Into::into),
            held: Mutex::default(),
        }
    }

    /// Git runs outside the sandbox here, and so must not obey a repository that was made inside.
    pub async fn vouch_for(&self, dir: &Path, shell: &Shell) -> Result<(), String> {
        let git = Git::new(shell, dir);
        git.top().await?;
        match &self.first_checkout {
            Some(first)
                if Git::new(shell, first).repository().await? == git.repository().await? =>
            {
                Ok(())
            }
            _ => {
                Err("In the sandbox, a worktree needs the repository that wych started in.".into())
            }
        }
    }

    /// Makes all of the worktrees, or none.
    pub async fn take(
        &self,
        dir: &Path,
        names: &[String],
        keeps: Keeps,
        shell: &Shell,
        cancel: CancellationToken,
    ) -> Result<Vec<Worktree>, String> {
        let (mut held, mut made) = (self.held.lock().await, Vec::new());
        let result = cancel.run_until_cancelled(self.make(dir, names, keeps, shell, &mut made));
        if let Err(why) = result.await.unwrap_or_else(|| Err("Cancelled".into())) {
            for (lease, _) in &made {
                self.discard(lease, shell).await;
            }
            return Err(why);
        }
        let worktrees = made.iter().map(|(lease, _)| lease.worktree.clone()).collect();
        held.extend(made.into_iter().map(|it| (it.0.worktree.root.clone(), it)));
        Ok(worktrees)
    }

    async fn make(
        &self,
        dir: &Path,
        names: &[String],
        keeps: Keeps,
        shell: &Shell,
        made: &mut Vec<(Lease, File)>,
    ) -> Result<(), String> {
        let cannot = |error| format!("Cannot make a worktree in {}: {error}", self.home.display());
        let origin = Git::new(shell, dir).top().await?;
        if origin != dir && Git::new(shell, dir).run(&["check-ignore", "-q", "."]).await.is_ok() {
            return Err(format!("Git ignores {}, so no worktree would hold it.", dir.display()));
        }
        let git = Git::new(shell, &origin);
        let base = snapshot::take(git, Unreadable::Skip).await?;
        for name in names {
            let (root, origin) = (self.home.join(WORKTREES).join(name), origin.clone());
            let worktree = Worktree { root, origin, base: base.clone(), branch: None };
            let lease = Lease { name: name.clone(), worktree: worktree.clone(), keeps };
            let mut file = self.sign(&lease).map_err(cannot)?;
            made.push((lease, file.try_clone().map_err(cannot)?));
            let root = worktree.root.to_string_lossy();
            git.run(&["worktree", "add", "--quiet", "--detach", &root, &base]).await?;
            // Git has no empty folders.
            fs::create_dir_all(worktree.place(dir)).map_err(cannot)?;
            file.write_all(READY.as_bytes()).map_err(cannot)?;
        }
        Ok(())
    }

    fn sign(&self, lease: &Lease) -> io::Result<File> {
        private::make_folder_of(&lease.worktree.root)?;
        if lease.worktree.root.exists() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let mut file = private::append(&self.path(lease))?;
        // A sweep that takes the lock first finds the file empty, and leaves it.
        file.lock()?;
        file.write_all(&serde_json::to_vec(lease)?)?;
        Ok(file)
    }

    pub async fn settle(&self, worktree: &Worktree, shell: &Shell) -> Result<Option<Work>, String> {
        let mut held = self.held.lock().await;
        let (lease, _lock) = held.remove(&worktree.root).ok_or("The worktree has no lease")?;
        self.end(&lease, shell).await
    }

    /// A worktree that cannot be read stays as it is.
    async fn end(&self, lease: &Lease, shell: &Shell) -> Result<Option<Work>, String> {
        let work = self.harvest(lease, shell).await;
        match (&work, lease.keeps) {
            (Ok(None), _) | (Ok(Some(_)), Keeps::Patch) => self.discard(lease, shell).await,
            _ => drop(fs::remove_file(self.path(lease))),
        }
        work
    }

    async fn harvest(&self, lease: &Lease, shell: &Shell) -> Result<Option<Work>, String> {
        let Worktree { root, base, .. } = &lease.worktree;
        let git = Git::new(shell, root);
        // Without its link, git would take any repository around it for its own.
        if !root.join(".git").is_file() {
            return Err(format!("{} is no longer a worktree", root.display()));
        }
        let commit = snapshot::take(git, Unreadable::Fail).await?;
        let ignored = ignored::list(git, root).await?;
        if commit == *base && ignored.is_empty() {
            return Ok(None);
        }
        if snapshot::nests(git, [base, &commit]).await? {
            return Err("It holds a new repository, whose files no diff has.".into());
        }
        let changes = snapshot::changes(git, [base, &commit]).await?;
        let kept = match lease.keeps {
            Keeps::Worktree => root.clone(),
            Keeps::Patch if changes.is_empty() && ignored.is_empty() => return Ok(None),
            Keeps::Patch if changes.is_empty() => {
                return Err(format!("Git ignores all that it made: {}.", named(&ignored)));
            }
            Keeps::Patch => {
                let path = self.home.join(PATCHES).join(format!("{}.patch", lease.name));
                snapshot::write_patch(git, [base, &commit], &path).await?;
                path
            }
        };
        Ok(Some(Work { commit, kept, changes, ignored }))
    }

    async fn discard(&self, lease: &Lease, shell: &Shell) {
        let root = self.home.join(WORKTREES).join(&lease.name);
        // A worktree that a crash leaves half removed must not pass for one whose files were deleted.
        drop(fs::write(self.path(lease), serde_json::to_vec(lease).unwrap_or_default()));
        // First, since git refuses to remove one that is half made or has submodules.
        drop(tokio::fs::remove_dir_all(&root).await);
        let forget = ["worktree", "remove", "--force", "--force", &root.to_string_lossy()];
        let forgotten = Git::new(shell, &lease.worktree.origin).run(&forget).await;
        drop(forgotten.inspect_err(|why| tracing::warn!("{why}")));
        drop(fs::remove_file(self.path(lease)));
    }

    /// The files of all leases, of any wych.
    pub fn listed(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.home.join(LEASES)).into_iter().flatten().flatten();
        files.map(|file| file.path()).collect()
    }

    /// Settles each of these leases that nobody holds.
    pub async fn sweep(&self, files: Vec<PathBuf>, shell: &Shell) {
        let _alone = self.held.lock().await;
        for path in files {
            let lock = File::open(&path).ok().filter(|file| file.try_lock().is_ok());
            let text = lock.as_ref().and_then(|file| io::read_to_string(file).ok());
            let text = text.unwrap_or_default();
            let Ok(lease) = serde_json::from_str::<Lease>(&text) else { continue };
            if text.ends_with(READY) && lease.worktree.root.exists() {
                drop(self.end(&lease, shell).await.inspect_err(|why| tracing::warn!("{why}")));
            } else {
                self.discard(&lease, shell).await;
            }
        }
    }

    fn path(&self, lease: &Lease) -> PathBuf {
        self.home.join(LEASES).join(&lease.name)
    }
}
