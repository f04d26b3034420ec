//! Reads the terminal on the loop's own thread, so that a key wakes one thread only, and reading
//! can stop at once when another program is given the terminal.

use std::io::{self, ErrorKind};

use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::decode::Decoder;
use super::os::Source;
use crate::app::{Msg, Signal};
use crate::ui::headless::Piped;

pub enum Arrival {
    Bytes(Vec<u8>),
    Resize,
}

/// Sends what the terminal has to say as messages, until it is dropped.
pub struct Listener(AbortHandle);

impl Listener {
    /// For its keys, pastes, mouse, focus and size.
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

    /// For the lines that a Unix terminal itself has let the user edit.
    pub fn lines(input: mpsc::Sender<Msg>) -> io::Result<Self> {
        let mut source = Source::open()?;
        let task = tokio::spawn(async move {
            let mut unfinished = Vec::new();
            let last = loop {
                match source.next().await {
                    Ok(Arrival::Bytes(bytes)) => unfinished.extend(bytes),
                    Ok(Arrival::Resize) => {}
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break Piped::Ended,
                    Err(error) => break Piped::Failed(error.to_string()),
                }
                while let Some(end) = unfinished.iter().position(|byte| *byte == b'\n') {
                    let line: Vec<_> = unfinished.drain(..=end).collect();
                    let line = Piped::Text(String::from_utf8_lossy(&line).into());
                    drop(input.send(Msg::Stdin(line)).await);
                }
            };
            drop(input.send(Msg::Stdin(last)).await);
        });
        Ok(Self(task.abort_handle()))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.abort();
    }
}
