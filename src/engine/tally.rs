//! Counted items, and the hash table that keeps repeated keys out of the sort.
//!
//! A counted item's payload is a little-endian `u64`, then the values to show for its key. Of the
//! items with one key, only the first is sure to have the values.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::memory::{Buffer, KIB, MIB, Plan};
use crate::record::{Item, Items, items};

const COUNT_LEN: usize = size_of::<u64>();
/// Longer keys go straight to the sort.
const MAX_KEY_LEN: usize = KIB;
/// A larger table would miss the cache as often as the sort does.
const MAX_TABLE_BYTES: usize = 16 * MIB;

/// The count and the values of a counted item.
#[inline]
pub fn count_and_values(item: Item<'_>) -> (u64, &[u8]) {
    let (count, values) = item.payload().bytes().split_first_chunk().expect("it was counted");
    (u64::from_le_bytes(*count), values)
}

#[inline]
fn push_counted(list: &mut Items, key: &[u8], count: u64, values: &[u8]) {
    let body = list.begin();
    list.bytes.extend(key);
    list.bytes.extend(&count.to_le_bytes());
    list.bytes.extend(values);
    list.finish(body, key.len(), key.len());
}

/// Replaces each run of equal keys in `sorted` with its first item, which gets the run's count.
pub fn sum_neighbours(sorted: &mut Buffer) {
    let mut read = 0;
    let mut written = 0;
    while let Some(first) = Item::header(&sorted[read..]) {
        let (mut sum, values) = count_and_values(first);
        let size = first.size();
        let count_start = size - values.len() - COUNT_LEN;
        let mut run_end = read + size;
        while let Some(next) = Item::header(&sorted[run_end..])
            && next.key() == first.key()
        {
            sum += count_and_values(next).0;
            run_end += next.size();
        }
        sorted.copy_within(read..read + size, written);
        sorted[written + count_start..][..COUNT_LEN].copy_from_slice(&sum.to_le_bytes());
        written += size;
        read = run_end;
    }
    sorted.truncate(written);
}

/// The keys that one thread has met lately, and how often each has come again.
///
/// A key's first record is passed on at once, in its place in the input, so that the values shown
/// do not depend on which thread scanned what. Its repeats follow later, as one item.
pub struct Tally {
    table: HashTable<Entry>,
    hasher: RandomState,
    keys: Buffer,
    /// The most bytes that the table and its keys take between chunks.
    capacity: usize,
}

struct Entry {
    key: Range<u32>,
    repeats: u64,
}

impl Entry {
    #[inline]
    fn key<'a>(&self, keys: &'a [u8]) -> &'a [u8] {
        &keys[self.key.start as usize..self.key.end as usize]
    }
}

impl Tally {
    pub fn new(plan: &Plan) -> Self {
        Self {
            table: HashTable::new(),
            hasher: RandomState::default(),
            keys: Buffer::new(),
            capacity: (plan.work / plan.threads / 8).min(plan.store / 16).min(MAX_TABLE_BYTES),
        }
    }

    /// Counts the `scanned` items, whose payloads are their values.
    pub fn add(&mut self, scanned: &Items, counted: &mut Items) {
        for (_, item) in items(&scanned.bytes) {
            let key = item.key();
            if key.len() > MAX_KEY_LEN || !self.is_repeat(key) {
                push_counted(counted, key, 1, item.payload().bytes());
            }
        }
        // A table is between half empty and full.
        if self.keys.len() + 2 * size_of::<Entry>() * self.table.len() > self.capacity {
            self.flush(counted);
        }
    }

    /// Counts `key` if it is in the table, and enters it if not.
    #[inline]
    fn is_repeat(&mut self, key: &[u8]) -> bool {
        let Self { table, hasher, keys, .. } = self;
        let hash = hasher.hash_one(key);
        if let Some(entry) = table.find_mut(hash, |entry| entry.key(keys) == key) {
            entry.repeats += 1;
            return true;
        }
        let start = keys.len() as u32;
        keys.extend(key);
        let entry = Entry { key: start..keys.len() as u32, repeats: 0 };
        table.insert_unique(hash, entry, |entry| hasher.hash_one(entry.key(keys)));
        false
    }

    /// Passes on the repeats, and empties the table.
    pub fn flush(&mut self, counted: &mut Items) {
        for entry in self.table.drain().filter(|entry| entry.repeats > 0) {
            push_counted(counted, entry.key(&self.keys), entry.repeats, b"");
        }
        self.keys.clear();
    }
}
