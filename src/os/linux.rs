//! Linux alone.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FallocateFlags, Mode, OFlags};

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

/// Claims the next `len` bytes of `file` on disk and moves past them. Gives a handle through which
/// they can be mapped, and where they start; or `None`, with nothing done, where writing is better.
///
/// Only on ext4: there writes take turns and mapped pages do not, and claimed space cannot run out.
pub fn claim_for_mapping(mut file: &File, len: u64) -> io::Result<Option<(File, u64)>> {
    const EXT4: i128 = 0xef53;
    let suits = file.metadata().is_ok_and(|it| it.is_file())
        && rustix::fs::fstatfs(file).is_ok_and(|it| i128::from(it.f_type) == EXT4)
        && rustix::fs::fcntl_getfl(file).is_ok_and(|flags| !flags.contains(OFlags::APPEND));
    // A shell opens its redirections for writing only, which is not enough for a mapping.
    let reopen = || File::options().read(true).write(true).open(proc_path(file)).ok();
    let Some(mappable) = suits.then(reopen).flatten() else { return Ok(None) };
    let (start, length_before) = (file.stream_position()?, file.metadata()?.len());
    if rustix::fs::fallocate(file, FallocateFlags::empty(), start, len).is_err() {
        // It may have got part of the way.
        file.set_len(length_before)?;
        return Ok(None);
    }
    file.seek(SeekFrom::Start(start + len))?;
    Ok(Some((mappable, start)))
}
