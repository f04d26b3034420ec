//! Runs clipboard commands, by every route that may reach the user.

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::sync::mpsc;

use super::terminal::modes;
use crate::app::Msg;
use crate::domain::{Clipboard, Clipped, Route};
use crate::host::clipboard;

/// Encoded, this stays under the 1 MiB at which terminals start to drop or print a sequence.
const MAX_OSC_52_BYTES: usize = 750_000;
const UNREADABLE: &str = "No clipboard text can be read here; paste with the terminal's own key";

pub fn run(request: Clipboard, inbox: mpsc::Sender<Msg>) {
    tokio::spawn(async move {
        let clipped = match request {
            Clipboard::Copy(text) => Clipped::Copied(copy(&text).await),
            Clipboard::Read => Clipped::Read(clipboard::read().await.ok_or(UNREADABLE.into())),
        };
        drop(inbox.send(Msg::Clipboard(clipped)).await);
    });
}

async fn copy(text: &str) -> Result<Route, String> {
    match tokio::join!(clipboard::copy_to_desktop(text), clipboard::copy_to_tmux(text)) {
        (Some(program), _) => Ok(Route::Native(program.into())),
        (None, true) => Ok(Route::Tmux),
        (None, false) if text.len() > MAX_OSC_52_BYTES => {
            Err(format!("Not copied: OSC 52 takes {} KB at most", MAX_OSC_52_BYTES / 1000))
        }
        (None, false) => {
            let sequence = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text));
            modes::write(sequence.as_bytes()).map_err(|error| format!("Not copied: {error}"))?;
            Ok(Route::Osc52)
        }
    }
}
