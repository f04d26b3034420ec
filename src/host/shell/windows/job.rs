//! Ends commands when wych ends, however it does.
//!
//! Each program runs in a job object of its own, which all that it starts joins too. The kernel
//! ends a job's processes when the one handle to it is closed: by a drop, or by wych's death.

use std::io;
use std::os::windows::io::RawHandle;

use parking_lot::Mutex;
use tokio::process::{Child, Command};
use win32job::ExtendedLimitInfo;
pub use win32job::Job;
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

// `std` keeps the handle of a child's thread to itself, so `ResumeThread` is out of reach.
#[allow(unsafe_code)]
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// Starts a program without the user's console. It is in its job before it can start another.
pub fn spawn(command: &mut Command) -> io::Result<(Child, Job)> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    command.creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED).kill_on_drop(true);
    let process = command.spawn()?;
    let handle = process.raw_handle().ok_or(io::ErrorKind::NotFound)?;
    job.assign_process(handle as isize)?;
    // SAFETY: `process` keeps the handle open.
    #[allow(unsafe_code)]
    match unsafe { NtResumeProcess(handle) } {
        0.. => Ok((process, job)),
        status => Err(io::Error::other(format!("it cannot be resumed: status {status:#x}"))),
    }
}

/// Holds the jobs of what programs have left running.
#[derive(Debug, Default)]
pub struct Watchdog(Mutex<Vec<Job>>);

impl Watchdog {
    pub fn keep(&self, job: Option<Job>) {
        let mut jobs = self.0.lock();
        jobs.extend(job);
        jobs.retain(|job| !job.query_process_id_list().is_ok_and(|ids| ids.is_empty()));
    }
}
