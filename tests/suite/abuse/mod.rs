//! wych under abuse: long runs, kills, full disks, oversized input and fuzzing.
//!
//! Each is small by default. `WYCH_BIN` names another binary to drive, and `WYCH_ABUSE_SEED` picks
//! other dice.

mod crashes;
mod disks;
mod fuzz;
mod limits;
mod linux;
mod soak;

fn seed() -> u64 {
    crate::harness::knob("WYCH_ABUSE_SEED").unwrap_or(0)
}
