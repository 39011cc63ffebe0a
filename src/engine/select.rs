//! Keeping only some of the sorted records: unique keys, then the first of each tier, then the
//! first of all.
//!
//! A record that is dropped from any part of the input would be dropped from the whole, so the
//! selection is applied to every sorted batch and run, not just to the output.

use foldhash::HashMap;

use crate::memory::{Buffer, KIB, MIB};
use crate::record::{Item, Tiering, group_key};

/// The part of a key that tells its tier: the first of the order's keys, or the first few.
#[derive(Clone, Copy)]
pub enum TierKey {
    /// The rank of a listed tier.
    Listed(Tiering),
    /// Each distinct group is a tier. Keys end in its length, as a big-endian `u32`.
    Unlisted,
}

impl TierKey {
    pub fn new(tiering: Option<Tiering>) -> Self {
        tiering.map_or(Self::Unlisted, Self::Listed)
    }

    #[inline]
    pub fn of(self, key: &[u8]) -> &[u8] {
        match self {
            Self::Listed(tiering) => &key[..tiering.key_len()],
            Self::Unlisted => group_key(key),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub unique: bool,
    pub per_tier: Option<(TierKey, u64)>,
    pub limit: Option<u64>,
}

impl Selection {
    pub fn is_active(&self) -> bool {
        self.unique || self.is_limited()
    }

    /// Whether far fewer items may come out than go in.
    pub fn is_limited(&self) -> bool {
        self.per_tier.is_some() || self.limit.is_some()
    }
}

/// Cutoffs only save time, so very many or very long ones are not worth their memory.
const MAX_CUTOFF_BYTES: usize = MIB;
const MAX_CUTOFF_LEN: usize = KIB;
/// A map entry and its two allocations.
const CUTOFF_OVERHEAD: usize = 128;

/// Keys at which a limit has been reached. A later record from there on cannot be kept.
#[derive(Default)]
pub struct Cutoffs {
    overall: Option<Vec<u8>>,
    tier_key: Option<TierKey>,
    per_tier: HashMap<Box<[u8]>, Box<[u8]>>,
    per_tier_bytes: usize,
}

impl Cutoffs {
    pub fn is_empty(&self) -> bool {
        self.overall.is_none() && self.per_tier.is_empty()
    }

    #[inline]
    pub fn admit(&self, key: &[u8]) -> bool {
        if self.overall.as_deref().is_some_and(|cutoff| key >= cutoff) {
            return false;
        }
        let Some(tier_key) = self.tier_key else { return true };
        self.per_tier.get(tier_key.of(key)).is_none_or(|cutoff| key < &**cutoff)
    }

    fn close_tier(&mut self, tier_key: TierKey, last_key: &[u8]) {
        if last_key.len() < MAX_CUTOFF_LEN && self.per_tier_bytes < MAX_CUTOFF_BYTES {
            self.tier_key = Some(tier_key);
            self.per_tier.insert(tier_key.of(last_key).into(), last_key.into());
            self.per_tier_bytes += 2 * last_key.len() + CUTOFF_OVERHEAD;
        }
    }
}

/// A selection in the course of one sorted sequence.
pub struct Selector {
    selection: Selection,
    /// A key of the present tier, and under `unique` the latest one.
    last_key: Option<Vec<u8>>,
    kept: u64,
    kept_in_tier: u64,
    pub cutoffs: Cutoffs,
}

impl Selector {
    pub fn new(selection: Selection) -> Self {
        Self { selection, last_key: None, kept: 0, kept_in_tier: 0, cutoffs: Cutoffs::default() }
    }

    /// Removes from the next sorted items those that are not to be kept.
    pub fn filter(&mut self, items: &mut Buffer) {
        if !self.selection.is_active() {
            return;
        }
        let mut read = 0;
        let mut written = 0;
        while let Some(item) = Item::header(&items[read..]) {
            let size = item.size();
            if self.keeps(item.key()) {
                if written < read {
                    items.copy_within(read..read + size, written);
                }
                written += size;
            }
            read += size;
        }
        items.truncate(written);
    }

    /// Whether the next item, which has `key`, is to be kept.
    pub fn keeps(&mut self, key: &[u8]) -> bool {
        let Selection { unique, per_tier, limit } = self.selection;
        let last_key = self.last_key.as_deref();
        if Some(self.kept) == limit || (unique && last_key == Some(key)) {
            return false;
        }
        let starts_tier = per_tier.is_some_and(|(tier_key, _)| {
            last_key.is_none_or(|last_key| tier_key.of(last_key) != tier_key.of(key))
        });
        if unique || starts_tier {
            key.clone_into(self.last_key.get_or_insert_default());
        }
        if let Some((tier_key, tier_limit)) = per_tier {
            if starts_tier {
                self.kept_in_tier = 0;
            }
            if self.kept_in_tier == tier_limit {
                return false;
            }
            self.kept_in_tier += 1;
            if self.kept_in_tier == tier_limit {
                self.cutoffs.close_tier(tier_key, key);
            }
        }
        self.kept += 1;
        if Some(self.kept) == limit && key.len() < MAX_CUTOFF_LEN {
            self.cutoffs.overall = Some(key.to_vec());
        }
        true
    }
}
