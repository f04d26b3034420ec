//! The sandbox, through the real binary, on the test's own files and listeners.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod git;
mod modes;
#[cfg(target_os = "linux")]
mod programs;
#[cfg(target_os = "linux")]
mod reach;
#[cfg(target_os = "linux")]
mod run;
mod seatbelt;
