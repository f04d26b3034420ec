//! What is the same of a running command on every system.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::sleep;

use super::{Process, Spill};

/// Slows a background job whose output is no longer saved, so that it cannot keep wych busy.
pub(super) const DISCARD_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// What the shell said of its directory.
#[derive(Debug)]
pub enum Whereabouts {
    /// It could not enter the directory, and did not run the command.
    NeverEntered,
    EndedIn(PathBuf),
    Unknown,
}

impl Process {
    /// How the shell ended, once [`next`](Self::next) has seen it do so.
    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    /// Whether the shell has ended and nothing can write to its output any more.
    pub fn is_over(&self) -> bool {
        self.exit.is_some() && self.output.is_none()
    }

    pub(super) fn has_output(&self) -> bool {
        self.output.is_some()
    }

    /// Saves the output until nothing can write to it any more.
    pub(super) async fn drain(&mut self, mut spill: Spill) {
        while self.has_output() {
            let chunk = self.next().await;
            if !chunk.is_empty() {
                spill.write(&chunk).await;
            }
            if spill.is_cut() {
                sleep(DISCARD_PAUSE).await;
            }
        }
    }
}
