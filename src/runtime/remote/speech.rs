//! Transcribes what a page has recorded. The reducer says how, and never holds the audio.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::body::Bytes;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::client::Hub;
use crate::domain::remote::Done;
use crate::domain::voice::{Request, Unready};
use crate::host::credentials::Credentials;
use crate::runtime::voice::Transcriber;

/// How a recording begins.
pub const WAV: &[u8] = b"RIFF";

type Instruction = Result<Box<Request>, String>;

pub struct Speech {
    transcriber: Transcriber,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Instruction>>>,
    count: AtomicU64,
}

impl Speech {
    pub fn new(credentials: Credentials) -> Self {
        let transcriber = Transcriber::new(credentials);
        Self { transcriber, waiting: Mutex::default(), count: AtomicU64::default() }
    }

    pub async fn transcribe(&self, audio: Bytes, hub: &Hub) -> Result<String, String> {
        let number = self.count.fetch_add(1, Ordering::Relaxed);
        let (instruct, instructed) = oneshot::channel();
        self.waiting.lock().insert(number, instruct);
        hub.tell(Done::Spoke(number)).await;
        let request = instructed.await.map_err(|_| "wych has stopped.")??;
        self.transcriber.recording(Cursor::new(audio), &request).await.map_err(|why| match why {
            Unready::Missing(_) => format!("{why} /voice status offers it."),
            Unready::Failed(why) => why,
        })
    }

    pub fn instruct(&self, number: u64, instruction: Instruction) {
        if let Some(waiting) = self.waiting.lock().remove(&number) {
            drop(waiting.send(instruction));
        }
    }
}
