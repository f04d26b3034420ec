//! Lists the files that `@` can complete to. Everything here blocks.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use ignore::types::Types;
use tokio_util::sync::CancellationToken;

use crate::domain::platform::slashed;
use crate::host::search::Walk;
use crate::tools::hidden;
use crate::ui::composer::finder::Index;

/// A walk from a home folder could otherwise take minutes and gigabytes.
const MAX_FILES: usize = 500_000;

/// The files under `root` that git would see, less those that permissions hide.
pub fn index(root: &Path, hidden: &[String]) -> Result<Index, String> {
    let (hidden, cancel) = (hidden::compile(hidden)?, &CancellationToken::new());
    let ((found, files), count) = (channel(), &AtomicUsize::new(0));
    Walk { root, hidden, types: Types::empty(), max_depth: None, cancel }.run(|| {
        let found = found.clone();
        move |entry| {
            let path = entry.path().strip_prefix(root).ok().map(slashed);
            let path = path.as_deref().and_then(mentionable);
            path.into_iter().for_each(|path| drop(found.send(path.to_owned())));
            if count.fetch_add(1, Ordering::Relaxed) >= MAX_FILES {
                cancel.cancel();
            }
            Ok(())
        }
    });
    Ok(Index::new(&files.try_iter().collect::<Vec<_>>()))
}

/// The names in one folder.
pub(super) fn listing(folder: &Path) -> Index {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MAX_FILES);
    let names = entries.filter_map(|entry| {
        let mark = if entry.path().is_dir() { "/" } else { "" };
        Some(format!("{}{mark}", mentionable(entry.file_name().as_ref())?))
    });
    Index::new(&names.collect::<Vec<_>>())
}

fn mentionable(path: &Path) -> Option<&str> {
    path.to_str().filter(|path| !path.contains(|c: char| c.is_control() || c == '"'))
}
