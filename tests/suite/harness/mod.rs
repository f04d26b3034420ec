//! Three ways to drive wych: the binary headless ([`Sandbox`]), the binary in an emulated terminal
//! ([`Pty`]), and the reducer alone ([`Driver`]), which is the fastest and needs no waiting.

mod driver;
mod pty;
mod rng;
mod sandbox;

use std::time::{Duration, Instant};

pub use driver::{Driver, START, boot, key, reply, tool_call};
pub use pty::Pty;
pub use rng::Rng;
pub use sandbox::{Finished, Sandbox};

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

/// A number from the environment, which makes a test longer or picks its seed.
pub fn knob(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// Compares `text` with `snapshots/screens/<name>.snap`.
pub fn assert_screen(name: &str, text: &str) {
    insta::with_settings!({
        snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/screens"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, text) });
}
