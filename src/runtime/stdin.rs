//! Reads piped input on a thread of its own.

use std::io::{self, BufRead, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::sync::mpsc;

use crate::app::Msg;
use crate::host::images::is_image;
use crate::ui::client::frame::HEAD_BYTES;
use crate::ui::headless::Piped;

/// For the whole input or, by line, for each line. Four times what the largest window holds.
const MAX_BYTES: u64 = 16 << 20;

pub fn read(by_line: bool, inbox: mpsc::Sender<Msg>) {
    std::thread::spawn(move || pump(by_line, |piped| drop(inbox.blocking_send(Msg::Stdin(piped)))));
}

/// Blocks until the input has ended or failed, which is the last thing that it sends.
pub fn pump(by_line: bool, send: impl Fn(Piped)) {
    send(match pump_all(by_line, &send) {
        Ok(()) => Piped::Ended,
        Err(error) => Piped::Failed(error.to_string()),
    });
}

fn pump_all(by_line: bool, send: &impl Fn(Piped)) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    while !stdin.fill_buf()?.is_empty() {
        send(Piped::Began);
        let (mut limited, mut bytes) = (stdin.by_ref().take(MAX_BYTES + 1), Vec::new());
        if by_line {
            limited.read_until(b'\n', &mut bytes)?;
        } else {
            limited.read_to_end(&mut bytes)?;
        }
        let is_too_long = bytes.len() as u64 > MAX_BYTES;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let skipped = |cause| Piped::Skipped {
            head: text[..text.floor_char_boundary(HEAD_BYTES)].into(),
            cause,
        };
        send(match (is_too_long, is_malformed) {
            (true, _) => skipped(format!("it is over {} MiB", MAX_BYTES >> 20)),
            (_, true) if !by_line && is_image(&bytes) => {
                Piped::Image(BASE64_STANDARD.encode(&bytes))
            }
            (_, true) => skipped("it is not UTF-8 text".into()),
            _ => Piped::Text(text.into_owned()),
        });
        // A terminal would be read again after Ctrl+D.
        if !by_line {
            break;
        }
        if is_too_long && !bytes.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
    }
    Ok(())
}
