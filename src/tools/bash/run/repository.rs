//! Lets git work in the sandbox, wherever its folder is, and keeps what git obeys read-only.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::Draft;
use crate::domain::sandbox::Access;
use crate::host::paths::resolve;

/// In a git folder, these name programs to run or lead to files that do.
const OBEYED: [&str; 5] = ["hooks", "config", "config.worktree", "commondir", "gitdir"];
/// How deep submodules, and the folders in their names, may nest.
const MAX_MODULE_DEPTH: usize = 8;

struct Repository {
    /// The top of the checkout.
    top: PathBuf,
    /// Holds this checkout's index.
    own: PathBuf,
    /// Holds the objects. Another folder than `own` in a linked worktree.
    common: PathBuf,
}

/// A command can write a `.git` file, so one counts only if git's own folder bears it out.
fn find(folder: &Path) -> Option<Repository> {
    let top = folder.ancestors().find(|it| it.join(".git").symlink_metadata().is_ok())?.to_owned();
    let marker = top.join(".git");
    let own = match marker.symlink_metadata().ok()? {
        found if found.is_dir() => marker.clone(),
        found if found.is_file() => pointer(&marker, "gitdir:")?,
        _ => return None,
    };
    let is_linked = own.parent()?.ends_with("worktrees")
        && pointer(&own.join("gitdir"), "").is_some_and(|back| back == marker);
    let is_module = || top.ancestors().skip(1).any(|it| own.starts_with(it.join(".git/modules")));
    let common = match is_linked {
        true => own.parent()?.parent()?.to_owned(),
        false => (own == marker || is_module()).then(|| own.clone())?,
    };
    is_git_folder(&common).then_some(Repository { top, own, common })
}

fn is_git_folder(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// Nothing, if it is not a plain file: a command could leave a pipe there.
fn read(file: &Path) -> Vec<u8> {
    file.is_file().then(|| fs::read(file).ok()).flatten().unwrap_or_default()
}

/// Where the path in a file of one line leads.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let line = String::from_utf8(read(file)).ok()?;
    let path = Some(line.strip_prefix(prefix)?.trim()).filter(|path| !path.is_empty())?;
    Some(resolve(&file.parent()?.join(path)))
}

/// Whether the file's name is in the index.
pub fn tracks(file: &Path) -> bool {
    file.parent().and_then(find).is_some_and(|Repository { top, own, .. }| {
        let name = file.strip_prefix(top).unwrap_or(file).as_os_str().as_encoded_bytes();
        let entry = [&[name.len() as u8], name, &[0]].concat();
        memchr::memmem::find(&read(&own.join("index")), &entry).is_some()
    })
}

/// Opens the repository that `root` is in.
pub fn share(root: &Path, draft: &mut Draft) {
    let marker = root.join(".git");
    if marker.is_symlink() || marker.is_file() {
        draft.guard(&marker, Access::Read);
    }
    let Some(Repository { top, common, .. }) = find(root) else { return };
    draft.put(common.clone(), Access::Write);
    guard(&common, MAX_MODULE_DEPTH, draft);
    for path in named_in(&common.join("config"), "hookspath") {
        draft.guard(&top.join(path), Access::Read);
    }
    for path in named_in(&common.join("config"), "path") {
        draft.guard(&common.join(path), Access::Read);
    }
}

fn guard(git: &Path, depth: usize, draft: &mut Draft) {
    _ = fs::create_dir(git.join("hooks"));
    for folder in folders(&git.join("worktrees")).chain([git.to_owned()]) {
        OBEYED.iter().for_each(|name| draft.guard(&folder.join(name), Access::Read));
        let checkout = pointer(&folder.join("gitdir"), "").filter(|it| it.ends_with(".git"));
        checkout.into_iter().for_each(|marker| draft.guard(&marker, Access::Read));
        let missing = ["commondir", "config.worktree"].map(|name| folder.join(name)).into_iter();
        draft.layout.forbidden.extend(missing.filter(|it| it.symlink_metadata().is_err()));
    }
    for checkout in named_in(&git.join("config"), "worktree") {
        let marker = git.join(checkout).join(".git");
        if marker.is_file() {
            draft.guard(&marker, Access::Read);
        }
    }
    guard_modules(&git.join("modules"), depth, draft);
}

fn guard_modules(folder: &Path, depth: usize, draft: &mut Draft) {
    let Some(depth) = depth.checked_sub(1) else { return };
    for folder in folders(folder) {
        let next = if is_git_folder(&folder) { guard } else { guard_modules };
        next(&folder, depth, draft);
    }
}

fn folders(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
}

/// The values of a key, in whichever section.
fn named_in(config: &Path, key: &str) -> Vec<String> {
    let value = |line: &str| {
        let (name, value) = line.split_once('=')?;
        name.trim().eq_ignore_ascii_case(key).then(|| value.trim().trim_matches('"').to_owned())
    };
    String::from_utf8_lossy(&read(config)).lines().filter_map(value).collect()
}
