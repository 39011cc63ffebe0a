//! Sorting one bucket: a stable radix sort of fixed-length keys.
//!
//! An entry holds eight bytes of its item's key. Only as many of them are sorted on as it takes to
//! make ties rare. Entries that still tie load their next eight bytes and go round again, so keys
//! of any length sort exactly, and a shared prefix costs one cheap pass per eight bytes.

use std::ops::Range;

use crate::memory::Buffer;
use crate::record::{Glance, Item};

/// Below this, counting costs more than comparing.
const FEW: usize = 96;

#[derive(Clone, Copy, Default)]
struct Entry {
    window: u64,
    offset: u32,
    key_len: u32,
}

/// One thread's scratch space.
#[derive(Default)]
pub struct Radix {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    /// Ranges of entries whose keys agree before a depth, with their windows loaded there.
    unsorted: Vec<(Range<usize>, usize)>,
}

impl Radix {
    /// The offsets of the `items`, in key order. Equal keys keep their order.
    pub fn sort(&mut self, items: &Buffer) -> impl Iterator<Item = usize> {
        let (bytes, mut offset) = (items.padded(), 0);
        self.entries.clear();
        while offset < items.len() {
            let Glance { window, key_len, size, .. } = Glance::at(bytes, offset);
            self.entries.push(Entry { window, offset: offset as u32, key_len: key_len as u32 });
            offset += size;
        }
        if self.spare.len() < self.entries.len() {
            self.spare.resize(self.entries.len(), Entry::default());
        }
        self.unsorted.push((0..self.entries.len(), 0));
        while let Some((range, depth)) = self.unsorted.pop() {
            self.sort_range(bytes, range, depth);
        }
        self.entries.iter().map(|entry| entry.offset as usize)
    }

    fn sort_range(&mut self, bytes: &[u8], range: Range<usize>, depth: usize) {
        let entries = &mut self.entries[range.clone()];
        let Some(first) = entries.first().map(|entry| entry.window) else { return };
        let (varying, longest) = entries.iter().fold((0, 0), |(varying, longest), entry| {
            (varying | (entry.window ^ first), entry.key_len.max(longest))
        });
        let sorted_bytes = if varying == 0 {
            8
        } else if entries.len() < FEW {
            entries.sort_unstable_by_key(|it| u128::from(it.window) << 64 | u128::from(it.offset));
            8
        } else {
            sort_by_leading_bytes(entries, &mut self.spare[..range.len()], varying)
        };
        let depth = depth + sorted_bytes;
        if longest as usize <= depth {
            return;
        }
        let unsorted_bits = 8 * (8 - sorted_bytes);
        let mut start = range.start;
        for tied in entries.chunk_by_mut(|a, b| (a.window ^ b.window) >> unsorted_bits == 0) {
            if tied.len() > 1 {
                for entry in tied.iter_mut() {
                    entry.window = Item::first(&bytes[entry.offset as usize..]).window(depth);
                }
                self.unsorted.push((start..start + tied.len(), depth));
            }
            start += tied.len();
        }
    }
}

/// Sorts by the first few bytes of the windows, and returns how many. `varying` has the bits in
/// which any two windows differ.
fn sort_by_leading_bytes(entries: &mut [Entry], spare: &mut [Entry], varying: u64) -> usize {
    let len = entries.len() as f64;
    let mut passes = [(0, [0u32; 256]); 8];
    let (mut pass_count, mut sorted_bytes) = (0, 8);
    // How many others an entry would tie with, if the bytes were independent.
    let (mut expected_ties, mut previous_pairs) = (len, 0);
    for byte in (0..8).filter(|&byte| varying.to_be_bytes()[byte] != 0) {
        if expected_ties < 0.1 {
            sorted_bytes = byte;
            break;
        }
        let (shift, counts) = &mut passes[pass_count];
        *shift = 56 - 8 * byte;
        entries.iter().for_each(|entry| counts[usize::from((entry.window >> *shift) as u8)] += 1);
        let pairs: u64 = counts.iter().map(|&count| u64::from(count).pow(2)).sum();
        // The same spread twice running means words, not independent bytes: each of the groups so
        // far probably shares many more, which the next round skips for less.
        if std::mem::replace(&mut previous_pairs, pairs) == pairs {
            sorted_bytes = byte;
            break;
        }
        expected_ties *= pairs as f64 / (len * len);
        pass_count += 1;
    }

    let (mut from, mut to) = (&mut *entries, &mut *spare);
    for (shift, next) in passes[..pass_count].iter_mut().rev() {
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for entry in from.iter() {
            let slot = &mut next[usize::from((entry.window >> *shift) as u8)];
            to[*slot as usize] = *entry;
            *slot += 1;
        }
        (from, to) = (to, from);
    }
    if pass_count % 2 == 1 {
        entries.copy_from_slice(spare);
    }
    sorted_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Items, items};

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut radix = Radix::default();
        for _ in 0..300 {
            let (alphabet, prefix, tail) = (rng.u8(1..), rng.usize(..20), rng.usize(..20));
            let mut list = Items::default();
            for _ in 0..[0, 1, 2, 50, 200, 3000][rng.usize(..6)] {
                let body = list.begin();
                list.bytes.extend(&vec![rng.u8(1..3); prefix]);
                (0..rng.usize(..=tail)).for_each(|_| list.bytes.push(rng.u8(1..=alphabet)));
                let len = list.bytes.len() - body;
                list.finish(body, len, len, 0);
            }
            let mut expected: Vec<_> = items(&list.bytes).collect();
            expected.sort_by_key(|(_, item)| item.key());
            assert!(radix.sort(&list.bytes).eq(expected.iter().map(|(offset, _)| *offset)));
        }
    }
}
