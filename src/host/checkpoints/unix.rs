//! What Unix says of a file without opening it, and of another process.
// The types of `Stat`'s fields differ from system to system.
#![allow(clippy::unnecessary_cast)]

use std::ffi::OsStr;
use std::fs::Permissions;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fd::OwnedFd;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use xxhash_rust::xxh3::xxh3_64;

use super::look::{COARSE_TICK_MS, Kind, Look, TICK_MS};
use crate::host::files;

impl Look {
    /// Of a link itself.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(fs::lstat(path)?.into())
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

pub fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn create(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    files::create_with(path, content, Permissions::from_mode(mode))
}

pub fn remove(path: &Path) -> io::Result<()> {
    files::remove(path)
}

pub fn link(target: &[u8], at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(path(target), at)
}

pub fn is_running(process: u32) -> bool {
    Pid::from_raw(process as i32).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}
