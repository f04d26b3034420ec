//! What Unix says of a file without opening it, and of another process.
// The types of `Stat`'s fields differ from system to system.
#![allow(clippy::unnecessary_cast)]

use std::ffi::OsStr;
use std::fs::Permissions;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fd::OwnedFd;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use xxhash_rust::xxh3::xxh3_64;

/// A file's times move in ticks, so a second change within one tick leaves them as they were.
const TICK_MS: i64 = 25;
/// On a file system that keeps only seconds.
const COARSE_TICK_MS: i64 = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    Other,
}

#[derive(Clone, Copy)]
pub struct Look {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    pub device: u64,
    pub has_other_links: bool,
    /// In milliseconds. Unlike the time of modification, no program can set it.
    pub changed: i64,
    /// Differs once the file has changed.
    pub stamp: u64,
    tick: i64,
}

impl Look {
    /// Of a link itself.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(fs::lstat(path)?.into())
    }

    /// The stamp, or 0 if the file could change after `now` and keep it.
    pub fn settled_stamp(&self, now: i64) -> u64 {
        if self.changed + self.tick < now { self.stamp } else { 0 }
    }
}

impl From<Stat> for Look {
    fn from(stat: Stat) -> Self {
        let (seconds, nanos) = (stat.st_ctime as u64, stat.st_ctime_nsec as u64);
        let modified = [stat.st_mtime as u64, stat.st_mtime_nsec as u64];
        let parts = [[stat.st_ino as u64, stat.st_size as u64], modified, [seconds, nanos]];
        Self {
            kind: match FileType::from_raw_mode(stat.st_mode) {
                FileType::RegularFile => Kind::File,
                FileType::Directory => Kind::Folder,
                FileType::Symlink => Kind::Link,
                _ => Kind::Other,
            },
            mode: stat.st_mode as u32 & 0o7777,
            size: stat.st_size as u64,
            device: stat.st_dev as u64,
            has_other_links: stat.st_nlink > 1,
            changed: (seconds as i64).saturating_mul(1000) + nanos as i64 / 1_000_000,
            stamp: xxh3_64(parts.map(|it| it.map(u64::to_le_bytes)).as_flattened().as_flattened()),
            tick: if nanos == 0 { COARSE_TICK_MS } else { TICK_MS },
        }
    }
}

/// An open folder, in which a look costs no walk from the root.
pub struct Folder(OwnedFd);

impl Folder {
    pub fn open(path: &Path) -> Option<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        fs::open(path, flags, Mode::empty()).ok().map(Self)
    }

    pub fn stamp(&self, name: &OsStr) -> Option<u64> {
        Some(Look::from(fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW).ok()?).stamp)
    }
}

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn link(target: &[u8], at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(path(target), at)
}

pub fn is_running(process: u32) -> bool {
    Pid::from_raw(process as i32).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}
