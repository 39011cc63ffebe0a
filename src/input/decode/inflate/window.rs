//! The latest text of a stream, which matches are copied from.

use crate::memory::KIB;

/// How far back a match may reach.
const HISTORY: usize = 32 * KIB;
/// No symbol starts past this, so that a position fits in a `u16`.
pub const FULL: usize = 2 * HISTORY - KIB;
/// How much is copied at a time, whatever a match's length.
pub const COPY: usize = 32;

pub type Bytes = [u8; 2 * HISTORY + COPY];

pub struct Window {
    pub bytes: Box<Bytes>,
    pub len: usize,
}

impl Window {
    pub fn new() -> Self {
        Self { bytes: Box::new([0; _]), len: 0 }
    }

    /// Drops what no match can reach, once there is no more room.
    pub fn slide(&mut self) {
        if self.len >= FULL {
            self.bytes.copy_within(self.len - HISTORY..self.len, 0);
            self.len = HISTORY;
        }
    }
}

/// Writes at `at` the `len` bytes from `distance` before it, and perhaps some rubbish after them.
#[inline(always)]
pub fn copy_match(bytes: &mut Bytes, at: usize, distance: usize, len: usize) {
    if len <= distance.min(COPY) {
        let [from, to] = [at - distance, at].map(|place| usize::from(place as u16));
        bytes.copy_within(from..from + COPY, to);
    } else {
        copy_long(bytes, at, distance, len);
    }
}

#[inline(never)]
fn copy_long(bytes: &mut Bytes, mut at: usize, mut distance: usize, len: usize) {
    let end = at + len;
    while at < end {
        bytes.copy_within(at - distance..at - distance + COPY, at);
        at += distance.min(COPY);
        // A match that overlaps itself repeats, so twice the distance gives the same.
        if distance < COPY {
            distance *= 2;
        }
    }
}
