//! Windows.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Component, Path, Prefix};

use windows_sys::Win32::Foundation::ERROR_PIPE_NOT_CONNECTED;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ID_INFO, FILE_TYPE_DISK, FileIdInfo,
    GetFileInformationByHandle, GetFileInformationByHandleEx, GetFileType,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

use super::portable::{self, Identity};

pub fn identity_at(path: &Path) -> Option<Identity> {
    if is_special(path) {
        return None;
    }
    // Asking for no access works even where another program has locked the file.
    identity_of(&File::options().access_mode(0).open(path).ok()?)
}

pub fn identity_of(file: &File) -> Option<Identity> {
    // Some network file systems number no files, and give one of these for them all.
    let no_numbers = [0, u64::MAX.into(), u128::MAX];
    let identity = long_identity(file).or_else(|| short_identity(file))?;
    (!no_numbers.contains(&identity.inode)).then_some(identity)
}

fn long_identity(file: &File) -> Option<Identity> {
    let mut info = FILE_ID_INFO::default();
    let (target, len) = ((&raw mut info).cast(), size_of::<FILE_ID_INFO>() as u32);
    // SAFETY: the handle is open, and the call writes only to `info`, whose length it is told.
    let done =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileIdInfo, target, len) };
    let inode = u128::from_le_bytes(info.FileId.Identifier);
    (done != 0).then_some(Identity { device: info.VolumeSerialNumber, inode })
}

/// The 64-bit file number, which is all that FAT has. On ReFS it is not unique.
fn short_identity(file: &File) -> Option<Identity> {
    let mut info = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call writes only to `info`.
    let done = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut info) };
    let inode = u128::from(info.nFileIndexHigh) << 32 | u128::from(info.nFileIndexLow);
    (done != 0).then_some(Identity { device: info.dwVolumeSerialNumber.into(), inode })
}

/// Devices and pipes have no metadata, but their full names tell: `NUL` is `\\.\NUL`.
pub fn is_special(path: &Path) -> bool {
    if let Ok(full) = std::path::absolute(path)
        && let Some(Component::Prefix(prefix)) = full.components().next()
        && let Prefix::DeviceNS(device) = prefix.kind()
    {
        // `\\.\C:\data.csv` is a file on a drive.
        return !device.as_encoded_bytes().ends_with(b":");
    }
    portable::is_special(path)
}

/// Only where the standard input or output is a file. A console needs std's handle, which decodes.
pub fn duplicate(descriptor: i32) -> io::Result<File> {
    let handle = match descriptor {
        0 => io::stdin().as_handle().try_clone_to_owned()?,
        1 => io::stdout().as_handle().try_clone_to_owned()?,
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    // SAFETY: the call only looks at the handle.
    match unsafe { GetFileType(handle.as_raw_handle()) } {
        FILE_TYPE_DISK => Ok(handle.into()),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// A reader may disconnect rather than close, and std has no kind for that.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    portable::is_closed_pipe(error) || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED as i32)
}

pub fn installed_memory() -> Option<u64> {
    let length = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: the call writes only to `status`, whose length it has been told.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}
