//! Any Unix.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::ops::Range;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use memmap2::{Mmap, UncheckedAdvice};
use rustix::fs::{Access, OFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use super::portable::Identity;

/// For its owner alone.
const PRIVATE: u32 = 0o600;

pub fn identity(metadata: &Metadata) -> Option<Identity> {
    Some(Identity { device: metadata.dev(), inode: metadata.ino().into() })
}

pub fn identity_at(path: &Path) -> Option<Identity> {
    identity(&path.metadata().ok()?)
}

pub fn identity_of(file: &File) -> Option<Identity> {
    identity(&file.metadata().ok()?)
}

pub fn installed_memory() -> Option<u64> {
    // SAFETY: `sysconf` touches no memory of ours.
    let value = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    Some(value(libc::_SC_PHYS_PAGES)? * value(libc::_SC_PAGESIZE)?).filter(|&bytes| bytes > 0)
}

/// `ulimit -v`.
pub fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

/// `ulimit -d`.
pub fn data_limit() -> Option<u64> {
    getrlimit(Resource::Data).current
}

pub fn descriptor_limit() -> Option<u64> {
    getrlimit(Resource::Nofile).current
}

/// A handle that shares the position and mode of an inherited descriptor.
pub fn duplicate(descriptor: i32) -> io::Result<File> {
    // SAFETY: duplicating touches no memory, and fails on a descriptor that is not open.
    match unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is open and has no other owner.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

/// Fails at once where the first write would.
pub fn duplicate_for_writing(descriptor: i32) -> io::Result<File> {
    let file = duplicate(descriptor)?;
    if !rustix::fs::fcntl_getfl(&file)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Err(io::Error::other("it is not open for writing"));
    }
    Ok(file)
}

/// On macOS `sync_all` asks the drive to empty its cache too, which network shares refuse.
pub fn sync(file: &File) -> io::Result<()> {
    let refusals = [libc::ENOTSUP, libc::ENOTTY, libc::EINVAL].map(Some);
    match file.sync_all() {
        Err(error) if cfg!(target_vendor = "apple") && refusals.contains(&error.raw_os_error()) => {
            Ok(rustix::fs::fsync(file)?)
        }
        outcome => outcome,
    }
}

/// Starts writing `range` to the disk, and does not wait. A failure is left to [`sync`].
#[cfg(target_os = "linux")]
pub fn start_sync(file: &File, range: Range<u64>) {
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    let (start, len) = (range.start as _, (range.end - range.start) as _);
    // SAFETY: it takes no pointer, and `file` keeps the descriptor open.
    unsafe { libc::sync_file_range(descriptor, start, len, libc::SYNC_FILE_RANGE_WRITE) };
}

/// Network file systems report failed writes here, and dropping a `File` would hide them.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: `into_raw_fd` hands over the descriptor, so it is closed exactly once.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A new file that no other user can open.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(PRIVATE).open(path)
}

pub fn make_private(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(PRIVATE))
}

/// Whether something is at `path` that this user may not write to.
pub fn is_read_only(path: &Path) -> bool {
    rustix::fs::access(path, Access::WRITE_OK) == Err(Errno::ACCESS)
}

/// Only root may give a file away, so a failure is ignored.
fn copy_owner(from: &Metadata, to: &File) {
    let group = Some(from.gid());
    let _ = fchown(to, Some(from.uid()), group).or_else(|_| fchown(to, None, group));
}

/// Gives the file or folder `new` the owner, group, attributes and permissions of the `old` one at
/// `path`, without letting anyone in who was kept out.
pub fn copy_access(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    copy_owner(old, new);
    super::copy_attributes(path, new)?;
    let mut mode = old.mode();
    if new.metadata()?.gid() != old.gid() {
        // Another group gets only what all others had as well.
        mode &= !0o070 | (mode & 0o007) << 3;
    }
    new.set_permissions(Permissions::from_mode(mode))
}

pub fn read_at(file: &File, target: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(target, offset)
}

/// Takes part of a mapped file out of the resident size.
pub fn release_pages(map: &Mmap, range: Range<usize>) {
    // SAFETY: the map is a read-only view of a file, so a released page reads back the same.
    let _ =
        unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len()) };
}
