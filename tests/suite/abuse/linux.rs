//! Runs the binary from a script, and looks at processes through `/proc`.

use std::fs;
use std::path::Path;

use crate::harness::{Finished, Sandbox};

pub fn binary() -> String {
    std::env::var("WYCH_BIN").unwrap_or_else(|_| Sandbox::BINARY.into())
}

/// Runs `script` in bash, in which `wych` is the binary. `wrapper` is a command to run that with.
pub fn script(sandbox: &Sandbox, wrapper: &[&str], script: &str) -> Finished {
    let script = format!("wych() {{ \"$0\" \"$@\"; }}\n{script}");
    let mut command = sandbox.program("env");
    Finished::of(command.args(wrapper).args(["bash", "-c", &script, &binary()]).spawn().unwrap())
}

pub fn pids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// A number in the process's status, such as `PPid`.
pub fn status(pid: u32, field: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// The command lines of the processes that work in `folder`.
pub fn working_in(folder: &Path) -> Vec<String> {
    let is_there =
        |pid: &u32| fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|it| it == folder);
    let line = |pid| fs::read_to_string(format!("/proc/{pid}/cmdline")).ok();
    pids().filter(is_there).filter_map(line).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text:?}"));
}
