//! The system calls that only Linux has.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, FallocateFlags, Mode, OFlags};

/// `$TMPDIR`, or else `/tmp`, unless what is spilled there would still take memory.
pub fn temp_dir() -> PathBuf {
    match std::env::var_os("TMPDIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => first_on_disk(["/tmp", "/var/tmp"]).into(),
    }
}

/// The first of `folders` that is on a disk and can be written to, or else the very first.
fn first_on_disk(folders: [&str; 2]) -> &str {
    const TMPFS_AND_RAMFS: [u32; 2] = [0x0102_1994, 0x8584_58f6];
    let suits = |folder: &&str| {
        rustix::fs::statfs(*folder)
            .is_ok_and(|system| !TMPFS_AND_RAMFS.contains(&(system.f_type as u32)))
            && rustix::fs::access(*folder, Access::WRITE_OK).is_ok()
    };
    folders.into_iter().find(suits).unwrap_or(folders[0])
}

/// A file in `folder` that vanishes with the process unless [`give_name`] is called.
pub fn create_nameless(folder: &Path) -> Option<File> {
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
    // Without /proc it could never be named.
    proc_path(&file).exists().then_some(file)
}

/// Fails if `path` exists.
pub fn give_name(file: &File, path: &Path) -> io::Result<()> {
    Ok(rustix::fs::linkat(CWD, proc_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

fn proc_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// Syncs everything on the file system that holds `folder`. False where that cannot be done.
pub fn sync_file_system(folder: &Path) -> io::Result<bool> {
    rustix::fs::syncfs(File::open(folder)?)?;
    Ok(true)
}

/// Lets the two ends of a pipe wake each other less often. Other files are left alone.
pub fn widen_pipe(file: &File) {
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
}

/// Whether to [`claim`] space in this regular file before writing it. Only on ext4: there it halves
/// the cost of a write.
pub fn gains_by_claiming(file: &File) -> bool {
    const EXT4: i128 = 0xef53;
    rustix::fs::fstatfs(file).is_ok_and(|system| i128::from(system.f_type) == EXT4)
        && rustix::fs::fcntl_getfl(file).is_ok_and(|flags| !flags.contains(OFlags::APPEND))
}

/// Sets disk space aside, and leaves the file's length alone. A failure is left to the write.
pub fn claim(file: &File, start: u64, len: u64) {
    let _ = rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, start, len);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_in_memory_yields_to_one_on_disk() {
        let on_disk = env!("CARGO_MANIFEST_DIR");
        assert_eq!(first_on_disk(["/dev/shm", on_disk]), on_disk);
        assert_eq!(first_on_disk([on_disk, "/dev/shm"]), on_disk);
        assert_eq!(first_on_disk(["/dev/shm", "/nowhere"]), "/dev/shm");
    }
}
