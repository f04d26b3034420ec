//! Reads piped input on a thread of its own.

use std::io::{self, BufRead, Read};

use tokio::sync::mpsc;

use crate::app::Msg;
use crate::ui::headless::Piped;

/// For the whole input or, by line, for each line. Four times what the largest window holds.
const MAX_BYTES: u64 = 16 << 20;

pub fn read(by_line: bool, inbox: mpsc::Sender<Msg>) {
    std::thread::spawn(move || {
        let send = |piped| drop(inbox.blocking_send(Msg::Stdin(piped)));
        send(match pump(by_line, &send) {
            Ok(()) => Piped::Ended,
            Err(error) => Piped::Failed(error.to_string()),
        });
    });
}

fn pump(by_line: bool, send: &impl Fn(Piped)) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    while !stdin.fill_buf()?.is_empty() {
        send(Piped::Began);
        let (mut limited, mut bytes) = (stdin.by_ref().take(MAX_BYTES + 1), Vec::new());
        if by_line {
            limited.read_until(b'\n', &mut bytes)?;
        } else {
            limited.read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_BYTES >> 20)));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(io::Error::other("it is not UTF-8 text"));
        }
        send(Piped::Text(text.into_owned()));
        // A terminal would be read again after Ctrl+D.
        if !by_line {
            break;
        }
    }
    Ok(())
}
