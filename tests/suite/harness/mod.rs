//! Three ways to drive wych: the binary headless ([`Sandbox`]), the binary in an emulated terminal
//! ([`Pty`]), and the reducer alone ([`Driver`]), which is the fastest and needs no waiting.

mod driver;
mod pty;
mod rng;
mod sandbox;
mod wait;

pub use driver::{Driver, START, boot, key, reply, tool_call};
pub use pty::Pty;
pub use rng::Rng;
pub use sandbox::{Finished, Sandbox};
pub use wait::eventually;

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
