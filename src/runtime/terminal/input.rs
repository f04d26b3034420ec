//! Reads the terminal on the loop's own thread, so that a key wakes one thread only, and reading
//! can stop at once when another program is given the terminal.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::net::unix::pipe::Receiver;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::decode::Decoder;
use crate::app::{Msg, Signal};

/// The most that is read before other work gets a turn.
const BURST_BYTES: usize = 64 * 1024;
const READ_BYTES: usize = 4096;

/// Sends the terminal's keys, pastes, mouse, focus and size as messages, until it is dropped.
pub struct Listener(AbortHandle);

impl Listener {
    pub fn start(input: mpsc::Sender<Msg>) -> io::Result<Self> {
        let tty = io::stdin().as_fd().try_clone_to_owned()?;
        let tty = Receiver::from_owned_fd_unchecked(tty)?;
        let mut resizes = signal(SignalKind::window_change())?;
        let task = tokio::spawn(async move {
            let mut decoder = Decoder::default();
            loop {
                let patience = decoder.patience();
                let msgs = tokio::select! {
                    biased;
                    burst = read_burst(&tty) => match burst {
                        Ok(bytes) => decoder.feed(&bytes),
                        Err(_) => break,
                    },
                    _ = resizes.recv() => vec![super::resized()],
                    () = async { tokio::time::sleep(patience.unwrap_or_default()).await },
                        if patience.is_some() => decoder.flush(),
                };
                for msg in msgs {
                    // A send fails only once the loop has ended.
                    drop(input.send(msg).await);
                }
            }
            drop(input.send(Msg::Signal(Signal::Hangup)).await);
        });
        Ok(Self(task.abort_handle()))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.abort();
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
