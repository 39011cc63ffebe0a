//! The boundaries between buckets, and finding an item's bucket.
//!
//! They come from a sample of all the items, so no order or skew of the input unbalances the
//! buckets. Equal keys are told apart by their position, so even one repeated key is spread evenly.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use crate::cpu::{AHEAD, prefetch};
use crate::engine::sort::sample::boundaries;
use crate::record::{Item, ItemHeader};

pub const MOST_BUCKETS: usize = 4096;
/// Searches are run side by side, since each step of one waits for the step before.
const ABREAST: usize = 4;

/// A piece's number and an offset in it: this sorts as the input did.
type Position = (u32, u32);

pub struct Splitters {
    /// The first key of every bucket but the first.
    keys: Vec<(Vec<u8>, Position)>,
    /// Their first windows, padded with the largest window.
    windows: Box<[u64; MOST_BUCKETS]>,
    /// For each key, how many from there on share its window.
    ties: Vec<usize>,
    /// Their next two windows, which settle most ties.
    sequels: Vec<u128>,
}

impl Splitters {
    /// Each sample is bytes that start with an item, and its position.
    pub fn choose<'a>(
        samples: impl Iterator<Item = (&'a [u8], Position)>,
        most_buckets: usize,
    ) -> Self {
        let keyed = |(bytes, position)| {
            let item = Item::first(bytes);
            (item.key_word(0), sequel(item), item.key(), position)
        };
        let chosen =
            boundaries(&samples.collect::<Vec<_>>(), |a, b| a.1 == b.1, keyed, most_buckets);

        let windows =
            Box::new(std::array::from_fn(|at| chosen.get(at).map_or(u64::MAX, |it| it.0)));
        let ties = (0..chosen.len())
            .map(|at| chosen[at..].partition_point(|it| it.0 == windows[at]))
            .collect();
        let sequels = chosen.iter().map(|it| it.1).collect();
        let keys = chosen.into_iter().map(|(.., key, position)| (key.to_vec(), position)).collect();
        Self { keys, windows, ties, sequels }
    }

    pub fn bucket_count(&self) -> usize {
        self.keys.len() + 1
    }

    /// Appends to `buckets` the bucket of each item in the first `len` of `bytes`, which are the
    /// piece numbered `piece`, and adds the item's size to that bucket's.
    #[inline(never)]
    pub fn classify(
        &self,
        piece: u32,
        bytes: &[u8],
        len: usize,
        buckets: &mut Vec<u16>,
        sizes: &mut [u32; MOST_BUCKETS],
    ) {
        const BATCH: usize = 64 * ABREAST;
        let (mut windows, mut starts, mut found) = ([0; BATCH], [0; BATCH + 1], [0; BATCH]);
        let (mut tied, mut offset) = ([0; BATCH], 0);
        while offset < len {
            let mut count = 0;
            while count < BATCH && offset < len {
                prefetch(bytes, offset + AHEAD);
                let item = ItemHeader::at(bytes, offset);
                (windows[count], starts[count]) = (item.window, offset as u32);
                (offset, count) = (offset + item.size, count + 1);
            }
            starts[count] = offset as u32;
            for (found, windows) in found
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(windows[..count.next_multiple_of(ABREAST)].as_chunks().0)
            {
                *found = self.count_below(windows);
            }
            // Listing the ties first spares a branch that would often be mispredicted.
            let mut tie_count = 0;
            for i in 0..count {
                tied[tie_count % BATCH] = i as u8;
                tie_count +=
                    usize::from(self.windows[usize::from(found[i]) % MOST_BUCKETS] == windows[i]);
            }
            for i in tied[..tie_count].iter().map(|&i| usize::from(i)) {
                found[i] += self.break_tie(found[i].into(), bytes, (piece, starts[i]));
            }
            for i in 0..count {
                sizes[usize::from(found[i]) % MOST_BUCKETS] += starts[i + 1] - starts[i];
            }
            buckets.extend_from_slice(&found[..count]);
        }
    }

    /// For each window, how many splitters have a smaller one.
    #[inline(always)]
    fn count_below(&self, windows: &[u64; ABREAST]) -> [u16; ABREAST] {
        let mut below = [0; ABREAST];
        // Written out, the steps need no bounds checks.
        macro_rules! halve {
            ($($step:literal)*) => {$(
                if $step <= self.keys.len() {
                    for (below, &window) in below.iter_mut().zip(windows) {
                        let is_past = self.windows[*below + $step - 1] < window;
                        *below = select_unpredictable(is_past, *below + $step, *below);
                    }
                }
            )*};
        }
        const { assert!(MOST_BUCKETS == 2 * 2048) };
        halve!(2048 1024 512 256 128 64 32 16 8 4 2 1);
        below.map(|count| count as u16)
    }

    /// How many of the splitters that share the window at `first` do not come after the item.
    #[inline]
    fn break_tie(&self, first: usize, bytes: &[u8], position: Position) -> u16 {
        let item = Item::first(&bytes[position.1 as usize..]);
        let (count, sequel) = (self.ties.get(first).copied().unwrap_or(0), sequel(item));
        let sequels = &self.sequels[first..][..count];
        let below = sequels.partition_point(|&it| it < sequel);
        // Clamping spares a branch on which side the item fell.
        if sequels.get(below.min(count.wrapping_sub(1))) != Some(&sequel) {
            return below as u16;
        }
        let rest = &self.keys[first + below..first + count];
        let within = rest.partition_point(|(splitter, at)| match splitter[..].cmp(item.key()) {
            Ordering::Equal => *at <= position,
            unequal => unequal.is_lt(),
        });
        (below + within) as u16
    }
}

#[inline(always)]
fn sequel(item: Item) -> u128 {
    u128::from(item.key_word(8)) << 64 | u128::from(item.key_word(16))
}
