//! The boundaries between buckets, and finding an item's bucket.
//!
//! They come from a sample of all the items, so no order or skew of the input unbalances the
//! buckets. Equal keys are told apart by their position, so even one repeated key is spread evenly.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::sample::boundaries;
use crate::cpu::{AHEAD, prefetch};
use crate::record::{Item, ItemHeader};

pub const MOST_BUCKETS: usize = 4096;
/// Searches are run side by side, since each step of one waits for the step before.
const INTERLEAVED: usize = 4;

/// A chunk's number and an offset in it: this sorts as the input did.
type Position = (u32, u32);

/// What some chunks have in each bucket.
pub struct BucketTotals {
    pub bytes: [u32; MOST_BUCKETS],
    pub items: [u32; MOST_BUCKETS],
}

pub struct Splitters {
    /// The first key of every bucket but the first.
    keys: Vec<(Vec<u8>, Position)>,
    /// Their first words of eight bytes, padded with the largest word.
    words: Box<[u64; MOST_BUCKETS]>,
    /// For each key, how many from there on share its word.
    ties: Vec<usize>,
    /// Their next two words, which settle most ties.
    next_words: Vec<u128>,
}

impl Splitters {
    /// Each sample is bytes that start with an item, and its position.
    pub fn choose<'a>(
        samples: impl Iterator<Item = (&'a [u8], Position)>,
        most_buckets: usize,
    ) -> Self {
        let keyed = |(bytes, position)| {
            let item = Item::first(bytes);
            (item.key_word(0), next_words(item), item.key(), position)
        };
        let chosen =
            boundaries(&samples.collect::<Vec<_>>(), |a, b| a.1 == b.1, keyed, most_buckets);

        let mut splitters = Self {
            keys: Vec::new(),
            words: Box::new([u64::MAX; MOST_BUCKETS]),
            ties: Vec::new(),
            next_words: Vec::new(),
        };
        for (at, &(word, next_words, key, position)) in chosen.iter().enumerate() {
            splitters.keys.push((key.to_vec(), position));
            splitters.words[at] = word;
            splitters.ties.push(chosen[at..].partition_point(|other| other.0 == word));
            splitters.next_words.push(next_words);
        }
        splitters
    }

    pub fn bucket_count(&self) -> usize {
        self.keys.len() + 1
    }

    /// Appends to `buckets` the bucket of each item in the first `len` of `bytes`, which are the
    /// chunk numbered `chunk`, and adds the item to that bucket's totals.
    #[inline(never)]
    pub fn classify(
        &self,
        chunk: u32,
        bytes: &[u8],
        len: usize,
        buckets: &mut Vec<u16>,
        totals: &mut BucketTotals,
    ) {
        const BATCH: usize = 64 * INTERLEAVED;
        let mut words = [0; BATCH];
        let mut starts = [0; BATCH + 1];
        let mut found = [0; BATCH];
        let mut tied = [0; BATCH];
        let mut offset = 0;
        while offset < len {
            let mut count = 0;
            while count < BATCH && offset < len {
                prefetch(bytes, offset + AHEAD);
                let item = ItemHeader::at(bytes, offset);
                words[count] = item.first_word;
                starts[count] = offset as u32;
                offset += item.size;
                count += 1;
            }
            starts[count] = offset as u32;
            let searches = words[..count.next_multiple_of(INTERLEAVED)].as_chunks().0;
            for (found, words) in found.as_chunks_mut().0.iter_mut().zip(searches) {
                *found = self.count_below(words);
            }
            // Listing the ties first spares a branch that would often be mispredicted.
            let mut tie_count = 0;
            for i in 0..count {
                tied[tie_count % BATCH] = i as u8;
                tie_count +=
                    usize::from(self.words[usize::from(found[i]) % MOST_BUCKETS] == words[i]);
            }
            for i in tied[..tie_count].iter().map(|&i| usize::from(i)) {
                found[i] += self.break_tie(found[i].into(), bytes, (chunk, starts[i]));
            }
            for i in 0..count {
                let bucket = usize::from(found[i]) % MOST_BUCKETS;
                totals.bytes[bucket] += starts[i + 1] - starts[i];
                totals.items[bucket] += 1;
            }
            buckets.extend_from_slice(&found[..count]);
        }
    }

    /// For each word, how many splitters have a smaller one.
    #[inline(always)]
    fn count_below(&self, words: &[u64; INTERLEAVED]) -> [u16; INTERLEAVED] {
        let mut below = [0; INTERLEAVED];
        // Written out, the steps need no bounds checks.
        macro_rules! halve {
            ($($step:literal)*) => {$(
                if $step <= self.keys.len() {
                    for (below, &word) in below.iter_mut().zip(words) {
                        let is_past = self.words[*below + $step - 1] < word;
                        *below = select_unpredictable(is_past, *below + $step, *below);
                    }
                }
            )*};
        }
        const { assert!(MOST_BUCKETS == 2 * 2048) };
        halve!(2048 1024 512 256 128 64 32 16 8 4 2 1);
        below.map(|count| count as u16)
    }

    /// How many of the splitters that share the word at `first` do not come after the item.
    #[inline]
    fn break_tie(&self, first: usize, bytes: &[u8], position: Position) -> u16 {
        let item = Item::first(&bytes[position.1 as usize..]);
        let count = self.ties.get(first).copied().unwrap_or(0);
        let own = next_words(item);
        let tied = &self.next_words[first..][..count];
        let below = tied.partition_point(|&other| other < own);
        // Clamping spares a branch on which side the item fell.
        if tied.get(below.min(count.wrapping_sub(1))) != Some(&own) {
            return below as u16;
        }
        let rest = &self.keys[first + below..first + count];
        let within = rest.partition_point(|(splitter, at)| match splitter[..].cmp(item.key()) {
            Ordering::Equal => *at <= position,
            Ordering::Less => true,
            Ordering::Greater => false,
        });
        (below + within) as u16
    }
}

#[inline(always)]
fn next_words(item: Item) -> u128 {
    u128::from(item.key_word(8)) << 64 | u128::from(item.key_word(16))
}
