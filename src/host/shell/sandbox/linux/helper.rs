//! Confines itself, runs one command, and ends as that does.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::signal::SigSet;

use super::super::super::unix::REPORT_FD;
use super::keeper::NAMESPACES;
use super::{DISGUISE, During, KEEPER_FD, close_range, limits, mounts};
use crate::domain::sandbox::Layout;

/// Takes the layout, then the command's words.
pub fn run(mut args: impl Iterator<Item = OsString>) -> Result<u8, String> {
    let layout = args.next().unwrap_or_default();
    let layout: Layout = serde_json::from_slice(layout.as_bytes()).during("read its layout")?;
    confine(&layout).map_err(|why| format!("Not run. {why}"))?;

    let undisguised = |(name, value): (OsString, _)| {
        let name = name.as_bytes().strip_prefix(DISGUISE.as_bytes())?;
        Some((OsStr::from_bytes(name).to_owned(), value))
    };
    let mut command = Command::new(args.next().unwrap_or_default());
    command.args(args).env_clear().envs(std::env::vars_os().filter_map(undisguised));
    // Opened anew: through one from outside, root could change the system's own `/dev/null`.
    let null = || File::options().read(true).write(true).open("/dev/null");
    if let (Ok(input), Ok(errors)) = (null(), null()) {
        command.stdin(input).stderr(errors);
    }
    let mut child = command.spawn().during("start the command")?;
    // Signals go to the whole session, and are the command's to answer.
    _ = SigSet::all().thread_block();
    let status = child.wait().during("wait for the command")?;

    for path in layout.forbidden.iter().filter(|path| fs::remove_file(path).is_ok()) {
        _ = writeln!(io::stdout(), "[The sandbox removed {}: git would obey it]", path.display());
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

fn confine(layout: &Layout) -> Result<(), String> {
    // SAFETY: wych passes the keeper under this number, and nothing closes it before `exec`.
    #[allow(unsafe_code)]
    let keeper = unsafe { BorrowedFd::borrow_raw(KEEPER_FD) };
    let mut joined = NAMESPACES;
    joined.set(CloneFlags::CLONE_NEWNET, !layout.has_network);
    setns(keeper, joined).during("join its namespaces")?;
    unshare(CloneFlags::CLONE_NEWNS).during("make mounts of its own")?;
    mounts::arrange(layout)?;
    close_range(3, REPORT_FD - 1, libc::CLOSE_RANGE_CLOEXEC)?;
    close_range(REPORT_FD + 1, RawFd::MAX, libc::CLOSE_RANGE_CLOEXEC)?;
    limits::impose(layout)
}
