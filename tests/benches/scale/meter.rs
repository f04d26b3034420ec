//! What a process has used, from Linux's `/proc`. Elsewhere it is nothing.

use std::fs;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Default)]
pub struct Used {
    pub cpu: Duration,
    /// Resident, with the mapped pages of the executable.
    pub peak_kb: u64,
}

pub fn used(processes: &[u32]) -> Used {
    let ticks = processes.iter().flat_map(|pid| [11, 12].map(|at| stat(*pid, at))).flatten();
    let peak_kb = processes.iter().filter_map(|pid| peak_kb(*pid)).sum();
    Used { cpu: TICK * ticks.sum::<u32>(), peak_kb }
}

/// Lowers the peak to what is resident now.
pub fn forget_peak(pid: u32) {
    drop(fs::write(format!("/proc/{pid}/clear_refs"), "5"));
}

pub fn children(parent: u32) -> impl Iterator<Item = u32> {
    let all = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(move |pid| stat(*pid, 1) == Some(parent))
}

/// `None` once the process has ended.
pub fn peak_kb(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// A number in `stat`, counting from the field after the program's name.
fn stat(pid: u32, at: usize) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(at)?.parse().ok()
}
