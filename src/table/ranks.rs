//! Finding the rank of a short cell's tier by the cell's bytes.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::cpu::prefetch;
use crate::key::Encoder;
use crate::memory::{Budget, Buffer, HUGE_PAGE, array_at};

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

/// A short cell as two machine words, for looking it up without a branch on its length.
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

const CACHE_SLOTS: usize = 512;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct CacheSlot {
    cell: PackedCell,
    rank: usize,
}

/// Remembering the ranks of short cells.
///
/// A column of tiers repeats a few spellings over and over. Remembering each as it stands, quotes,
/// spaces and letter case included, skips all the reading of it, with no branch on which it is.
pub struct RankCache {
    slots: Box<[CacheSlot; CACHE_SLOTS]>,
    /// Drawn for each chunk, so that two common values cannot fight over a slot for long.
    multiplier: u64,
}

impl RankCache {
    pub fn new() -> Self {
        Self {
            slots: Box::new([CacheSlot::default(); CACHE_SLOTS]),
            multiplier: fastrand::u64(..) | 1,
        }
    }

    #[inline(always)]
    fn slot(&self, PackedCell(low, high): PackedCell) -> usize {
        ((low ^ high.rotate_left(29)).wrapping_mul(self.multiplier) >> (64 - CACHE_SLOTS.ilog2()))
            as usize
    }

    #[inline(always)]
    pub fn get(&self, cell: PackedCell) -> Option<usize> {
        let known = &self.slots[self.slot(cell)];
        (known.cell == cell).then_some(known.rank)
    }

    pub fn insert(&mut self, cell: PackedCell, rank: usize) {
        self.slots[self.slot(cell)] = CacheSlot { cell, rank };
    }
}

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

/// The ranks of a long list's short values, by their bytes.
///
/// Such a list outgrows the cache. Unlike a general hash table, this one can be told what will be
/// asked of it next, so that the look-ups of many rows wait for memory together.
pub struct RankIndex {
    /// A value is in the first slot from its home on that was free.
    slots: Buffer,
    hasher: RandomState,
}

impl RankIndex {
    /// `None` where a cache does better, and where the budget has nothing to spare.
    pub fn new(encoder: &Encoder, budget: &Budget) -> Option<Self> {
        let tiers = encoder.tiers().filter(|tiers| tiers.values().len() > MAX_CACHED)?;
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
