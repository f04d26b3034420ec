//! Has the kernel hold a command to a [`Layout`](crate::domain::sandbox::Layout). Everything here
//! blocks. See `docs/sandbox.md`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
pub mod seatbelt;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
#[cfg(unix)]
use std::os::fd::{OwnedFd, RawFd};

#[cfg(target_os = "linux")]
pub use linux::{Sandbox, run_helper};
#[cfg(all(unix, not(target_os = "linux")))]
pub use seatbelt::{Sandbox, run_helper};
#[cfg(windows)]
pub use windows::{Sandbox, run_helper};

/// The exit code of a command that was not run because it could not be confined.
pub const NOT_CONFINED: u8 = 126;

/// What is started in a command's place, to confine itself and then run the command.
#[derive(Debug, Default)]
pub struct Wrapper {
    /// To go before the command's own words.
    #[cfg(unix)]
    pub(super) argv: Vec<Vec<u8>>,
    pub(super) environment: BTreeMap<OsString, OsString>,
    /// To be passed under that number.
    #[cfg(unix)]
    pub(super) fd: Option<(OwnedFd, RawFd)>,
}

impl Wrapper {
    /// Confines nothing.
    pub(super) fn bare(environment: BTreeMap<OsString, OsString>) -> Self {
        Self {
            #[cfg(unix)]
            argv: Vec::new(),
            environment,
            #[cfg(unix)]
            fd: None,
        }
    }
}
