//! Regular files: mapping them, and noticing when they are truncated.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use memmap2::Mmap;

use super::fingerprint::Fingerprint;
use crate::error::{Error, ErrorKind, path_name};
use crate::memory::MIB;
use crate::os;

/// One page fault can map this much, so releasing less would be undone by the next.
const RELEASE_STEP: usize = 2 * MIB;

fn truncated() -> Error {
    Error::new(ErrorKind::System, "the file shrank or was rewritten while it was being read")
        .note("run again when nothing is truncating or rotating it")
}

/// Which file it is, how long, and when it was last changed.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    identity: Option<os::Identity>,
    len: u64,
    modified: Option<SystemTime>,
}

impl FileVersion {
    pub fn new(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok();
        Self { identity: os::identity(metadata), len: metadata.len(), modified }
    }
}

/// A mapped file. It holds no descriptor, so any number can be in flight.
pub struct Mapping {
    map: Mmap,
    path: PathBuf,
    fingerprint: Fingerprint,
    version: FileVersion,
    released: AtomicUsize,
    /// How many chunks have to stay resident, and the pages that they hold back.
    pins: AtomicUsize,
    pinned_start: AtomicUsize,
    pinned_end: AtomicUsize,
}

impl Mapping {
    /// `None` where the file has to be read instead.
    pub fn new(file: &File, metadata: &Metadata, path: &Path) -> Option<Self> {
        // Only Unix lets us release mapped pages, which count against the budget.
        if !cfg!(unix) || !metadata.is_file() {
            return None;
        }
        // All of a mapped file counts against `ulimit -v`.
        if os::address_space_limit().is_some() {
            return None;
        }
        // SAFETY: the caller opted in through `Options::map_unchanging_files`, which says that
        // the file must not change meanwhile. Every access is checked against the mapped length.
        let map = unsafe { Mmap::map(file) }.ok()?;
        let fingerprint = Fingerprint::of_bytes(&map);
        Some(Self {
            map,
            path: path.into(),
            fingerprint,
            version: FileVersion::new(metadata),
            released: AtomicUsize::new(0),
            pins: AtomicUsize::new(0),
            pinned_start: AtomicUsize::new(usize::MAX),
            pinned_end: AtomicUsize::new(0),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn is_pinned(&self) -> bool {
        self.pins.load(Relaxed) > 0
    }

    /// Releases the pages before `end`. Those up to the last pinned chunk go with the last pin.
    pub fn release_to(&self, end: usize) {
        let end = if end == self.map.len() { end } else { end / RELEASE_STEP * RELEASE_STEP };
        let start = self.released.fetch_max(end, Relaxed).max(self.pinned_end.load(Relaxed));
        if start < end {
            os::release_pages(&self.map, start..end);
        }
    }

    /// Starts another pass through the file, whose pages [`Self::release_to`] has to release again.
    pub fn rewind(&self) {
        self.released.store(0, Relaxed);
    }

    /// Keeps the pages before `end` resident until [`Self::unpin`].
    pub fn pin(&self, end: usize) {
        self.pins.fetch_add(1, Relaxed);
        self.pinned_start.fetch_min(self.released.load(Relaxed), Relaxed);
        self.pinned_end.fetch_max(end.next_multiple_of(RELEASE_STEP), Relaxed);
    }

    pub fn unpin(&self) {
        if self.pins.fetch_sub(1, Relaxed) == 1 {
            let end = self.pinned_end.swap(0, Relaxed).min(self.map.len());
            let start = self.pinned_start.swap(usize::MAX, Relaxed);
            if start < end {
                os::release_pages(&self.map, start..end);
            }
        }
    }

    /// Like [`Self::check_not_truncated`], for a file that is read twice: an edit that leaves its
    /// length alone fails too.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        let is_edited = self.path.metadata().is_ok_and(|now| {
            os::identity(&now) == self.version.identity
                && now.len() == self.version.len
                && FileVersion::new(&now) != self.version
        });
        let checked = if is_edited { Err(truncated()) } else { self.check_not_truncated() };
        checked.map_err(|error| error.in_file(&path_name(&self.path)))
    }

    /// Fails if the file was cut, in which case nothing read from it can be trusted. A cut raises
    /// no signal within the last page, or once the file has grown again.
    pub fn check_not_truncated(&self) -> Result<(), Error> {
        if let Ok(now) = self.path.metadata()
            && os::identity(&now) == self.version.identity
            && now.len() < self.map.len() as u64
        {
            return Err(truncated());
        }
        if Fingerprint::of_bytes(&self.map) != self.fingerprint {
            return Err(truncated());
        }
        Ok(())
    }
}

/// Reads a file of any kind, and fails if a regular one is truncated meanwhile. It may grow.
pub struct FileReader {
    file: Arc<File>,
    regular: Option<Regular>,
}

/// What a regular file was like when it was opened.
struct Regular {
    length: u64,
    /// `None` for files under /proc and /sys, which state lengths that they do not have.
    fingerprint: Option<Fingerprint>,
    /// As of the last check.
    version: FileVersion,
}

impl FileReader {
    pub fn new(file: File) -> Self {
        os::widen_pipe(&file);
        let regular = file.metadata().ok().filter(Metadata::is_file).map(|metadata| Regular {
            length: metadata.len(),
            fingerprint: Fingerprint::of_file(&file, metadata.len()),
            version: FileVersion::new(&metadata),
        });
        Self { file: Arc::new(file), regular }
    }

    /// The file for as long as it is being read, if it is a regular one.
    pub fn regular_file(&self) -> Weak<File> {
        let has_true_length = self.regular.as_ref().is_some_and(|file| file.fingerprint.is_some());
        if has_true_length { Arc::downgrade(&self.file) } else { Weak::new() }
    }

    fn was_truncated(&mut self, at_end: bool) -> io::Result<bool> {
        let Some(opened) = &mut self.regular else { return Ok(false) };
        let now = self.file.metadata()?;
        // Clocks are coarse, so the end is checked whatever the version says.
        if FileVersion::new(&now) == opened.version && !at_end {
            return Ok(false);
        }
        opened.version = FileVersion::new(&now);
        if now.len() < opened.length
            || (opened.length > 0 && now.len() < self.file.stream_position()?)
        {
            return Ok(true);
        }
        Ok(opened.fingerprint.is_some()
            && Fingerprint::of_file(&self.file, opened.length) != opened.fingerprint)
    }
}

impl Read for FileReader {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(target)?;
        if self.was_truncated(read == 0)? {
            return Err(io::Error::other(truncated()));
        }
        Ok(read)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// How many bytes of `mapping` are resident, by the kernel's count.
    fn resident(mapping: &Mapping) -> usize {
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let (_, ours) = maps.split_once(mapping.path.to_str().unwrap()).unwrap();
        let kib = ours.split_once("Rss:").unwrap().1.split_whitespace().next().unwrap();
        kib.parse::<usize>().unwrap() << 10
    }

    #[test]
    fn a_pin_holds_back_only_what_is_before_it_and_that_goes_with_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![1; 4 * RELEASE_STEP]).unwrap();
        let metadata = file.as_file().metadata().unwrap();
        let mapping = Mapping::new(file.as_file(), &metadata, file.path()).unwrap();
        assert!(!mapping.bytes().contains(&0));
        mapping.pin(RELEASE_STEP);
        mapping.release_to(3 * RELEASE_STEP);
        assert_eq!(resident(&mapping), 2 * RELEASE_STEP);
        mapping.unpin();
        assert_eq!(resident(&mapping), RELEASE_STEP);
    }
}
