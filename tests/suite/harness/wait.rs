//! Waiting for a condition, not for a time.

use std::time::{Duration, Instant};

/// How long a wait may last on a loaded machine before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `probe` finds something, or gives `None` after a hang.
pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(found) = probe() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    None
}
