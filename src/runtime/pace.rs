//! When to draw. A key is echoed at once and first, streamed output is gathered into frames, and
//! anything else is drawn as soon as it has happened.

use std::time::Duration;

use tokio::time::Instant;

use crate::app::{Frame, Msg};

const INPUT_FRAME: Duration = Duration::from_millis(16);
const STREAM_FRAME: Duration = Duration::from_millis(32);
/// Streamed output gets at most one part in this many of the time for its frames. A huge table or
/// line is laid out anew for each, and would otherwise hold up keys and the stream itself.
const STREAM_SHARE: u32 = 4;

pub struct Pace {
    /// When the last whole frame was drawn.
    drawn_at: Instant,
    /// How long that took.
    cost: Duration,
    /// When the next one is due, if anything has changed.
    pub due: Option<Instant>,
    has_input: bool,
}

impl Pace {
    pub fn start() -> Self {
        let now = Instant::now();
        Self { drawn_at: now, cost: Duration::ZERO, due: Some(now), has_input: false }
    }

    pub fn idle() -> Self {
        Self { due: None, ..Self::start() }
    }

    pub fn note(&mut self, msg: &Msg) {
        self.has_input |= msg.is_input();
        // An echo may leave the transcript as it was, so a whole frame always follows it.
        let due = match (msg.is_input(), msg.is_trickle()) {
            (true, _) => self.drawn_at + INPUT_FRAME,
            (_, true) => self.drawn_at + STREAM_FRAME.max(self.cost * STREAM_SHARE),
            _ => self.drawn_at,
        };
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    /// The frame to draw now, if any.
    pub fn take(&mut self) -> Option<Frame> {
        if std::mem::take(&mut self.has_input) {
            return Some(Frame::Echo);
        }
        let now = Instant::now();
        self.due.take_if(|due| *due <= now)?;
        self.drawn_at = now;
        Some(Frame::Whole)
    }

    /// Notes that the frame just taken is on the screen.
    pub fn finish(&mut self, frame: Frame) {
        if matches!(frame, Frame::Whole) {
            self.cost = self.drawn_at.elapsed();
        }
    }
}
