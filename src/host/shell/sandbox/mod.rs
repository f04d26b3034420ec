//! Has the kernel hold a command to a [`Layout`](crate::domain::sandbox::Layout). Everything here
//! blocks. See `docs/sandbox.md`.

#[cfg(target_os = "linux")]
mod linux;
pub mod seatbelt;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::fd::{OwnedFd, RawFd};

#[cfg(target_os = "linux")]
pub use linux::{Sandbox, run_helper};
#[cfg(not(target_os = "linux"))]
pub use seatbelt::{Sandbox, run_helper};

/// The exit code of a command that was not run because it could not be confined.
pub const NOT_CONFINED: u8 = 126;

/// What is started in a command's place, to confine itself and then run the command.
#[derive(Debug, Default)]
pub struct Wrapper {
    /// To go before the command's own words.
    pub(super) argv: Vec<Vec<u8>>,
    pub(super) environment: BTreeMap<OsString, OsString>,
    /// To be passed under that number.
    pub(super) fd: Option<(OwnedFd, RawFd)>,
}
