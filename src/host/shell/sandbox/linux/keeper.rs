//! The first process of the namespaces that a run's commands share.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::time::Duration;
use std::{env, fs, mem, thread};

use nix::errno::Errno;
use nix::sched::{CloneFlags, unshare};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::unistd::{ForkResult, fork, getegid, geteuid};
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::net::{AddressFamily, SocketType, socket};

use super::{During, close_range};

pub const NAMESPACES: CloneFlags = CloneFlags::CLONE_NEWUSER
    .union(CloneFlags::CLONE_NEWNS)
    .union(CloneFlags::CLONE_NEWPID)
    .union(CloneFlags::CLONE_NEWNET)
    .union(CloneFlags::CLONE_NEWIPC);

/// As long as the watchdog gives commands to clean up once wych has ended.
const LAST_GRACE: Duration = Duration::from_secs(1);
const READY: &str = "ready";
const APPARMOR: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// Prints the keeper's process id, and leaves it running until standard input ends.
pub fn run() -> Result<u8, String> {
    close_range(3, RawFd::MAX, 0)?;
    env::set_current_dir("/").during("leave the project")?;
    leave_host().map_err(|why| match fs::read_to_string(APPARMOR) {
        Ok(value) if value.trim() == "1" => {
            format!("{why} AppArmor restricts user namespaces here: give wych a `userns` profile.")
        }
        _ => why,
    })?;
    let (mut report, mut report_end) = io::pipe().during("make a pipe")?;
    // SAFETY: this process has one thread.
    #[allow(unsafe_code)]
    let forked = unsafe { fork() }.during("start its keeper")?;
    if let ForkResult::Parent { child } = forked {
        drop(report_end);
        let mut said = String::new();
        report.read_to_string(&mut said).during("hear from its keeper")?;
        if said != READY {
            return Err(said);
        }
        return writeln!(io::stdout(), "{child}").map(|()| 0).during("name its keeper");
    }
    let furnished = furnish();
    _ = report_end.write_all(furnished.as_ref().err().map_or(READY, String::as_str).as_bytes());
    drop(report_end);
    if furnished.is_ok() {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        thread::sleep(LAST_GRACE);
    }
    Ok(0)
}

/// The user keeps their own ids inside.
fn leave_host() -> Result<(), String> {
    let (user, group) = (geteuid(), getegid());
    unshare(NAMESPACES).during("make namespaces")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")))
        .during("map the user")?;
    mount::mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)
        .during("detach from the system's mounts")?;
    raise_loopback().during("bring up its loopback")
}

/// Gives the sandbox its own processes, terminals and shared memory.
fn furnish() -> Result<(), String> {
    let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
    mount::mount("proc", "/proc", "proc", flags | MountFlags::NODEV, None).during("mount /proc")?;
    mount::mount("devpts", "/dev/pts", "devpts", flags, c"newinstance,ptmxmode=0666,mode=620")
        .and_then(|()| mount::mount_bind("/dev/pts/ptmx", "/dev/ptmx"))
        .during("mount /dev/pts")?;
    mount::mount("tmpfs", "/dev/shm", "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, None)
        .during("mount /dev/shm")?;
    // SAFETY: no handler is installed. The kernel then reaps the orphans that come to this process.
    #[allow(unsafe_code)]
    unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) }.during("adopt orphans")?;
    // wych reads these to their end.
    close_range(1, 2, 0)
}

fn raise_loopback() -> io::Result<()> {
    let socket = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros is a valid `ifreq`, and the call only reads it.
    #[allow(unsafe_code)]
    let result = unsafe {
        let mut request: libc::ifreq = mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|letter| letter as _));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    Ok(Errno::result(result).map(drop)?)
}
