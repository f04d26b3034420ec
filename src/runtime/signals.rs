//! Turns the signals that would end the process into messages, so that it ends in good order.

use std::io;

use tokio::sync::mpsc;

use crate::app::{Msg, Signal};

/// A macro, as each of the streams that Windows has is of another type.
macro_rules! forward {
    ($signals:expr, $kind:expr, $input:expr) => {
        let (mut signals, kind, input) = ($signals, $kind, $input.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() && input.send(Msg::Signal(kind)).await.is_ok() {}
        });
    };
}

#[cfg(unix)]
pub fn listen(input: &mpsc::Sender<Msg>) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [Signal::Hangup, Signal::Interrupt, Signal::Quit, Signal::Terminate] {
        forward!(signal(SignalKind::from_raw(kind as i32))?, kind, input);
    }
    Ok(())
}

#[cfg(windows)]
pub fn listen(input: &mpsc::Sender<Msg>) -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    forward!(ctrl_close()?, Signal::Hangup, input);
    forward!(ctrl_c()?, Signal::Interrupt, input);
    forward!(ctrl_break()?, Signal::Quit, input);
    forward!(ctrl_shutdown()?, Signal::Terminate, input);
    Ok(())
}
