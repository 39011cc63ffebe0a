//! Replacing a file on Linux: whether it can be done, and what the new file takes over.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Mode, StatxAttributes, StatxFlags, XattrFlags};
use rustix::io::Errno;

use super::folder_of;

/// The kernel's limit for a value, and for the list of names.
const MAX_ATTRIBUTE_LEN: usize = 64 << 10;
const ACCESS_LISTS: [&CStr; 2] = [c"system.posix_acl_access", c"system.posix_acl_default"];
/// Capabilities and signatures, which hold only for the old content.
const NOT_COPIED: [&CStr; 3] = [c"security.capability", c"security.ima", c"security.evm"];

/// Why no file can be renamed to `target`, as far as that can be known without trying.
pub fn obstacle_to_rename(target: &Path) -> Option<&'static str> {
    let status = |path| rustix::fs::statx(CWD, path, AtFlags::empty(), StatxFlags::BASIC_STATS);
    let file = status(target).ok()?;
    let folder = status(folder_of(target)).ok()?;
    let locked = StatxAttributes::IMMUTABLE | StatxAttributes::APPEND;
    let is_sticky = Mode::from_raw_mode(folder.stx_mode.into()).contains(Mode::SVTX);
    let user = rustix::process::geteuid().as_raw();
    if file.stx_attributes.contains(StatxAttributes::MOUNT_ROOT) {
        Some("it is a mount point, as is a file that is bound into a container")
    } else if (file.stx_attributes | folder.stx_attributes).intersects(locked) {
        Some("it or its folder is marked immutable or append-only")
    } else if is_sticky && ![0, file.stx_uid, folder.stx_uid].contains(&user) {
        Some("it is another user's, in a shared folder")
    } else {
        None
    }
}

/// Copies the access lists, and whichever other extended attributes this user may read and set.
pub fn copy_attributes(from: &Path, to: &File) -> io::Result<()> {
    let mut buffer = vec![0; MAX_ATTRIBUTE_LEN];
    // Not every file system has attributes.
    let Ok(len) = rustix::fs::listxattr(from, &mut buffer[..]) else { return Ok(()) };
    let list = buffer[..len].to_vec();
    let names: Vec<_> =
        list.split_inclusive(|&byte| byte == 0).flat_map(CStr::from_bytes_with_nul).collect();
    let mut copy = |name: &CStr| -> Result<(), Errno> {
        let len = rustix::fs::getxattr(from, name, &mut buffer[..])?;
        rustix::fs::fsetxattr(to, name, &buffer[..len], XattrFlags::empty())
    };
    for name in &names {
        if !ACCESS_LISTS.contains(name) && !NOT_COPIED.contains(name) {
            let _ = copy(name);
        }
    }
    // These come last, since they can take away the right to set the others.
    for name in ACCESS_LISTS {
        if names.contains(&name) {
            copy(name)?;
        } else if let Err(error) = rustix::fs::fremovexattr(to, name)
            && rustix::fs::fgetxattr_query(to, name).is_ok()
        {
            // The new file got a list from its folder, which the old one did not have.
            return Err(error.into());
        }
    }
    Ok(())
}
