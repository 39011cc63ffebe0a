//! Remembering the ranks of short cells.
//!
//! A column of tiers repeats a few spellings over and over. Remembering each as it stands, quotes,
//! spaces and letter case included, skips all the reading of it, with no branch on which it is.

use crate::table::packed_cell::PackedCell;

const SLOTS: usize = 512;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    cell: PackedCell,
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
    pub fn get(&self, cell: PackedCell) -> Option<usize> {
        let known = &self.slots[self.slot(cell)];
        (known.cell == cell).then_some(known.rank)
    }

    pub fn insert(&mut self, cell: PackedCell, rank: usize) {
        self.slots[self.slot(cell)] = Slot { cell, rank };
    }
}
