//! Reading anywhere in a file that is stored as it is read.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::line_ends::LineEnds;
use super::opener::Meter;
use crate::error::{Error, Result};
use crate::memory::KIB;
use crate::os;

const BLOCK: usize = 256 * KIB;

#[derive(Clone)]
pub struct PlainFile {
    pub(super) file: Arc<File>,
    pub(super) name: String,
    pub(super) meter: Meter,
    /// Where the bytes that its source has not yet given out begin, and where the file ends.
    pub rest: Range<u64>,
}

impl PlainFile {
    /// Fills `target` from `offset` on, and counts that as input.
    pub fn read(&self, target: &mut [u8], offset: u64) -> Result<()> {
        self.meter.add(target.len());
        self.read_at(target, offset).map_err(|error| Error::io("read", &self.name, error))
    }

    fn read_at(&self, target: &mut [u8], offset: u64) -> io::Result<()> {
        // Windows moves the position that the source reads from.
        let position = (&*self.file).stream_position()?;
        os::read_at(&self.file, target, offset)?;
        (&*self.file).seek(SeekFrom::Start(position)).map(drop)
    }

    /// The lines from the start of the rest up to `end`, where a line starts.
    pub fn lines_before(&self, end: u64, ends: LineEnds) -> Arc<UnreadLines> {
        let file = Self { rest: self.rest.start..end, ..self.clone() };
        Arc::new(UnreadLines { file, ends, count: OnceLock::new() })
    }
}

/// Lines that were jumped over. They are counted only if a message needs a line's number.
pub struct UnreadLines {
    file: PlainFile,
    ends: LineEnds,
    count: OnceLock<u64>,
}

impl UnreadLines {
    pub fn count(&self) -> u64 {
        *self.count.get_or_init(|| {
            let Range { start, end } = self.file.rest;
            let mut block = vec![0; BLOCK];
            let mut count = 0;
            let mut follows_return = false;
            for offset in (start..end).step_by(BLOCK) {
                let block = &mut block[..(end - offset).min(BLOCK as u64) as usize];
                // The message that is being made matters more than this failure.
                if self.file.read_at(block, offset).is_err() {
                    break;
                }
                count += self.ends.count(block) - u64::from(follows_return && block[0] == b'\n');
                follows_return = self.ends == LineEnds::Cr && block.ends_with(b"\r");
            }
            count
        })
    }
}
