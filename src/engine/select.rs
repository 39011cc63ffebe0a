//! Keeping only some of the sorted records: unique keys, then the first of each tier, then the
//! first of all.
//!
//! A record that is dropped from any part of the input would be dropped from the whole, so the
//! selection is applied to every sorted batch and run, not just to the output.

use crate::memory::Buffer;
use crate::record::{Item, Tiering};

#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub unique: bool,
    pub per_tier: Option<(Tiering, u64)>,
    pub limit: Option<u64>,
}

impl Selection {
    pub fn is_active(&self) -> bool {
        self.unique || self.is_limited()
    }

    pub fn is_limited(&self) -> bool {
        self.per_tier.is_some() || self.limit.is_some()
    }
}

/// Keys at which a limit has been reached. A later record from there on cannot be kept.
#[derive(Default)]
pub struct Cutoffs {
    overall: Option<Vec<u8>>,
    /// By ascending rank.
    per_tier: Vec<(usize, Vec<u8>)>,
    tiering: Option<Tiering>,
}

impl Cutoffs {
    pub fn is_empty(&self) -> bool {
        self.overall.is_none() && self.per_tier.is_empty()
    }

    #[inline]
    pub fn admit(&self, key: &[u8]) -> bool {
        let tier_cutoff = |tiering: Tiering| {
            let found = self.per_tier.binary_search_by_key(&tiering.rank(key), |(rank, _)| *rank);
            found.ok().map(|at| &self.per_tier[at].1)
        };
        self.overall.as_ref().is_none_or(|cutoff| key < cutoff)
            && self.tiering.and_then(tier_cutoff).is_none_or(|cutoff| key < cutoff)
    }
}

/// A selection in the course of one sorted sequence.
pub struct Selector {
    selection: Selection,
    last_key: Option<Vec<u8>>,
    kept: u64,
    rank: usize,
    kept_in_tier: u64,
    pub cutoffs: Cutoffs,
}

/// Cutoffs only save time, so very many or very long ones are not worth their memory.
const MOST_CUTOFFS: usize = 4096;
const LONGEST_CUTOFF: usize = 1024;

impl Selector {
    pub fn new(selection: Selection) -> Self {
        let cutoffs =
            Cutoffs { tiering: selection.per_tier.map(|(it, _)| it), ..Cutoffs::default() };
        Self { selection, last_key: None, kept: 0, rank: 0, kept_in_tier: 0, cutoffs }
    }

    /// Removes from the next sorted items those that are not to be kept.
    pub fn thin(&mut self, items: &mut Buffer) {
        if !self.selection.is_active() {
            return;
        }
        let (mut read, mut written) = (0, 0);
        while let Some(item) = Item::header(&items[read..]) {
            let size = item.size();
            if self.keeps(item.key()) {
                items.copy_within(read..read + size, written);
                written += size;
            }
            read += size;
        }
        items.truncate(written);
    }

    /// Whether the next item, which has `key`, is to be kept.
    pub fn keeps(&mut self, key: &[u8]) -> bool {
        if Some(self.kept) == self.selection.limit {
            return false;
        }
        if self.selection.unique {
            if self.last_key.as_deref() == Some(key) {
                return false;
            }
            key.clone_into(self.last_key.get_or_insert_default());
        }
        if let Some((tiering, most)) = self.selection.per_tier {
            let rank = tiering.rank(key);
            if rank != self.rank {
                (self.rank, self.kept_in_tier) = (rank, 0);
            }
            if self.kept_in_tier == most {
                return false;
            }
            self.kept_in_tier += 1;
            let cutoffs = &mut self.cutoffs.per_tier;
            if self.kept_in_tier == most
                && cutoffs.len() < MOST_CUTOFFS
                && key.len() < LONGEST_CUTOFF
            {
                cutoffs.push((rank, key.to_vec()));
            }
        }
        self.kept += 1;
        if Some(self.kept) == self.selection.limit && key.len() < LONGEST_CUTOFF {
            self.cutoffs.overall = Some(key.to_vec());
        }
        true
    }
}
