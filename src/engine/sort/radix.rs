//! Sorting one bucket: a stable radix sort of fixed-length keys.
//!
//! Each round looks at a window of eight key bytes. Few values occur at each place in it, so it
//! packs into a much shorter code, and two counting passes all but sort the codes. Items that still
//! tie go round again on their next bytes, so keys of any length sort exactly, and a shared prefix
//! costs one cheap pass per eight bytes.

use std::ops::Range;

use crate::memory::Buffer;
use crate::record::{Item, ItemHeader};

/// Below this, counting costs more than comparing.
const FEW: usize = 128;
/// The most that one pass sorts on: its counts have to fit the L1 cache.
const DIGIT_BITS: u32 = 11;
/// How many more bits are sorted on than it takes to count the items. They make ties rare.
const SPARE_BITS: u32 = 8;

/// A code above an item's offset, so that equal codes keep their order.
type Entry = u64;
const CODE_SHIFT: u32 = 32;

#[inline(always)]
fn offset_of(entry: Entry) -> usize {
    entry as u32 as usize
}

/// One thread's scratch space.
#[derive(Default)]
pub struct Radix {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    /// The windows of the range that is being sorted.
    windows: Vec<u64>,
    few: Vec<u128>,
    packing: Box<Packing>,
    /// Ranges of entries whose keys agree before a depth.
    unsorted: Vec<(Range<usize>, usize)>,
}

impl Radix {
    /// The offsets of the `items`, in key order. Equal keys keep their order.
    pub fn sort(&mut self, items: &Buffer) -> impl ExactSizeIterator<Item = usize> {
        let (bytes, mut offset, mut longest) = (items.padded(), 0, 0);
        let (mut entries, mut windows) =
            (take_empty(&mut self.entries), take_empty(&mut self.windows));
        while offset < items.len() {
            let item = ItemHeader::at(bytes, offset);
            entries.push(offset as Entry);
            windows.push(item.window);
            (offset, longest) = (offset + item.size, item.key_len.max(longest));
        }
        (self.entries, self.windows) = (entries, windows);
        self.spare.resize(self.spare.len().max(self.entries.len()), 0);
        self.sort_range(0..self.entries.len(), 0, longest);
        while let Some((range, depth)) = self.unsorted.pop() {
            let longest = self.load_windows(bytes, range.clone(), depth);
            self.sort_range(range, depth, longest);
        }
        self.entries.iter().map(|&entry| offset_of(entry))
    }

    /// Returns the length of the longest key.
    #[inline(never)]
    fn load_windows(&mut self, bytes: &[u8], range: Range<usize>, depth: usize) -> usize {
        let mut longest = 0;
        for (window, &entry) in self.windows.iter_mut().zip(&self.entries[range]) {
            let item = Item::first(&bytes[offset_of(entry)..]);
            (*window, longest) = (item.key_word(depth), item.key_len().max(longest));
        }
        longest
    }

    /// Sorts by the windows at `depth`, and notes what still ties if the keys go on.
    #[inline(never)]
    fn sort_range(&mut self, range: Range<usize>, depth: usize, longest: usize) {
        let (entries, windows) = (&mut self.entries[range.clone()], &self.windows[..range.len()]);
        let mut note_tie = |tied: Range<usize>, sorted_bytes: usize| {
            if longest > depth + sorted_bytes {
                let tied = range.start + tied.start..range.start + tied.end;
                self.unsorted.push((tied, depth + sorted_bytes));
            }
        };
        let varying = windows.iter().fold(0, |varying, window| varying | (window ^ windows[0]));
        let shared = varying.leading_zeros() as usize / 8;
        // A window that is mostly shared would leave many ties, so a later one is the better buy.
        if shared == 8 || (shared > 4 && longest > depth + 8) {
            return note_tie(0..range.len(), shared);
        }
        if entries.len() < FEW {
            let pair = |(&window, &entry)| u128::from(window) << 64 | offset_of(entry) as u128;
            self.few.clear();
            self.few.extend(windows.iter().zip(&*entries).map(pair));
            self.few.sort_unstable();
            entries.iter_mut().zip(&self.few).for_each(|(entry, &pair)| *entry = pair as Entry);
            return for_runs(&mut self.few, |a, b| (a ^ b) >> 64 == 0, |at, _| note_tie(at, 8));
        }

        let (packed_bytes, code_bits) = self.packing.fit(windows);
        self.packing.pack(windows, entries);
        let sorted_bits = code_bits.min(entries.len().ilog2() + SPARE_BITS).min(2 * DIGIT_BITS);
        let shift = CODE_SHIFT + code_bits - sorted_bits;
        sort_by_bits(entries, &mut self.spare[..range.len()], shift, sorted_bits);
        if sorted_bits == code_bits && longest <= depth + packed_bytes {
            return;
        }
        let agree_from = |shift: u32| move |a: Entry, b: Entry| (a ^ b) >> shift == 0;
        for_runs(entries, agree_from(shift), |run, entries| {
            if sorted_bits == code_bits {
                return note_tie(run, packed_bytes);
            }
            // The low bits of the codes have yet to count.
            entries.sort_unstable();
            for_runs(entries, agree_from(CODE_SHIFT), |tied, _| {
                note_tie(run.start + tied.start..run.start + tied.end, packed_bytes)
            });
        });
    }
}

/// A local list keeps its length in a register.
fn take_empty<T>(list: &mut Vec<T>) -> Vec<T> {
    list.clear();
    std::mem::take(list)
}

/// Visits each run of two or more neighbours that are `alike`, with its place.
#[inline(always)]
fn for_runs<T: Copy>(
    list: &mut [T],
    alike: impl Fn(T, T) -> bool,
    mut visit: impl FnMut(Range<usize>, &mut [T]),
) {
    let mut end = 0;
    while let Some(skipped) = list[end..].windows(2).position(|pair| alike(pair[0], pair[1])) {
        let start = end + skipped;
        end =
            start + 2 + list[start + 2..].iter().take_while(|&&it| alike(it, list[start])).count();
        visit(start..end, &mut list[start..end]);
    }
}

/// For each place in a window, what each byte there adds to the code.
struct Packing([[u32; 256]; 8]);

impl Default for Packing {
    fn default() -> Self {
        Self([[0; 256]; 8])
    }
}

impl Packing {
    /// Numbers the bytes that occur at each place, as the digits of a mixed radix. Returns how many
    /// leading bytes fit in a code, and how many bits they take.
    #[inline(never)]
    fn fit(&mut self, windows: &[u64]) -> (usize, u32) {
        let mut occurs = [[false; 256]; 8];
        for window in windows {
            for (occurs, byte) in occurs.iter_mut().zip(window.to_be_bytes()) {
                occurs[usize::from(byte)] = true;
            }
        }
        let radices = occurs.each_ref().map(|it| it.iter().map(|&it| u16::from(it)).sum::<u16>());
        let (mut codes, mut bytes) = (1u64, 0);
        while bytes < 8 && codes * u64::from(radices[bytes]) <= u32::MAX.into() {
            (codes, bytes) = (codes * u64::from(radices[bytes]), bytes + 1);
        }
        let mut weight = codes as u32;
        for (place, values) in self.0.iter_mut().enumerate() {
            if place >= bytes || radices[place] == 1 {
                values.fill(0);
                continue;
            }
            weight /= u32::from(radices[place]);
            let mut next = 0;
            for (value, &occurs) in values.iter_mut().zip(&occurs[place]) {
                (*value, next) = (next, next + weight * u32::from(occurs));
            }
        }
        (bytes, (codes - 1).ilog2() + 1)
    }

    #[inline(never)]
    fn pack(&self, windows: &[u64], entries: &mut [Entry]) {
        for (entry, window) in entries.iter_mut().zip(windows) {
            let digits = self.0.iter().zip(window.to_be_bytes());
            let code: u32 = digits.map(|(values, byte)| values[usize::from(byte)]).sum();
            *entry = Entry::from(code) << CODE_SHIFT | offset_of(*entry) as Entry;
        }
    }
}

/// A stable sort by the `bits` from `shift` up, in one or two counting passes.
#[inline(never)]
fn sort_by_bits(entries: &mut [Entry], spare: &mut [Entry], shift: u32, bits: u32) {
    if bits <= DIGIT_BITS {
        count_and_deal::<1>(entries, spare, shift, bits);
        entries.copy_from_slice(spare);
    } else {
        count_and_deal::<2>(entries, spare, shift, bits.div_ceil(2));
    }
}

/// Each pass deals from one list to the other, by the next digit up.
#[inline(always)]
fn count_and_deal<'a, const PASSES: usize>(
    mut from: &'a mut [Entry],
    mut to: &'a mut [Entry],
    shift: u32,
    digit_bits: u32,
) {
    const MOST: usize = 1 << DIGIT_BITS;
    let mask = ((1 << digit_bits) - 1) % MOST;
    let digit = |entry: Entry, pass: u32| (entry >> (shift + pass * digit_bits)) as usize & mask;
    let mut counts = [[0u32; MOST]; PASSES];
    for &entry in from.iter() {
        counts.iter_mut().zip(0..).for_each(|(counts, pass)| counts[digit(entry, pass)] += 1);
    }
    for (next, pass) in counts.iter_mut().zip(0..) {
        next[..=mask].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &entry in from.iter() {
            let slot = &mut next[digit(entry, pass)];
            to[*slot as usize] = entry;
            *slot += 1;
        }
        (from, to) = (to, from);
    }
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
                list.finish(body, len, len);
            }
            let mut expected: Vec<_> = items(&list.bytes).collect();
            expected.sort_by_key(|(_, item)| item.key());
            assert!(radix.sort(&list.bytes).eq(expected.iter().map(|(offset, _)| *offset)));
        }
    }
}
