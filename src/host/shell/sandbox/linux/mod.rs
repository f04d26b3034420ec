//! Linux: namespaces, Landlock and seccomp, set up by wych's own executable.
//!
//! The first confined command starts a [`keeper`], whose user, network and process namespaces all
//! commands of the run share, so that one can reach and stop a server that another has started.
//! Each command starts as a [`helper`], which joins them and adds mounts and limits of its own.

mod helper;
mod keeper;
mod limits;
mod mounts;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd, RawFd};

use parking_lot::Mutex;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::super::Exit;
use super::super::unix::{session, wait};
use super::{NOT_CONFINED, Wrapper};
use crate::domain::sandbox::Layout;

/// Still the running program after an upgrade has replaced its file.
const EXECUTABLE: &str = "/proc/self/exe";
const KEEP: &str = "--internal-sandbox-keeper";
const ENTER: &str = "--internal-sandbox";
/// Where the helper finds the keeper.
const KEEPER_FD: RawFd = 216;
/// Leads each of the command's variables on its way through the helper, which starts unconfined
/// and so must not obey `LD_LIBRARY_PATH` and its kin.
const DISGUISE: &str = "_";

#[derive(Debug, Default)]
pub struct Sandbox(Mutex<Option<Keeper>>);

#[derive(Debug)]
struct Keeper {
    process: OwnedFd,
    /// The keeper ends, and with it all in the sandbox, once this is closed.
    lifeline: io::PipeWriter,
}

impl Sandbox {
    /// Confines a command that does nothing. Says what enforced it, or why nothing could.
    pub fn probe(&self) -> Result<String, String> {
        let wrapper = self.wrap(&Layout::default(), BTreeMap::new())?;
        let argv = wrapper.argv.iter().map(Vec::as_slice).chain([&b"/bin/sh"[..], b"-c", b":"]);
        let (fd, number) = wrapper.fd.as_ref().ok_or("The keeper is gone.")?;
        converse(&argv.collect::<Vec<_>>(), (fd, *number))?;
        Ok(limits::describe())
    }

    pub fn wrap(
        &self,
        layout: &Layout,
        environment: BTreeMap<OsString, OsString>,
    ) -> Result<Wrapper, String> {
        let layout = serde_json::to_vec(layout).during("describe the sandbox")?;
        let disguised = environment.into_iter().map(|(name, value)| {
            ([DISGUISE.into(), name].into_iter().collect::<OsString>(), value)
        });
        Ok(Wrapper {
            argv: vec![EXECUTABLE.into(), ENTER.into(), layout],
            environment: disguised.collect(),
            fd: Some((self.keeper()?, KEEPER_FD)),
        })
    }

    fn keeper(&self) -> Result<OwnedFd, String> {
        let mut slot = self.0.lock();
        let alive = slot.take().filter(|keeper| (&keeper.lifeline).write_all(b".").is_ok());
        let keeper = slot.insert(alive.map_or_else(Keeper::start, Ok)?);
        keeper.process.try_clone().during("refer to the keeper")
    }
}

impl Keeper {
    fn start() -> Result<Self, String> {
        limits::check()?;
        let (input, lifeline) = io::pipe().during("make a pipe")?;
        let said = converse(&[EXECUTABLE.as_bytes(), KEEP.as_bytes()], (&input.into(), 0))?;
        let pid = said.trim().parse().ok().and_then(Pid::from_raw).ok_or(said)?;
        let process = pidfd_open(pid, PidfdFlags::empty()).during("refer to the keeper")?;
        Ok(Self { process, lifeline })
    }
}

/// Runs wych's own executable to its end, and gives what it said.
fn converse(argv: &[&[u8]], (fd, number): (&OwnedFd, RawFd)) -> Result<String, String> {
    let (mut output, end) = io::pipe().during("make a pipe")?;
    let fds = [(fd.as_fd(), number), (end.as_fd(), 1), (end.as_fd(), 2)];
    let pid = session::spawn(argv, std::iter::empty(), &fds).during("start wych again")?;
    drop(end);
    let mut said = String::new();
    _ = output.read_to_string(&mut said);
    match wait(pid) {
        Exit::Code(0) => Ok(said),
        exit if said.is_empty() => Err(format!("The sandbox's helper failed: {exit:?}.")),
        _ => Err(said.trim().into()),
    }
}

/// If this process was started as a keeper or a helper, does that work and gives its exit code.
/// To be called before any thread starts.
pub fn run_helper() -> Option<u8> {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next()?.to_str()? {
        KEEP => keeper::run(),
        ENTER => helper::run(args),
        _ => return None,
    };
    Some(result.unwrap_or_else(|why| {
        _ = writeln!(io::stdout(), "{why}");
        NOT_CONFINED
    }))
}

trait During<T> {
    /// Takes what was being done, to follow "could not".
    fn during(self, step: impl Display) -> Result<T, String>;
}

impl<T, E: Display> During<T> for Result<T, E> {
    fn during(self, step: impl Display) -> Result<T, String> {
        self.map_err(|error| format!("The sandbox could not {step}: {error}."))
    }
}

/// Closes, at once or on `exec`, the descriptors in this range.
fn close_range(first: RawFd, last: RawFd, flags: u32) -> Result<(), String> {
    // SAFETY: callers pass only descriptors that nothing in this process owns, or only mark them.
    #[allow(unsafe_code)]
    let result = unsafe { libc::syscall(libc::SYS_close_range, first, last, flags) };
    nix::errno::Errno::result(result).map(drop).during("close inherited files")
}
