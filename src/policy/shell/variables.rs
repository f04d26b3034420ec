//! Which variables are harmless to read or set. By convention, lower-case names belong to the
//! script, and the rest to the environment.

use crate::policy::sensitive::listed;

/// A value is copied to every command that it reaches, so a longer one is left out.
const MAX_SETTING_BYTES: usize = 256;
const HARMLESS_TO_SET: &str = "LANG LC_ALL LC_COLLATE LC_CTYPE TZ TERM COLUMNS NO_COLOR \
    FORCE_COLOR CLICOLOR CI RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED";
const HARMLESS_TO_READ: &str = "HOME PWD OLDPWD PATH USER SHELL TMPDIR OSTYPE RANDOM PIPESTATUS";
/// These change how bash reads later commands, or are evaluated as code when they are set.
const STEERING: &str = "HOME PWD OLDPWD CDPATH IFS GLOBIGNORE POSIXLY_CORRECT PS4 OPTIND RANDOM \
    SRANDOM SECONDS HISTCMD MAILCHECK SHELLOPTS";
/// Prefixes of the variables that choose what code a program loads.
const LOADING: &str = "PATH ENV BASH LD_ DYLD_ GIT_ NODE_OPTIONS PERL5 RUBYOPT PAGER EDITOR";

/// Whether this can name a shell variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_local(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_uppercase())
        && !name.ends_with("_proxy")
        && !name.starts_with("npm_")
}

pub fn is_harmless_to_set(name: &str) -> bool {
    is_local(name) || listed(HARMLESS_TO_SET, name)
}

pub fn may_hold_secret(name: &str) -> bool {
    !is_harmless_to_set(name) && !listed(HARMLESS_TO_READ, name)
}

pub fn steers_shell(name: &str) -> bool {
    listed(STEERING, name) || name.starts_with("BASH")
}

pub fn loads_code(name: &str) -> bool {
    LOADING.split(' ').any(|prefix| name.starts_with(prefix))
}

/// `NAME=value`, as rules see it.
pub fn setting(name: &str, value: &str) -> String {
    format!("{name}={}", if value.len() > MAX_SETTING_BYTES { "*" } else { value })
}
