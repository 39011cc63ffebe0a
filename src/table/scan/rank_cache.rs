//! Remembering the ranks of short cells.
//!
//! A column of tiers repeats a few spellings over and over. Remembering each as it stands, quotes,
//! spaces and letter case included, skips all the reading of it, with no branch on which it is.

use crate::memory::array_at;

const SLOTS: usize = 512;
/// The sixteenth byte holds the length.
pub const LONGEST: usize = 15;

const FIRST_BYTES: [[u64; 2]; LONGEST + 1] = {
    let (mut masks, mut len) = ([[0; 2]; LONGEST + 1], 0);
    while len <= LONGEST {
        let mask = (1u128 << (8 * len)) - 1;
        masks[len] = [mask as u64, (mask >> 64) as u64];
        len += 1;
    }
    masks
};

/// A cell's bytes and length, as two machine words.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PackedCell(pub u64, pub u64);

impl PackedCell {
    /// `None` for a cell that is empty, long, or at the very end of the chunk.
    #[inline(always)]
    pub fn of(chunk: &[u8], cell: std::ops::Range<usize>) -> Option<Self> {
        let len = cell.end.wrapping_sub(cell.start);
        let masks = FIRST_BYTES.get(len).filter(|_| len > 0)?;
        let &[low, high] = array_at::<16>(chunk, cell.start)?.as_chunks().0 else { return None };
        let [low, high] = [u64::from_le_bytes(low) & masks[0], u64::from_le_bytes(high) & masks[1]];
        Some(Self(low, high | (len as u64) << 56))
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    spelling: PackedCell,
    rank: usize,
}

pub struct RankCache {
    slots: Box<[Slot; SLOTS]>,
    /// Drawn for each chunk, so that two common values cannot fight over a slot for long.
    multiplier: u64,
}

impl RankCache {
    pub fn new() -> Self {
        Self { slots: Box::new([Slot::default(); SLOTS]), multiplier: fastrand::u64(..) | 1 }
    }

    #[inline(always)]
    fn slot(&self, PackedCell(low, high): PackedCell) -> usize {
        ((low ^ high.rotate_left(29)).wrapping_mul(self.multiplier) >> (64 - SLOTS.ilog2()))
            as usize
    }

    #[inline(always)]
    pub fn recall(&self, spelling: PackedCell) -> Option<usize> {
        let known = &self.slots[self.slot(spelling)];
        (known.spelling == spelling).then_some(known.rank)
    }

    pub fn learn(&mut self, spelling: PackedCell, rank: usize) {
        self.slots[self.slot(spelling)] = Slot { spelling, rank };
    }
}
