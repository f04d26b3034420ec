//! Turns the signals that would end the process into messages, so that it ends in good order.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::app::{Msg, Signal};

pub fn listen(input: &mpsc::Sender<Msg>) -> io::Result<()> {
    for kind in [Signal::Hangup, Signal::Interrupt, Signal::Quit, Signal::Terminate] {
        let (mut signals, input) = (signal(SignalKind::from_raw(kind as i32))?, input.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() && input.send(Msg::Signal(kind)).await.is_ok() {}
        });
    }
    Ok(())
}
