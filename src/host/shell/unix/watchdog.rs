//! Ends commands when wych ends, however it does.
//!
//! A small `sh` is told the live sessions over a pipe. The kernel closes that pipe even after
//! `kill -9`, and the `sh` then ends the sessions on the last line that it read.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::AsFd;
use std::sync::{Mutex, PoisonError};

use nix::unistd::Pid;

use super::session;

const SCRIPT: &str = r#"
cd /
while read -r line; do live=$line; done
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
        self.update(|sessions| sessions.push(session));
    }

    /// To be called once a session is empty, since its id may then be given to another.
    pub fn forget(&self, session: Pid) {
        self.update(|sessions| sessions.retain(|&other| other != session));
    }

    fn update(&self, change: impl FnOnce(&mut Vec<Pid>)) {
        let mut watched = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut watched.sessions);
        let ids: Vec<String> = watched.sessions.iter().map(Pid::to_string).collect();
        let line = ids.join(" ") + "\n";
        let tell = |mut pipe: PipeWriter| pipe.write_all(line.as_bytes()).map(|()| pipe);
        // A command may have killed the last watchdog.
        let told = watched.pipe.take().and_then(|pipe| tell(pipe).ok());
        watched.pipe = told.or_else(|| {
            let started = start().and_then(tell);
            started.inspect_err(|error| tracing::warn!(%error, "cannot start the watchdog")).ok()
        });
    }
}

fn start() -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let null = File::create("/dev/null")?;
    let fds = [(reader.as_fd(), 0), (null.as_fd(), 1), (null.as_fd(), 2)];
    let path = std::env::var_os("PATH").map(|path| ("PATH".into(), path));
    session::spawn(&[b"/bin/sh", b"-c", SCRIPT.as_bytes()], path.into_iter(), &fds)?;
    Ok(writer)
}
