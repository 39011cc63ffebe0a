//! What needs only `std`. The fallbacks are compiled on every system, so that they keep compiling.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use memmap2::Mmap;

use crate::parallel::lock;

/// What makes a file the same file under any name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    /// 0 where the system does not say, as Wine does not for a file that a Unix shell has opened.
    pub device: u64,
    pub inode: u128,
}

/// Whether both are known, and nothing tells them apart.
pub fn is_same_file(one: Option<Identity>, other: Option<Identity>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return false };
    one.inode == other.inode && (one.device == other.device || one.device == 0 || other.device == 0)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

pub fn create_nameless(_folder: &Path) -> Option<File> {
    None
}

pub fn give_name(_file: &File, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn sync_file_system(_folder: &Path) -> io::Result<bool> {
    Ok(false)
}

pub fn start_sync(_file: &File, _range: std::ops::Range<u64>) {}

pub fn gains_by_claiming(_file: &File) -> bool {
    false
}

pub fn claim(_file: &File, _start: u64, _len: u64) {}

pub fn temp_dir() -> PathBuf {
    std::env::temp_dir()
}

pub fn create_private(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn make_private(_file: &File) -> io::Result<()> {
    Ok(())
}

pub fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
}

pub fn widen_pipe(_file: &File) {}

pub fn copy_attributes(_from: &Path, _to: &File) -> io::Result<()> {
    Ok(())
}

pub fn obstacle_to_rename(_target: &Path) -> Option<&'static str> {
    None
}

pub fn identity(_metadata: &Metadata) -> Option<Identity> {
    None
}

/// Whether something other than a regular file is there, such as a device or a pipe.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

pub fn address_space_limit() -> Option<u64> {
    None
}

pub fn data_limit() -> Option<u64> {
    None
}

pub fn descriptor_limit() -> Option<u64> {
    None
}

pub fn duplicate_for_writing(_descriptor: i32) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn close(_file: File) -> io::Result<()> {
    Ok(())
}

pub fn copy_access(_path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    new.set_permissions(old.permissions())
}

pub fn read_at(mut file: &File, target: &mut [u8], offset: u64) -> io::Result<()> {
    // Threads share the file's position.
    static SEEKING: Mutex<()> = Mutex::new(());
    let _seeking = lock(&SEEKING);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(target)
}

pub fn release_pages(_map: &Mmap, _range: Range<usize>) {}
