//! A short cell as two machine words, for looking it up without a branch on its length.

use std::ops::Range;

use crate::memory::array_at;

/// The sixteenth byte holds the length.
pub const MAX_LEN: usize = 15;

const FIRST_BYTES: [[u64; 2]; MAX_LEN + 1] = {
    let mut masks = [[0; 2]; MAX_LEN + 1];
    let mut len = 0;
    while len <= MAX_LEN {
        let mask = (1u128 << (8 * len)) - 1;
        masks[len] = [mask as u64, (mask >> 64) as u64];
        len += 1;
    }
    masks
};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct PackedCell(pub u64, pub u64);

impl PackedCell {
    /// `None` for a cell that is empty, long, or at the very end of the chunk.
    #[inline(always)]
    pub fn of(chunk: &[u8], cell: Range<usize>) -> Option<Self> {
        let len = cell.end.wrapping_sub(cell.start);
        let masks = FIRST_BYTES.get(len).filter(|_| len > 0)?;
        let &[low, high] = array_at::<16>(chunk, cell.start)?.as_chunks().0 else { return None };
        let [low, high] = [u64::from_le_bytes(low) & masks[0], u64::from_le_bytes(high) & masks[1]];
        Some(Self(low, high | (len as u64) << 56))
    }
}
