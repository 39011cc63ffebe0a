//! The ranks of a long list's short values, by their bytes.
//!
//! Such a list outgrows the cache. Unlike a general hash table, this one can be told what will be
//! asked of it next, so that the look-ups of many rows wait for memory together.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::packed_cell::{MAX_LEN, PackedCell};
use crate::cpu::prefetch;
use crate::key::Encoder;
use crate::memory::{Budget, Buffer, HUGE_PAGE};

/// A longer list would push its values out of a cache faster than they came back.
const MAX_CACHED: usize = 128;

/// A cell and then its rank, or zeros.
type Slot = [u8; 20];
const FREE: PackedCell = PackedCell(0, 0);

#[inline(always)]
fn read(slot: &Slot) -> (PackedCell, usize) {
    let words = slot.as_chunks().0;
    let rank = slot.as_chunks().0[4];
    let cell = PackedCell(u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
    (cell, u32::from_le_bytes(rank) as usize)
}

pub struct RankIndex {
    /// A value is in the first slot from its home on that was free.
    slots: Buffer,
    hasher: RandomState,
}

impl RankIndex {
    /// `None` where a cache does better, and where the budget has no room to spare.
    pub fn new(encoder: &Encoder, budget: &Budget) -> Option<Self> {
        let tiers = encoder.tiers().filter(|tiers| tiers.count() > MAX_CACHED)?;
        let bytes = 3 * tiers.values().len() * size_of::<Slot>();
        let bytes = if bytes > HUGE_PAGE / 2 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        if !budget.try_spare(bytes) {
            return None;
        }
        let mut slots = Buffer::slab(bytes, true).ok()?;
        slots.advance(bytes);
        let mut this = Self { slots, hasher: RandomState::default() };
        // With a quote or a control character, the value would not be what the cell says.
        let is_literal = |value: &&[u8]| value.iter().all(|&byte| byte >= b' ' && byte != b'"');
        for value in
            tiers.values().filter(|value| (1..=MAX_LEN).contains(&value.len())).filter(is_literal)
        {
            let mut padded = [0; MAX_LEN + 1];
            padded[..value.len()].copy_from_slice(value);
            let rank = encoder.rank(tiers, tiers.find(value).ok()?);
            this.insert(PackedCell::of(&padded, 0..value.len())?, rank);
        }
        Some(this)
    }

    /// The few values that find no free slot before the end are left to the plain path.
    fn insert(&mut self, cell: PackedCell, rank: usize) {
        let home = self.home(cell);
        let slots: &mut [Slot] = self.slots.as_chunks_mut().0;
        if let Some(slot) = slots[home..].iter_mut().find(|slot| read(slot).0 == FREE) {
            slot[..8].copy_from_slice(&cell.0.to_le_bytes());
            slot[8..16].copy_from_slice(&cell.1.to_le_bytes());
            slot[16..].copy_from_slice(&(rank as u32).to_le_bytes());
        }
    }

    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        self.slots.as_chunks().0
    }

    #[inline(always)]
    fn home(&self, PackedCell(low, high): PackedCell) -> usize {
        let hash = self.hasher.hash_one((low, high));
        ((u128::from(hash) * self.slots().len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, cell: PackedCell) {
        let home = self.home(cell);
        prefetch(self.slots(), home);
        prefetch(self.slots(), home + 2);
    }

    #[inline(always)]
    pub fn get(&self, cell: PackedCell) -> Option<usize> {
        let mut slots = self.slots()[self.home(cell)..].iter().map(read);
        let (found, rank) = slots.find(|&(found, _)| found == cell || found == FREE)?;
        (found == cell).then_some(rank)
    }
}
