//! What makes records one group, and which of them stands for it.

use std::hash::BuildHasher;

use crate::engine::select::{Selection, TierKey};
use crate::memory::Span;
use crate::record::{Item, Items};

/// A record's place in the input: the number of its chunk, then its own number in that chunk.
pub type Position = u64;

/// No chunk has more records than the longest record has bytes.
const RECORD_BITS: u32 = 28;

#[inline(always)]
pub fn position(chunk: u64, record: u32) -> Position {
    chunk << RECORD_BITS | u64::from(record)
}

/// The numbers of the chunk and of the record.
#[inline(always)]
pub fn position_parts(position: Position) -> (u64, usize) {
    (position >> RECORD_BITS, position as usize % (1 << RECORD_BITS))
}

#[derive(Clone, Copy)]
pub enum Grouping {
    /// The first record of each key.
    Unique,
    /// The record that sorts first in each tier.
    FirstOfTier(TierKey),
    /// The number of records of each key, and the first one's payload. The keys may be wanted
    /// `in_order`.
    Count { in_order: bool },
    /// Where the first or the last record of each key is, and whether there are others.
    Positions { last: bool },
}

/// A group, as far as it has been seen.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub count: u64,
    /// Of the record that stands for it.
    pub position: Position,
    pub item: Item<'a>,
}

impl Grouping {
    /// The grouping that does the work of `selection`, if that keeps one record of each group. An
    /// overall limit is better served by its cutoff.
    pub fn serving(selection: &Selection) -> Option<Self> {
        match *selection {
            Selection { limit: Some(_), .. } => None,
            Selection { per_tier: Some((tier_key, 1)), .. } => Some(Self::FirstOfTier(tier_key)),
            Selection { per_tier: None, unique: true, .. } => Some(Self::Unique),
            Selection { .. } => None,
        }
    }

    #[inline(always)]
    pub fn shared(self, item: Item<'_>) -> Shared<'_> {
        let key = item.key_span();
        Shared(match self {
            Self::FirstOfTier(tier_key) => key.part(0..tier_key.of(key.bytes()).len()),
            Self::Unique | Self::Count { .. } | Self::Positions { .. } => key,
        })
    }

    /// Whether the record of `new` takes the place of that of `old`.
    #[inline(always)]
    pub fn replaces(self, new: &Group, old: &Group) -> bool {
        match self {
            Self::FirstOfTier(tier_key) => {
                // The word after the tier nearly always decides.
                let depth = tier_key.of(new.item.key()).len();
                let by_keys =
                    || (new.item.key(), new.position).cmp(&(old.item.key(), old.position));
                new.item.key_word(depth).cmp(&old.item.key_word(depth)).then_with(by_keys).is_lt()
            }
            Self::Positions { last: true } => new.position > old.position,
            Self::Unique | Self::Count { .. } | Self::Positions { .. } => {
                new.position < old.position
            }
        }
    }

    /// Whether the count of a group has to go on from `count`.
    #[inline(always)]
    pub fn counts_past(self, count: u64) -> bool {
        matches!((self, count), (Self::Count { .. }, _) | (Self::Positions { .. }, 1))
    }

    /// Whether the sort could do the job alone, from the records' own items.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Unique | Self::FirstOfTier(_))
    }

    pub fn keeps_payloads(self) -> bool {
        !matches!(self, Self::Positions { .. })
    }

    /// A line that is counted is told by its key.
    #[inline(always)]
    pub fn keeps_payload_of(self, item: Item) -> bool {
        self.is_optional() || (self.keeps_payloads() && !item.is_own_key())
    }

    /// Appends the item that stands for `group` in the sort. That is a record's own, or a [`Total`].
    #[inline]
    pub fn push(self, group: Group, list: &mut Items) {
        if self.is_optional() {
            return list.push(group.item);
        }
        let total = Total::of(group);
        let payload = if self.keeps_payload_of(group.item) { total.payload } else { &[] };
        Total { payload, ..total }.push(list);
    }
}

/// The part of a key that all the records of a group have.
#[derive(Clone, Copy)]
pub struct Shared<'a>(Span<'a>);

/// For each length of a short key, the bits of a little-endian number that it fills.
const FILLED: [u128; 17] = {
    let mut masks = [u128::MAX; 17];
    let mut len = 0;
    while len < 16 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

impl Shared<'_> {
    /// A short one as a number, which spares all branching on its length.
    #[inline(always)]
    fn short(self) -> Option<u128> {
        Some(FILLED.get(self.0.len())? & u128::from_le_bytes(self.0.load()))
    }

    #[inline(always)]
    pub fn hash(self, hasher: &impl BuildHasher) -> u64 {
        match self.short() {
            Some(number) => hasher.hash_one(number),
            None => hasher.hash_one(self.0.bytes()),
        }
    }
}

impl PartialEq for Shared<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self.short(), other.short()) {
            (Some(own), Some(others)) => own == others && self.0.len() == other.0.len(),
            _ => self.0.bytes() == other.0.bytes(),
        }
    }
}

/// All the records of one key.
#[derive(Clone, Copy)]
pub struct Total<'a> {
    pub key: &'a [u8],
    pub count: u64,
    pub position: Position,
    pub payload: &'a [u8],
}

impl<'a> Total<'a> {
    #[inline]
    pub fn of(Group { count, position, item }: Group<'a>) -> Self {
        Self { key: item.key(), count, position, payload: item.payload().bytes() }
    }

    /// Appends it as an item whose payload starts with the count and the position.
    #[inline(always)]
    pub fn push(self, list: &mut Items) {
        let body = list.begin();
        list.bytes.extend(self.key);
        list.bytes.extend([self.count, self.position].map(u64::to_le_bytes).as_flattened());
        if !self.payload.is_empty() {
            list.bytes.extend(self.payload);
        }
        list.finish(body, self.key.len(), self.key.len());
    }

    /// Reads what [`Self::push`] has written.
    #[inline]
    pub fn read(item: Item<'a>) -> Self {
        let (count, rest) = item.payload().bytes().split_first_chunk().expect("it was counted");
        let (position, payload) = rest.split_first_chunk().expect("it was counted");
        let [count, position] = [*count, *position].map(u64::from_le_bytes);
        Self { key: item.key(), count, position, payload }
    }
}
