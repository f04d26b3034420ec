//! Walks a tree in parallel as git would see it, and searches files. Everything here blocks.
//!
//! Symlinks are never followed, so a walk stays inside the folder that was allowed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use globset::GlobSet;
use ignore::types::Types;
use ignore::{DirEntry, WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
/// The library reads these too, but no repository can bring them along.
const GIT_FILES: [&str; 2] = [".git", ".git/info/exclude"];
const MAX_IGNORE_BYTES: u64 = 16 << 20;

/// Whether reading this ignore file might never end. The library would read it whole.
pub fn is_endless(file: &Path) -> bool {
    let Ok(own) = file.symlink_metadata() else { return false };
    let Ok(real) = file.metadata() else { return false };
    // A file in `/proc` claims to be empty.
    let sizes = u64::from(own.is_symlink())..=MAX_IGNORE_BYTES;
    !(real.is_dir() || (real.is_file() && sizes.contains(&real.len())))
}

/// False for a folder with an [endless](is_endless) ignore file.
pub fn may_enter(entry: &DirEntry) -> bool {
    !entry.file_type().is_some_and(|kind| kind.is_dir())
        || !IGNORE_FILES.iter().any(|name| is_endless(&entry.path().join(name)))
}

/// A walk that reads no ignore files if one at or above `root` is [endless](is_endless). Filter its
/// entries by [`may_enter`].
pub fn builder(root: &Path) -> WalkBuilder {
    let names = || IGNORE_FILES.iter().chain(&GIT_FILES);
    let is_sound = |folder: &Path| !names().any(|name| is_endless(&folder.join(name)));
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(root.ancestors().all(is_sound));
    builder
}

pub struct Walk<'a> {
    pub root: &'a Path,
    pub hidden: GlobSet,
    pub types: Types,
    pub max_depth: Option<usize>,
    pub cancel: &'a CancellationToken,
}

/// How many paths a walk passed over, besides ignored ones.
#[derive(Clone, Copy, Default)]
pub struct Skipped {
    pub hidden: usize,
    pub unreadable: usize,
}

impl Walk<'_> {
    /// Gives everything but folders to a visitor, of which each thread makes its own. The root
    /// has been allowed by name, so neither ignore files nor `hidden` apply to it.
    pub fn run<V>(self, visitor: impl Fn() -> V) -> Skipped
    where
        V: FnMut(&DirEntry) -> io::Result<()> + Send,
    {
        let Self { root, hidden, types, max_depth, cancel } = self;
        let mut builder = builder(root);
        builder.hidden(false).types(types).max_depth(max_depth).current_dir(root);
        // A `.gitignore` counts without a repository too, but not from above the root of one.
        builder.require_git(root.ancestors().any(|folder| folder.join(".git").exists()));
        let [hidden_count, unreadable] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
        let (counter, barred) = (Arc::clone(&hidden_count), Arc::clone(&unreadable));
        builder.filter_entry(move |entry| {
            let is_hidden = hidden.is_match(entry.path());
            if is_hidden {
                counter.fetch_add(1, Ordering::Relaxed);
            }
            let is_wanted = !is_hidden && entry.file_name() != ".git";
            let is_barred = is_wanted && !may_enter(entry);
            if is_barred {
                barred.fetch_add(1, Ordering::Relaxed);
            }
            is_wanted && !is_barred
        });

        builder.build_parallel().run(|| {
            let (mut visit, unreadable, cancel) = (visitor(), &unreadable, cancel.child_token());
            Box::new(move |entry| {
                let failed = match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => false,
                    Ok(entry) => visit(&entry).is_err(),
                    Err(error) => error.is_io(),
                };
                if failed {
                    unreadable.fetch_add(1, Ordering::Relaxed);
                }
                if cancel.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
            })
        });
        Skipped {
            hidden: hidden_count.load(Ordering::Relaxed),
            unreadable: unreadable.load(Ordering::Relaxed),
        }
    }
}

/// A file that stops yielding once its search is cancelled, however large it is.
pub struct Cancellable<'a> {
    file: File,
    cancel: &'a CancellationToken,
}

impl<'a> Cancellable<'a> {
    /// `None` for a link, a pipe or a device.
    pub fn open(entry: &DirEntry, cancel: &'a CancellationToken) -> io::Result<Option<Self>> {
        if !entry.file_type().is_some_and(|kind| kind.is_file()) {
            return Ok(None);
        }
        Ok(Some(Self { file: File::open(entry.path())?, cancel }))
    }
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() { Ok(0) } else { self.file.read(buffer) }
    }
}
