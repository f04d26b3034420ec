//! A Unix terminal: a descriptor, its settings, and a signal for its size.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;

pub use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{LocalModes, OptionalActions, QueueSelector, tcflush, tcgetattr, tcsetattr};
use tokio::net::unix::pipe::Receiver;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::input::Arrival;

/// The most that is read before other work gets a turn.
const BURST_BYTES: usize = 64 * 1024;
const READ_BYTES: usize = 4096;

pub struct Source {
    tty: Receiver,
    resizes: Signal,
}

impl Source {
    pub fn open() -> io::Result<Self> {
        let tty = Receiver::from_owned_fd_unchecked(io::stdin().as_fd().try_clone_to_owned()?)?;
        Ok(Self { tty, resizes: signal(SignalKind::window_change())? })
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> io::Result<Arrival> {
        tokio::select! {
            biased;
            burst = read_burst(&self.tty) => burst.map(Arrival::Bytes),
            _ = self.resizes.recv() => Ok(Arrival::Resize),
        }
    }
}

/// Waits for input and returns all that is there. The descriptor stays blocking, as it is shared
/// with standard output and the user's shell, so each read is preceded by a poll.
async fn read_burst(tty: &Receiver) -> io::Result<Vec<u8>> {
    let mut burst = Vec::new();
    while burst.len() < BURST_BYTES {
        match tty.try_io(|| read_if_ready(tty, &mut burst)).map_err(|error| error.kind()) {
            Ok(()) | Err(ErrorKind::Interrupted) => {}
            Err(ErrorKind::WouldBlock) if burst.is_empty() => tty.readable().await?,
            Err(ErrorKind::WouldBlock) => break,
            Err(kind) => return Err(kind.into()),
        }
    }
    Ok(burst)
}

fn read_if_ready(tty: &Receiver, burst: &mut Vec<u8>) -> io::Result<()> {
    if poll(&mut [PollFd::new(tty, PollFlags::IN)], Some(&Timespec::default()))? == 0 {
        return Err(ErrorKind::WouldBlock.into());
    }
    let mut bytes = [0; READ_BYTES];
    match rustix::io::read(tty, &mut bytes)? {
        0 => return Err(ErrorKind::UnexpectedEof.into()),
        count => burst.extend_from_slice(&bytes[..count]),
    }
    Ok(())
}

pub fn discard_input() -> io::Result<()> {
    Ok(tcflush(io::stdin(), QueueSelector::IFlush)?)
}

pub fn set_echo(is_on: bool) -> io::Result<()> {
    let mut modes = tcgetattr(io::stdin())?;
    modes.local_modes.set(LocalModes::ECHO, is_on);
    modes.local_modes.set(LocalModes::ECHONL, !is_on);
    Ok(tcsetattr(io::stdin(), OptionalActions::Now, &modes)?)
}

pub fn size() -> io::Result<(u16, u16)> {
    crossterm::terminal::window_size().map(|size| (size.columns, size.rows))
}

/// Returns once the process is continued.
pub fn suspend() -> io::Result<()> {
    Ok(rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?)
}
