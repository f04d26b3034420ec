//! What a program that drives wych needs from outside the reducer.

use std::io::{Write, stdout};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::executor::Executor;
use super::stdin;
use crate::app::Msg;
use crate::host::images;
use crate::ui::client::frame::Frame;
use crate::ui::sdk::response;

/// An SDK writes its first request as soon as it has started the process.
const PATIENCE: Duration = Duration::from_secs(2);

/// Answers a program's first request with why wych cannot start, which it would otherwise know only
/// as an exit code.
pub fn decline(why: &str) {
    let (frames, inbox) = channel();
    thread::spawn(move || {
        stdin::pump(true, |piped| {
            Frame::read(&piped).into_iter().for_each(|it| drop(frames.send(it)))
        });
    });
    if let Ok(Frame::Whole(frame)) = inbox.recv_timeout(PATIENCE)
        && frame["type"] == "control_request"
    {
        write(&response(&frame["request_id"], Err(format!("wych: {why}"))));
    }
}

/// A last word, which nobody may be left to read.
pub(super) fn write(message: &Value) {
    drop(writeln!(stdout(), "{message}"));
}

pub(super) fn load_images(encoded: Vec<String>, executor: &Executor) {
    let load = |text: &String| {
        let bytes = BASE64_STANDARD.decode(text.trim()).map_err(|_| "it is not in base64".into());
        bytes.and_then(|it| images::load(&it)).map_err(|why| format!("Cannot use an image: {why}."))
    };
    executor.blocking(move || encoded.iter().map(load).collect(), Msg::Images);
}
