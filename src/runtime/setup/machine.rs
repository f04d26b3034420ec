//! What the doctor finds on the machine itself. It tries the sandbox, and otherwise only looks.

use std::env;
use std::path::Path;

use crate::domain::setup::Check;
use crate::domain::setup::Health::{Fault, Good, Warning};
use crate::host::shell::programs;
use crate::host::shell::sandbox::Sandbox;
use crate::runtime::launch::var;

pub fn checks(wych_home: &Path) -> Vec<Check> {
    vec![storage(wych_home), programs(), terminal(), sandbox()]
}

pub fn is_installed(program: &str) -> bool {
    programs::exists(program, &env::var_os("PATH").unwrap_or_default())
}

fn storage(wych_home: &Path) -> Check {
    let home = wych_home.display();
    if let Err(error) = crate::host::files::check_room(wych_home) {
        return Fault.of("Home", format!("{home} cannot be written: {error}. Set WYCH_HOME."));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let keys = crate::host::auth::Store::in_home(wych_home).0;
        if keys.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 != 0) {
            let advice = format!("Others can read your keys. Run: chmod 600 {}", keys.display());
            return Warning.of("Home", advice);
        }
    }
    Good.of("Home", home.to_string())
}

fn programs() -> Check {
    if let Err(why) = programs::shell("bash") {
        return Fault.of("Programs", format!("{why}. Commands need it."));
    }
    match (is_installed("bash"), is_installed("git")) {
        (false, _) => Fault.of("Programs", "bash is not on the PATH. Commands need it."),
        (_, false) => Warning.of("Programs", "git is not on the PATH. Models lean on it."),
        _ => Good.of("Programs", "bash and git"),
    }
}

fn terminal() -> Check {
    if cfg!(windows) {
        return Good.of("Terminal", "The Windows console");
    }
    let Some(name) = var("TERM").filter(|name| name != "dumb") else {
        return Warning.of("Terminal", "TERM is unset or `dumb`. Use --plain, or run headless.");
    };
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(var).unwrap_or_default();
    if !locale.to_lowercase().replace('-', "").contains("utf8") {
        let advice = "The locale is not UTF-8, so borders may be garbled. Set LANG=C.UTF-8.";
        return Warning.of("Terminal", advice);
    }
    let colours = match var("COLORTERM").as_deref() {
        _ if var("NO_COLOR").is_some() => "no colour (NO_COLOR)",
        Some("truecolor" | "24bit") => "true colour",
        _ if name.contains("256") => "256 colours",
        _ => "16 colours",
    };
    let tmux = var("TMUX").map(|_| ". In tmux, Shift+Enter needs `set -s extended-keys on`");
    Good.of("Terminal", format!("{name}, {colours}, UTF-8{}", tmux.unwrap_or_default()))
}

fn sandbox() -> Check {
    match Sandbox::default().probe() {
        Ok(how) => Good.of("Sandbox", format!("Works; /sandbox switches it on. {how}")),
        Err(why) => Warning.of("Sandbox", format!("Commands ask even in sandboxed mode. {why}")),
    }
}
