//! What Windows says of a file without reading it, and of another process. Of a mode it knows only
//! whether a file is read-only.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject,
};
use xxhash_rust::xxh3::xxh3_64;

use super::look::{COARSE_TICK_MS, Kind, Look, TICK_MS};
use crate::host::files;

/// Times are in steps of 100 ns since 1601.
const STEPS_PER_MS: i64 = 10_000;
const MS_BEFORE_1970: i64 = 11_644_473_600_000;

impl Look {
    /// Of a link itself.
    pub fn at(path: &Path) -> io::Result<Self> {
        let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
        let file =
            File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(path)?;
        let (metadata, identity) = (file.metadata()?, winapi_util::file::information(&file)?);
        let FILE_BASIC_INFO { LastWriteTime: written, ChangeTime: changed, .. } = times(&file)?;
        let (kind, mode) = match metadata.file_type() {
            kind if kind.is_symlink() => (Kind::Link, 0o777),
            kind if kind.is_dir() => (Kind::Folder, 0o755),
            _ => (Kind::File, if metadata.permissions().readonly() { 0o444 } else { 0o644 }),
        };
        // FAT keeps no time of change, and does not date a folder when its names change.
        let is_dated = changed != 0;
        let parts = [identity.file_index(), metadata.len(), written as u64, changed as u64];
        Ok(Self {
            kind,
            mode,
            size: metadata.len(),
            device: identity.volume_serial_number(),
            has_other_links: identity.number_of_links() > 1,
            changed: match kind {
                Kind::Folder if !is_dated => super::now(),
                _ => (if is_dated { changed } else { written }) / STEPS_PER_MS - MS_BEFORE_1970,
            },
            stamp: xxh3_64(parts.map(u64::to_le_bytes).as_flattened()),
            tick: if is_dated { TICK_MS } else { COARSE_TICK_MS },
        })
    }
}

/// `std` does not give the time of the last change.
fn times(file: &File) -> io::Result<FILE_BASIC_INFO> {
    let mut info = FILE_BASIC_INFO::default();
    let (into, size) = ((&raw mut info).cast(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and `into` has the type and size that this class calls for.
    #[allow(unsafe_code)]
    match unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, into, size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(info),
    }
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok()?.is_dir().then(|| Self(path.into()))
    }

    pub fn stamp(&self, name: &OsStr) -> Option<u64> {
        Some(Look::at(&self.0.join(name)).ok()?.stamp)
    }
}

/// A name that is not Unicode comes back as another, under which no file is found.
pub fn path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub fn create(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    files::create(path, content)?;
    set_mode(path, mode)
}

/// A link to a folder is itself a folder.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata()?.file_type().is_symlink_dir() {
        true => fs::remove_dir(path),
        false => files::remove(path),
    }
}

pub fn link(target: &[u8], at: &Path) -> io::Result<()> {
    let target = path(target);
    match at.with_file_name(&target).is_dir() {
        true => symlink_dir(target, at),
        false => symlink_file(target, at),
    }
}

#[allow(unsafe_code)]
pub fn is_running(process: u32) -> bool {
    // SAFETY: it takes only numbers.
    let handle = unsafe { OpenProcess(PROCESS_SYNCHRONIZE, 0, process) };
    if handle.is_null() {
        return io::Error::last_os_error().raw_os_error() != Some(ERROR_INVALID_PARAMETER as i32);
    }
    // SAFETY: the handle is open, and nothing else owns it.
    unsafe {
        let handle = OwnedHandle::from_raw_handle(handle);
        WaitForSingleObject(handle.as_raw_handle(), 0) == WAIT_TIMEOUT
    }
}
