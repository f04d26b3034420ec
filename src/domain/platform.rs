//! The ways in which macOS and Windows let one file or program be written. On Linux there is only
//! one, and everything here returns what it was given.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf, Prefix};

/// As their usual file systems do.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Where Git Bash has the drives.
const DRIVE_FOLDERS: [&str; 3] = ["/proc/cygdrive/", "/cygdrive/", "/"];
const PROGRAM_ENDINGS: [&str; 4] = [".exe", ".com", ".cmd", ".bat"];
/// In any folder and with any ending, these are devices. So are `com1` and `lpt1` to 9.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// Git Bash's `/c/x` as `C:/x`.
pub fn native(path: &Path) -> Cow<'_, Path> {
    let on_drive = |folder: &&str| {
        let rest = path.to_str()?.strip_prefix(folder)?;
        let (drive, rest) = rest.split_once(['/', '\\']).unwrap_or((rest, ""));
        let is_drive = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        is_drive.then(|| PathBuf::from(format!("{}:/{rest}", drive.to_uppercase())))
    };
    let found = cfg!(windows).then(|| DRIVE_FOLDERS.iter().find_map(on_drive));
    found.flatten().map_or(path.into(), Cow::Owned)
}

/// With forward slashes, as shells and globs want it.
pub fn slashed(path: &Path) -> Cow<'_, Path> {
    match cfg!(windows) {
        true => PathBuf::from(path.to_string_lossy().replace('\\', "/")).into(),
        false => path.into(),
    }
}

/// The names in a path. A drive counts as one, its letter, and a share as two. Windows ignores
/// dots and spaces at the end of a name, and takes `a:b` for a stream of the file `a`.
pub fn names(path: &Path) -> impl Iterator<Item = Cow<'_, str>> {
    let parts = path.components().flat_map(|component| match component {
        Component::Normal(name) if cfg!(windows) => {
            let name = name.to_string_lossy();
            let file = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
            [Some(file.to_owned().into()), None]
        }
        Component::Normal(name) => [Some(name.to_string_lossy()), None],
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
                [Some(char::from(drive).to_lowercase().to_string().into()), None]
            }
            Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                [server, share].map(|name| Some(name.to_string_lossy()))
            }
            Prefix::Verbatim(name) | Prefix::DeviceNS(name) => {
                [Some(name.to_string_lossy().trim_end_matches(':').to_owned().into()), None]
            }
        },
        _ => [None, None],
    });
    parts.flatten()
}

/// Whether `path` is `root` or below it, however either is spelt.
pub fn is_within(path: &Path, root: &Path) -> bool {
    if !IGNORES_CASE {
        return path.starts_with(root);
    }
    let mut own = names(path);
    names(root).all(|name| own.next().is_some_and(|it| it.to_uppercase() == name.to_uppercase()))
}

/// On macOS, `/etc`, `/tmp` and `/var` are links into this folder, and rules name the links.
pub const BEHIND_LINKS: Option<&str> =
    if cfg!(target_os = "macos") { Some("/private") } else { None };

/// `/private/etc/x` as `/etc/x`.
pub fn through_link(path: &Path) -> Option<PathBuf> {
    Some(Path::new("/").join(path.strip_prefix(BEHIND_LINKS?).ok()?))
}

/// The name of the program that a word starts, without its folder.
pub fn program(word: &str) -> Cow<'_, str> {
    let name = word.rsplit(std::path::is_separator).next().unwrap_or_default();
    if !IGNORES_CASE {
        return name.into();
    }
    let name = name.to_lowercase();
    let mut endings = PROGRAM_ENDINGS.iter().filter(|_| cfg!(windows));
    endings.find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned().into()
}

/// The server and share, or the device, that a Windows path is on. `None` for a drive.
pub fn share(path: &Path) -> Option<String> {
    match path.components().next()? {
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::Disk(_) | Prefix::VerbatimDisk(_) => None,
            _ => Some(names(prefix.as_os_str().as_ref()).collect::<Vec<_>>().join("/")),
        },
        _ => None,
    }
    .map(|it| it.to_uppercase())
}

/// Why a Windows path may not be the file that it seems to be, to follow "the path".
pub fn ambiguity(path: &Path, project: &Path) -> Option<&'static str> {
    if !cfg!(windows) {
        return None;
    }
    if !path.is_absolute() {
        return Some("does not start at the root of a drive");
    }
    if share(path).is_some_and(|it| Some(it) != share(project)) {
        return Some("is on a device, or a network share other than the project's");
    }
    // Above a drive, Git Bash finds the other drives, and Windows the same one again.
    let mut depth = 0_usize;
    path.components().find_map(|component| match component {
        Component::ParentDir if depth == 0 => Some("climbs above the root of a drive"),
        Component::ParentDir => {
            depth -= 1;
            None
        }
        Component::Prefix(prefix) if prefix.kind().is_verbatim() => Some(r"starts with `\\?\`"),
        Component::Normal(name) => match name.to_string_lossy().to_lowercase() {
            name if name.contains(':') => Some("names a stream inside a file"),
            name if name.ends_with(['.', ' ']) => Some("has a name that ends in a dot or a space"),
            name => {
                depth += 1;
                is_device(&name).then_some("names a device")
            }
        },
        _ => None,
    })
}

/// Whether a Windows path may be another name for a file, which only the system could tell.
pub fn may_be_alias(path: &Path) -> bool {
    let is_short = |name: Cow<str>| {
        name.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    cfg!(windows) && (share(path).is_some() || names(path).any(is_short))
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    DEVICES.contains(&stem)
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}
