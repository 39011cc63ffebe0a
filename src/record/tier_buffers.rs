//! The records that a scan deals out to a few tiers.

use std::ops::Range;

use crate::memory::Buffer;

const RANGE_LEN: usize = 8;

/// One buffer for each tier of the first key, by rank. For one chunk, they gain either copies of
/// its records or, once the scanner has started referring, the records' ranges in the chunk.
pub struct TierBuffers {
    pub buffers: Vec<Buffer>,
    /// Whether the engine can keep the chunk that is being scanned.
    pub may_refer: bool,
    /// Whether the scanner has taken that offer.
    pub refers: bool,
}

impl TierBuffers {
    pub fn new(count: usize) -> Self {
        let buffers = (0..count).map(|_| Buffer::new()).collect();
        Self { buffers, may_refer: false, refers: false }
    }

    /// For a scanner that wants to write ranges in place of records. Call it once a chunk.
    pub fn start_referring(&mut self) -> bool {
        self.refers = self.may_refer;
        self.refers
    }
}

#[inline(always)]
pub fn append_range(record: Range<usize>, buffer: &mut Buffer) {
    let bits = record.start as u64 | (record.end as u64) << 32;
    buffer.extend_first(bits.to_le_bytes(), RANGE_LEN);
}

/// The ranges that [`append_range`] has written.
#[inline(always)]
pub fn ranges(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    bytes.as_chunks::<RANGE_LEN>().0.iter().map(|&bits| {
        let bits = u64::from_le_bytes(bits);
        bits as u32 as usize..(bits >> 32) as usize
    })
}
