//! The files in a worktree that git ignores. None was copied in, and no diff has them.

use std::path::Path;

use super::Git;

/// What tools make again by themselves, beside the folders that say so in a [`CACHE_TAG`].
const CACHES: [&str; 6] = ["node_modules", "__pycache__", ".venv", "venv", ".gradle", ".tox"];
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// From `root`, without caches. A folder that is ignored whole is one entry, and ends in a slash.
pub async fn list(git: Git<'_>, root: &Path) -> Result<Vec<String>, String> {
    let status = ["status", "--porcelain", "-z", "--no-renames", "--ignored=matching"];
    let options = ["--untracked-files=normal", "--ignore-submodules=all"];
    let records = git.run(&[&status[..], &options].concat()).await?;
    let is_cache = |entry: &str| {
        let mut folders = Path::new(entry).ancestors().filter(|it| it.file_name().is_some());
        folders.any(|it| {
            CACHES.iter().any(|name| it.ends_with(name)) || root.join(it).join(CACHE_TAG).exists()
        })
    };
    let is_empty =
        |entry: &str| root.join(entry).read_dir().is_ok_and(|mut it| it.next().is_none());
    let entries = records.split('\0').filter_map(|record| record.strip_prefix("!! "));
    Ok(entries.filter(|entry| !is_cache(entry) && !is_empty(entry)).map(Into::into).collect())
}
