//! The only clock. It starts at the wall time and then counts monotonically.

use std::time::{SystemTime, UNIX_EPOCH};

use tokio::time::Instant;

use crate::domain::Stamp;

pub struct Clock {
    origin: Instant,
    wall: Stamp,
}

impl Clock {
    pub fn start() -> Self {
        let wall = Stamp(0) + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { origin: Instant::now(), wall }
    }

    pub fn now(&self) -> Stamp {
        self.wall + self.origin.elapsed()
    }

    /// `None` if the stamp is too far off ever to come.
    pub fn instant(&self, stamp: Stamp) -> Option<Instant> {
        self.origin.checked_add(stamp.since(self.wall))
    }
}
