//! Tells a press of the voice key from the repeats of one that is held down.
//!
//! Most terminals send both alike. The first repeat comes up to a second after the press, and the
//! others in quick succession, so a press that soon after another counts only if none follows it.

use std::time::Duration;

use crate::domain::Stamp;

const FIRST_REPEAT: Duration = Duration::from_millis(1100);
const NEXT_REPEAT: Duration = Duration::from_millis(200);
/// A key that comes up sooner was tapped.
const HOLD: Duration = Duration::from_millis(400);

#[derive(Debug, Default)]
pub struct Trigger {
    last: Option<Stamp>,
    /// When the last press will count, unless another comes first.
    pub due: Option<Stamp>,
    /// When the key started a recording, while it may still be down.
    pub down: Option<Stamp>,
}

impl Trigger {
    /// True if the press counts at once.
    pub fn press(&mut self, now: Stamp) -> bool {
        let gap = self.last.replace(now).map_or(Duration::MAX, |last| now.since(last));
        self.due = (NEXT_REPEAT..FIRST_REPEAT).contains(&gap).then(|| now + NEXT_REPEAT);
        gap >= FIRST_REPEAT
    }

    /// True if a press that had to wait counts now.
    pub fn tick(&mut self, now: Stamp) -> bool {
        self.due.take_if(|due| now >= *due).is_some()
    }

    /// True if the key was held to talk.
    pub fn release(&mut self, now: Stamp) -> bool {
        let Some(down) = self.down.take() else { return false };
        // What looked like a second press was a repeat, and the next press is none.
        (self.last, self.due) = (None, None);
        now.since(down) >= HOLD
    }
}
