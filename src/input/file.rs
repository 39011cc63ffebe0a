//! Regular files: mapping them, and noticing when they shrink.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::Mmap;

use crate::error::{Error, ErrorKind};
use crate::memory::MIB;
use crate::os;

/// One page fault can map this much, so releasing less would be undone by the next.
const RELEASE_STEP: usize = 2 * MIB;

fn shrank() -> Error {
    Error::new(ErrorKind::System, "the file shrank while it was being read")
        .note("run again when nothing is truncating or rotating it")
}

/// A mapped file. It holds no descriptor, so any number can be in flight.
pub struct Mapping {
    map: Mmap,
    path: PathBuf,
    identity: Option<os::Identity>,
    released: AtomicUsize,
}

impl Mapping {
    /// `None` where the file has to be read instead.
    pub fn new(file: &File, metadata: &Metadata, path: &Path) -> Option<Self> {
        // Only Unix lets us release mapped pages, which count against the budget.
        if !cfg!(unix) || !metadata.is_file() {
            return None;
        }
        // SAFETY: the caller opted in through `Options::map_files`, whose documentation says that
        // the file must not change meanwhile. Every access is checked against the mapped length.
        let map = unsafe { Mmap::map(file) }.ok()?;
        let identity = os::identity(metadata);
        Some(Self { map, path: path.into(), identity, released: AtomicUsize::new(0) })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Releases the pages before `end`, which nothing will read again.
    pub fn release_to(&self, end: usize) {
        let end = if end == self.map.len() { end } else { end / RELEASE_STEP * RELEASE_STEP };
        let start = self.released.fetch_max(end, Relaxed);
        if start < end {
            os::release_pages(&self.map, start..end);
        }
    }

    /// A cut within the last page raises no signal; the lost bytes just read as zeros.
    pub fn check_length(&self) -> Result<(), Error> {
        let shorter = |now: Metadata| {
            os::identity(&now) == self.identity && now.len() < self.map.len() as u64
        };
        if self.path.metadata().is_ok_and(shorter) { Err(shrank()) } else { Ok(()) }
    }
}

/// Reads a file of any kind, and fails if a regular one ends early because it was truncated.
pub struct FileReader {
    file: File,
    /// The length when opened, for a regular file.
    length: Option<u64>,
}

impl FileReader {
    pub fn new(file: File) -> Self {
        os::widen_pipe(&file);
        let length = file.metadata().ok().filter(Metadata::is_file).map(|it| it.len());
        Self { file, length }
    }
}

impl Read for FileReader {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(target)?;
        // Files under /proc and /sys state lengths that they do not have, but keep stating them.
        if let (0, Some(length)) = (read, self.length) {
            let now = self.file.metadata()?.len();
            if now < length || (length > 0 && now < self.file.stream_position()?) {
                return Err(io::Error::other(shrank()));
            }
        }
        Ok(read)
    }
}
