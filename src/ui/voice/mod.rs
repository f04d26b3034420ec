//! Dictation. A microphone adds clips to a queue, and the engine works through it in order, so
//! each goes on whatever the other does. A clip leaves the queue only once it has become text.

mod key;
pub mod place;
pub mod request;
pub mod setup;
pub mod view;
pub mod words;

use std::time::Duration;

use crate::agent::{Core, Output};
use crate::domain::voice::{Clip, Engine, Job, Sound};
use crate::domain::{Cmd, OpId, Stamp};

pub use place::joint;

/// A microphone that was forgotten stops by itself.
pub const MAX_RECORDING: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Default)]
pub struct Voice {
    pub trigger: key::Trigger,
    pub microphone: Option<Microphone>,
    /// Microphones that were told to stop, and have yet to hand over their last clip.
    pub closing: Vec<OpId>,
    pub clips: Vec<Clip>,
    pub work: Option<Work>,
    /// Why the queue stands still.
    pub failure: Option<String>,
    /// The dictation under way, from the key to its last word.
    pub take: Option<Take>,
    pub download: Option<Download>,
    /// When the model is let go.
    pub rest: Option<Stamp>,
}

#[derive(Debug)]
pub struct Microphone {
    pub op: OpId,
    /// `None` until it is open.
    pub sound: Option<Sound>,
    pub doubt: Option<String>,
}

#[derive(Debug)]
pub struct Work {
    pub op: OpId,
    /// How many of the first clips. With none, the engine is getting ready.
    pub clips: usize,
}

#[derive(Debug)]
pub struct Take {
    pub engine: Engine,
    /// Text that has to wait, as another program has the draft.
    pub unplaced: String,
    pub placed: place::Placed,
    /// What to say at the end if no text came of it.
    pub if_empty: Option<&'static str>,
    pub sending: Option<Sending>,
}

/// Why the draft goes once the last word is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    Enter,
    Silence,
}

#[derive(Debug)]
pub struct Download {
    pub op: OpId,
    pub name: String,
    pub percent: u8,
}

impl Voice {
    pub fn deadline(&self) -> Option<Stamp> {
        self.trigger.due.into_iter().chain(self.rest).min()
    }

    /// Whether words are on their way to the draft.
    pub fn is_dictating(&self) -> bool {
        self.take.is_some() && !self.is_stuck()
    }

    /// Whether audio waits for the user to try again.
    pub fn is_stuck(&self) -> bool {
        self.failure.is_some() && self.microphone.is_none() && self.closing.is_empty()
    }
}

pub fn run(job: Job, core: &mut Core) {
    core.outputs.push(Output::Cmd(Cmd::Voice(job)));
}
