//! Telling a file that was truncated and has grown again from one that has only grown.
//!
//! Log rotation does the first, and the length alone does not show it. But any cut takes the bytes
//! where the file used to end, and what stands there afterwards is zeros or other text.

use std::fs::File;
use std::hash::BuildHasher;

use crate::memory::KIB;
use crate::os;

const SAMPLE: usize = 4 * KIB;

/// A hash of the first and the last bytes of a file, up to a given length.
#[derive(PartialEq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let len = bytes.len().min(SAMPLE);
        Self::of_ends(&bytes[..len], &bytes[bytes.len() - len..])
    }

    /// `None` if the first `length` bytes of `file` cannot be read.
    pub fn of_file(file: &File, length: u64) -> Option<Self> {
        // Elsewhere, reading at an offset would move the file's position.
        if !cfg!(unix) {
            return None;
        }
        let len = length.min(SAMPLE as u64) as usize;
        let mut head = [0; SAMPLE];
        let mut tail = [0; SAMPLE];
        os::read_at(file, &mut head[..len], 0).ok()?;
        os::read_at(file, &mut tail[..len], length - len as u64).ok()?;
        Some(Self::of_ends(&head[..len], &tail[..len]))
    }

    fn of_ends(head: &[u8], tail: &[u8]) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one((head, tail)))
    }
}
