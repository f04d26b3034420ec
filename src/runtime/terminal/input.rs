//! Reads the terminal on the loop's own thread, so that a key wakes one thread only, and reading
//! can stop at once when another program is given the terminal.

use std::io;

use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::decode::Decoder;
use super::os::Source;
use crate::app::{Msg, Signal};

pub enum Arrival {
    Bytes(Vec<u8>),
    Resize,
}

/// Sends the terminal's keys, pastes, mouse, focus and size as messages, until it is dropped.
pub struct Listener(AbortHandle);

impl Listener {
    pub fn start(input: mpsc::Sender<Msg>) -> io::Result<Self> {
        let mut source = Source::open()?;
        let task = tokio::spawn(async move {
            let mut decoder = Decoder::default();
            loop {
                let patience = decoder.patience();
                let msgs = tokio::select! {
                    biased;
                    arrival = source.next() => match arrival {
                        Ok(Arrival::Bytes(bytes)) => decoder.feed(&bytes),
                        Ok(Arrival::Resize) => vec![super::resized()],
                        Err(_) => break,
                    },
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
