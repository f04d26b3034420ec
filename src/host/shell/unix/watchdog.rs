//! Ends commands when wych ends, however it does.
//!
//! A small `sh` is told the live sessions over a pipe. The kernel closes that pipe even after
//! `kill -9`, and the `sh` then ends the sessions that it last heard of.
//!
//! No program runs before its session is in the pipe. A shell waits to be let go after
//! [`Watchdog::watch`]; any other child names itself between `fork` and `exec`, and holds the pipe
//! open until it has.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use nix::unistd::Pid;
use parking_lot::{Mutex, MutexGuard};
use tokio::process::{Child, Command};

use super::session;

/// A line lists every session, or adds one if it starts with `+`.
const SCRIPT: &str = r#"
cd /
while read -r line; do
    case $line in +*) live="$live ${line#+}" ;; *) live=$line ;; esac
done
[ -n "$live" ] || exit 0
signal() {
    for id in $live; do kill -s "$1" -- "-$id"; done
    for file in /proc/[0-9]*/stat; do
        read -r stat <"$file" || continue
        set -- "$1" ${stat##*) }
        case " $live " in *" $5 "*) kill -s "$1" "${stat%% *}" ;; esac
    done
}
signal TERM
sleep 1
signal KILL
"#;

#[derive(Debug, Default)]
pub struct Watchdog(Mutex<Watched>);

#[derive(Debug, Default)]
struct Watched {
    sessions: Vec<Pid>,
    /// `None` until the first command.
    pipe: Option<PipeWriter>,
}

impl Watchdog {
    pub fn watch(&self, session: Pid) {
        let mut watched = self.lock();
        watched.sessions.push(session);
        watched.tell();
    }

    /// Starts `command` as the leader of a session that is watched from the first.
    pub fn spawn(&self, command: &mut Command) -> io::Result<(Child, Pid)> {
        // Held throughout, so that no list without the child follows the child's own line.
        let mut watched = self.lock();
        watched.tell();
        let pipe = watched.pipe.as_ref().map(AsRawFd::as_raw_fd);
        // SAFETY: the hook runs between `fork` and `exec`, where it allocates nothing and makes
        // only plain system calls. The lock keeps the pipe open until then.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(move || lead_session(pipe.map(|fd| BorrowedFd::borrow_raw(fd))));
        }
        // One that could not be run has named itself all the same.
        let child = command.spawn().inspect_err(|_| watched.tell())?;
        let session = Pid::from_raw(child.id().ok_or(io::ErrorKind::NotFound)?.cast_signed());
        watched.sessions.push(session);
        Ok((child, session))
    }

    /// To be called once a session is empty, since its id may then be given to another.
    pub fn forget(&self, session: Pid) {
        let mut watched = self.lock();
        watched.sessions.retain(|&other| other != session);
        watched.tell();
    }

    fn lock(&self) -> MutexGuard<'_, Watched> {
        self.0.lock()
    }
}

impl Watched {
    fn tell(&mut self) {
        let ids: Vec<String> = self.sessions.iter().map(Pid::to_string).collect();
        let line = ids.join(" ") + "\n";
        let tell = |mut pipe: PipeWriter| pipe.write_all(line.as_bytes()).map(|()| pipe);
        // A command may have killed the last watchdog.
        let told = self.pipe.take().and_then(|pipe| tell(pipe).ok());
        self.pipe = told.or_else(|| {
            let started = start().and_then(tell);
            started.inspect_err(|error| tracing::warn!(%error, "cannot start the watchdog")).ok()
        });
    }
}

fn lead_session(watchdog: Option<BorrowedFd>) -> io::Result<()> {
    let session = rustix::process::setsid()?;
    let mut line = io::Cursor::new([0; 16]);
    writeln!(line, "+{}", session.as_raw_nonzero())?;
    if let Some(pipe) = watchdog {
        rustix::io::write(pipe, &line.get_ref()[..line.position() as usize])?;
    }
    Ok(())
}

fn start() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let null = File::create("/dev/null")?;
    let fds = [(reader.as_fd(), 0), (null.as_fd(), 1), (null.as_fd(), 2)];
    let path = std::env::var_os("PATH").map(|path| ("PATH".into(), path));
    session::spawn(&[b"/bin/sh", b"-c", SCRIPT.as_bytes()], path.into_iter(), &fds)?;
    Ok(writer)
}
