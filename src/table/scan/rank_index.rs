//! The ranks of a long list's short values, by their spelling.
//!
//! Such a list outgrows the cache. Unlike a general hash table, this one can be told what will be
//! asked of it next, so that the look-ups of many rows wait for memory together.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::cpu::prefetch;
use crate::key::Encoder;
use crate::memory::{Budget, Buffer, HUGE_PAGE};
use crate::table::scan::rank_cache::{LONGEST, PackedCell};

/// A longer list would push its values out of a memo faster than they came back.
const MOST_REMEMBERED: usize = 128;

/// A spelling and then its rank, or zeros.
type Slot = [u8; 20];
const FREE: PackedCell = PackedCell(0, 0);

#[inline(always)]
fn read(slot: &Slot) -> (PackedCell, usize) {
    let (words, rank) = (slot.as_chunks().0, slot.as_chunks().0[4]);
    let spelling = PackedCell(u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
    (spelling, u32::from_le_bytes(rank) as usize)
}

pub struct RankIndex {
    /// A value is in the first slot from its home on that was free.
    slots: Buffer,
    hasher: RandomState,
}

impl RankIndex {
    /// `None` where a memo does better, and where the budget has no room to spare.
    pub fn new(encoder: &Encoder, budget: &Budget) -> Option<Self> {
        let tiers = encoder.tiers().filter(|tiers| tiers.count() > MOST_REMEMBERED)?;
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
            tiers.values().filter(|it| (1..=LONGEST).contains(&it.len())).filter(is_literal)
        {
            let mut padded = [0; LONGEST + 1];
            padded[..value.len()].copy_from_slice(value);
            let rank = encoder.rank(tiers, tiers.find(value).ok()?);
            this.insert(PackedCell::of(&padded, 0..value.len())?, rank);
        }
        Some(this)
    }

    /// The few values that find no free slot before the end are left to the plain path.
    fn insert(&mut self, spelling: PackedCell, rank: usize) {
        let home = self.home(spelling);
        let slots: &mut [Slot] = self.slots.as_chunks_mut().0;
        if let Some(slot) = slots[home..].iter_mut().find(|slot| read(slot).0 == FREE) {
            slot[..8].copy_from_slice(&spelling.0.to_le_bytes());
            slot[8..16].copy_from_slice(&spelling.1.to_le_bytes());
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
    pub fn warm(&self, spelling: PackedCell) {
        let home = self.home(spelling);
        [home, home + 2].into_iter().for_each(|slot| prefetch(self.slots(), slot));
    }

    #[inline(always)]
    pub fn find(&self, spelling: PackedCell) -> Option<usize> {
        let mut slots = self.slots()[self.home(spelling)..].iter().map(read);
        let (found, rank) = slots.find(|&(it, _)| it == spelling || it == FREE)?;
        (found == spelling).then_some(rank)
    }
}
