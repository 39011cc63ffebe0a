//! Writing a large batch to a file on all threads at once.
//!
//! A file takes one write at a time. So while one thread writes a segment of the batch, the others
//! map theirs and copy into them, which costs more but needs no turn.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;

use memmap2::MmapOptions;
use rayon::prelude::*;

use super::parts::Parts;
use crate::memory::HUGE_PAGE;
use crate::os;

/// One huge page, which is all that a thread has mapped at a time.
pub const SEGMENT: u64 = HUGE_PAGE as u64;
/// With fewer segments, the threads would mostly wait for each other.
const MIN_SEGMENTS: u64 = 4;

pub fn is_worthwhile(len: u64) -> bool {
    len >= MIN_SEGMENTS * SEGMENT && rayon::current_num_threads() > 1
}

pub struct MappableFile<'a> {
    /// Its position may be shared with other processes.
    inherited: &'a File,
    own: File,
}

impl<'a> MappableFile<'a> {
    pub fn reopen(file: &'a File) -> Option<Self> {
        os::reopen_for_mapping(file).map(|own| Self { inherited: file, own })
    }

    /// Writes the first `len` bytes of `parts` at the file's position.
    pub fn write(mut self, parts: &Parts, len: u64) -> io::Result<()> {
        // One step takes the range, as a plain write would, so that other writers go after it.
        let end = self.inherited.seek(SeekFrom::Current(len as i64))?;
        let start = end - len;
        let may_map = os::lengthen(&self.own, start, len);
        let turn = Mutex::new(&self.own);
        (start / SEGMENT..end.div_ceil(SEGMENT)).par_bridge().try_for_each(|segment| {
            let from = (segment * SEGMENT).max(start);
            let to = ((segment + 1) * SEGMENT).min(end);
            let range = from - start..to - start;
            let turn = if may_map && to - from == SEGMENT {
                turn.try_lock().ok()
            } else {
                Some(crate::parallel::lock(&turn))
            };
            match turn {
                Some(mut file) => {
                    file.seek(SeekFrom::Start(from))?;
                    parts.write(range, *file)
                }
                None => copy_into(&self.own, from, parts, range),
            }
        })
    }
}

fn copy_into(file: &File, offset: u64, parts: &Parts, range: Range<u64>) -> io::Result<()> {
    let len = (range.end - range.start) as usize;
    // SAFETY: the range was just claimed, and no other thread has this segment of it. The caller
    // opted in through `Options::map_unchanging_files`, so nothing else changes the file.
    let mut map = unsafe { MmapOptions::new().offset(offset).len(len).map_mut(file)? };
    #[cfg(target_os = "linux")]
    for advice in [memmap2::Advice::HugePage, memmap2::Advice::PopulateWrite] {
        // Without it, pages are only slower to come.
        let _ = map.advise(advice);
    }
    parts.write(range, &mut map[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_takes_its_part_and_leaves_the_rest() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "..........").unwrap();
        copy_into(file.as_file(), 3, &Parts::new([&b"abc"[..], b"defg"]), 2..6).unwrap();
        assert_eq!(std::fs::read(&file).unwrap(), b"...cdef...");
    }
}
