//! Makes every mount read-only, then mounts each place of a layout over itself.
//!
//! Landlock alone could not do this: it has no exceptions inside a writable folder, and does not
//! stop `chmod`. And a mount point can be neither renamed nor removed.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use libc::{MOUNT_ATTR_NODEV, MOUNT_ATTR_RDONLY};
use nix::errno::Errno;
use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, fstat, openat2};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, fsconfig_create,
    fsconfig_set_string, fsmount, fsopen, move_mount, open_tree,
};

use super::During;
use crate::domain::sandbox::{Access, Layout};

const SEALED: u64 = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV;

pub fn arrange(layout: &Layout) -> Result<(), String> {
    let step = |path: &Path| format!("mount {}", path.display());
    // All are copied first, while they are still as the system has them.
    let mut copies = Vec::new();
    for (path, access) in &layout.places {
        let holds_more = || layout.places.keys().any(|it| it != path && it.starts_with(path));
        match copy(path, *access, holds_more) {
            // Something else has removed it since the layout was made.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            made => copies.push((path, *access, made.during(step(path))?)),
        }
    }
    let root = locate(Path::new("/")).and_then(|root| restrict(root.as_fd(), SEALED));
    root.during("make the system read-only")?;
    for (path, _, copy) in &copies {
        attach(copy, path, layout).during(step(path))?;
    }
    for (path, _, copy) in copies.iter().filter(|(_, access, _)| *access == Access::Hidden) {
        let only_it = set_attributes(copy.mount.as_fd(), SEALED, 0);
        only_it.during(step(path))?;
    }
    Ok(())
}

struct Copy {
    mount: OwnedFd,
    is_folder: bool,
}

/// What is to stand at `path`. A hidden file is a device that cannot be opened, which programs
/// that look for a `.env` and `grep -r` both pass over.
fn copy(path: &Path, access: Access, holds_more: impl Fn() -> bool) -> io::Result<Copy> {
    let place = locate(path)?;
    let kind = FileType::from_raw_mode(fstat(&place)?.st_mode);
    let is_folder = kind == FileType::Directory;
    let mount = match access {
        Access::Hidden if is_folder => empty_folder(if holds_more() { "111" } else { "0" })?,
        Access::Hidden => clone(&locate(Path::new("/dev/null"))?)?,
        _ => clone(&place)?,
    };
    match (access, kind) {
        (Access::Read, _) => restrict(mount.as_fd(), SEALED)?,
        // These can be written even so, and their modes then cannot.
        (Access::Write, FileType::CharacterDevice | FileType::Socket) => {
            restrict(mount.as_fd(), MOUNT_ATTR_RDONLY)?;
        }
        _ => {}
    }
    Ok(Copy { mount, is_folder })
}

fn attach(copy: &Copy, path: &Path, layout: &Layout) -> io::Result<()> {
    if let Some(parent) = path.parent().filter(|it| layout.access(it) == Access::Hidden) {
        fs::create_dir_all(if copy.is_folder { path } else { parent })?;
        if !copy.is_folder {
            File::create_new(path)?;
        }
    }
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(move_mount(&copy.mount, "", locate(path)?, "", flags)?)
}

/// A layout's paths are resolved, so a link on the way has been put there since.
pub fn locate(path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

fn clone(place: &OwnedFd) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    Ok(open_tree(place, "", flags | OpenTreeFlags::AT_EMPTY_PATH | OpenTreeFlags::AT_RECURSIVE)?)
}

fn empty_folder(mode: &str) -> io::Result<OwnedFd> {
    let system = fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    fsconfig_set_string(&system, "mode", mode)?;
    fsconfig_create(&system)?;
    Ok(fsmount(&system, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::empty())?)
}

/// With all the mounts below it.
fn restrict(mount: BorrowedFd, attributes: u64) -> io::Result<()> {
    set_attributes(mount, attributes, libc::AT_RECURSIVE)
}

fn set_attributes(mount: BorrowedFd, attr_set: u64, flags: i32) -> io::Result<()> {
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (fd, flags, size) = (mount.as_raw_fd(), flags | libc::AT_EMPTY_PATH, size_of_val(&change));
    // SAFETY: the kernel only reads the empty path and `size` bytes of `change`.
    #[allow(unsafe_code)]
    let result =
        unsafe { libc::syscall(libc::SYS_mount_setattr, fd, c"".as_ptr(), flags, &change, size) };
    Ok(Errno::result(result).map(drop)?)
}
