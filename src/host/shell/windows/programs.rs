//! Finds programs, Git Bash among them. The `bash` on the PATH may be that of WSL, which runs on
//! another system with other paths, so it is never used.

use std::env::var_os;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

const NO_BASH: &str = "Git Bash was not found. Install Git for Windows, or set WYCH_BASH to the \
    path of its bash.exe";
const CHOSEN: [&str; 2] = ["WYCH_BASH", "CLAUDE_CODE_GIT_BASH_PATH"];
/// Where Git's installer puts it, for all users and for one.
const INSTALLED: [(&str, &str); 2] = [("ProgramFiles", "Git"), ("LOCALAPPDATA", r"Programs\Git")];

/// Whether `name` is in one of the folders of `path`, with any ending that can be run.
pub fn exists(name: &str, path: &OsStr) -> bool {
    find(name.as_ref(), Some(path)).is_some()
}

/// What to start for `name`, given the `PATH` that it gets. By itself, Windows would find `npx.exe`
/// but not `npx.cmd`.
pub fn locate(name: &OsStr, path: Option<&OsString>) -> OsString {
    find(name, path.map(OsString::as_os_str)).map_or_else(|| name.into(), Into::into)
}

/// What to start for the shell of that name.
pub fn shell(_name: &str) -> io::Result<OsString> {
    let missing = |why: String| io::Error::new(io::ErrorKind::NotFound, why);
    if let Some((name, path)) = CHOSEN.iter().find_map(|name| Some((name, var_os(name)?))) {
        let wrong = || missing(format!("{name} names {}, which is no file", path.display()));
        return Path::new(&path).is_file().then(|| path.clone()).ok_or_else(wrong);
    }
    // `git.exe` is in `cmd`, `bin` or `mingw64\bin`.
    let git = find("git".as_ref(), var_os("PATH").as_deref());
    let around = git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(PathBuf::from);
    let usual =
        INSTALLED.iter().filter_map(|(name, git)| Some(Path::new(&var_os(name)?).join(git)));
    let bash = around.chain(usual).map(|it| it.join(r"bin\bash.exe")).find(|it| it.is_file());
    bash.map(Into::into).ok_or_else(|| missing(NO_BASH.into()))
}

/// The argument after `-c` that has a shell run `text`. Git Bash splits its command line by rules
/// of its own, under which two backslashes become one, so all that it could mistake goes in hex.
pub fn script(text: &str) -> String {
    let spell = |c: char| match c {
        '\\' | '\'' | '"' | '\n' | '\r' => format!("\\x{:02x}", c as u32),
        _ => c.into(),
    };
    format!("eval $'{}'", text.chars().map(spell).collect::<String>())
}

/// The one spelling of a variable's name: `Path` and `PATH` are the same variable.
pub fn variable(name: OsString) -> OsString {
    name.to_ascii_uppercase()
}

pub(super) fn is_shell(name: &OsStr) -> bool {
    ["bash", "bash.exe", "sh"].iter().any(|shell| name.eq_ignore_ascii_case(shell))
}

fn find(name: &OsStr, path: Option<&OsStr>) -> Option<PathBuf> {
    if is_shell(name) {
        return shell("bash").ok().map(Into::into);
    }
    which::which_in_global(name, path).ok()?.next()
}
