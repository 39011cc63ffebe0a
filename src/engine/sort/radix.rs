//! Sorting one bucket: a stable radix sort of fixed-length keys.
//!
//! Each round looks at a word of eight key bytes. Few values occur at each position in it, so it
//! packs into a much shorter code, and two counting passes all but sort the codes. Items that still
//! tie go round again on their next bytes, so keys of any length sort exactly, and what a range of
//! keys shares is skipped.

use std::ops::Range;

use crate::cpu::{Cpu, Kernel, Vectors};
use crate::memory::{Buffer, shared_len};
use crate::record::{Item, ItemHeader};

/// Below this, counting costs more than comparing.
const FEW: usize = 128;
/// The most that one pass sorts on: its counts have to fit the L1 cache.
const DIGIT_BITS: u32 = 11;
/// How many more bits are sorted on than it takes to count the items. They make ties rare.
const SPARE_BITS: u32 = 8;
/// The most shared bytes that one pass skips. The last key may share none, and so waste the pass.
const MAX_SKIPPED: usize = 256;

/// A code above an item's offset, so that equal codes keep their order.
type Entry = u64;
const CODE_SHIFT: u32 = 32;

/// The most that [`Radix`] takes for an item: two entries, a word, and half a range of ties.
pub const SCRATCH_PER_ITEM: usize = 3 * size_of::<u64>() + size_of::<(Range<usize>, usize)>() / 2;

#[inline(always)]
fn offset_of(entry: Entry) -> usize {
    entry as u32 as usize
}

/// One thread's scratch space.
#[derive(Default)]
pub struct Radix {
    cpu: Cpu,
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    /// The words of the range that is being sorted.
    words: Vec<u64>,
    few: Vec<u128>,
    packing: Box<Packing>,
    /// Ranges of entries whose keys agree before a depth.
    unsorted: Vec<(Range<usize>, usize)>,
}

impl Radix {
    /// The offsets of the `count` `items`, in key order. Equal keys keep their order.
    pub fn sort(
        &mut self,
        items: &Buffer,
        count: usize,
    ) -> impl ExactSizeIterator<Item = usize> + Clone {
        let bytes = items.padded();
        self.entries.resize(count, 0);
        self.words.resize(count, 0);
        let (mut offset, mut longest) = (0, 0);
        for (entry, word) in self.entries.iter_mut().zip(&mut self.words) {
            let item = ItemHeader::at(bytes, offset);
            (*entry, *word) = (offset as Entry, item.first_word);
            offset += item.size;
            longest = item.key_len.max(longest);
        }
        assert_eq!(offset, items.len(), "the items were counted");
        self.spare.resize(self.spare.len().max(self.entries.len()), 0);
        self.sort_range(bytes, 0..self.entries.len(), 0, longest);
        while let Some((range, depth)) = self.unsorted.pop() {
            let longest = self.load_words(bytes, range.clone(), depth);
            self.sort_range(bytes, range, depth, longest);
        }
        self.entries.iter().map(|&entry| offset_of(entry))
    }

    /// Returns the length of the longest key.
    #[inline(never)]
    fn load_words(&mut self, bytes: &[u8], range: Range<usize>, depth: usize) -> usize {
        let mut longest = 0;
        for (word, &entry) in self.words.iter_mut().zip(&self.entries[range]) {
            let item = Item::first(&bytes[offset_of(entry)..]);
            *word = item.key_word(depth);
            longest = item.key_len().max(longest);
        }
        longest
    }

    /// Sorts by the words at `depth`, and notes what still ties if the keys go on.
    #[inline(never)]
    fn sort_range(&mut self, bytes: &[u8], range: Range<usize>, depth: usize, longest: usize) {
        let entries = &mut self.entries[range.clone()];
        let words = &self.words[..range.len()];
        let mut note_tie = |tied: Range<usize>, sorted_bytes: usize| {
            if longest > depth + sorted_bytes {
                let tied = range.start + tied.start..range.start + tied.end;
                self.unsorted.push((tied, depth + sorted_bytes));
            }
        };
        let varying = words.iter().fold(0, |varying, word| varying | (word ^ words[0]));
        let shared = varying.leading_zeros() as usize / 8;
        if shared == 8 && longest > depth + 24 {
            return note_tie(0..range.len(), 8 + shared_from(bytes, entries, depth + 8));
        }
        // A word that is mostly shared would leave many ties, so a later one sorts more.
        if shared == 8 || (shared > 4 && longest > depth + 8) {
            return note_tie(0..range.len(), shared);
        }
        if entries.len() < FEW {
            let pair = |(&word, &entry)| u128::from(word) << 64 | offset_of(entry) as u128;
            self.few.clear();
            self.few.extend(words.iter().zip(&*entries).map(pair));
            self.few.sort_unstable();
            for (entry, &pair) in entries.iter_mut().zip(&self.few) {
                *entry = pair as Entry;
            }
            return for_runs(&mut self.few, |a, b| (a ^ b) >> 64 == 0, |at, _| note_tie(at, 8));
        }

        let picked = self.cpu.run(PickBits { varying, words, entries });
        let (packed_bytes, code_bits) = picked.unwrap_or_else(|| {
            let size = self.packing.fit(words);
            self.packing.pack(words, entries);
            size
        });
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
            // The counting passes left out the low bits of the codes.
            entries.sort_unstable();
            for_runs(entries, agree_from(CODE_SHIFT), |tied, _| {
                note_tie(run.start + tied.start..run.start + tied.end, packed_bytes)
            });
        });
    }
}

/// How many bytes from `depth` on the keys of all the `entries` share.
#[inline(never)]
fn shared_from(bytes: &[u8], entries: &[Entry], depth: usize) -> usize {
    let rest = |&entry: &Entry| {
        Item::first(&bytes[offset_of(entry)..]).key().get(depth..).unwrap_or_default()
    };
    let mut shared = entries.first().map_or(&[][..], rest);
    shared = &shared[..shared.len().min(MAX_SKIPPED)];
    for key in entries.iter().map(rest) {
        if shared.is_empty() {
            break;
        }
        if !key.starts_with(shared) {
            shared = &shared[..shared_len(shared, key)];
        }
    }
    shared.len()
}

/// Visits each run of two or more neighbours that are `alike`, with its range.
#[inline(always)]
fn for_runs<T: Copy>(
    list: &mut [T],
    alike: impl Fn(T, T) -> bool,
    mut visit: impl FnMut(Range<usize>, &mut [T]),
) {
    let mut end = 0;
    while let Some(skipped) = list[end..].windows(2).position(|pair| alike(pair[0], pair[1])) {
        let start = end + skipped;
        let more = list[start + 2..].iter().take_while(|&&next| alike(next, list[start])).count();
        end = start + 2 + more;
        visit(start..end, &mut list[start..end]);
    }
}

/// Where the processor can pick bits, a code is just those that vary among the words, counted from
/// the least. That is a little longer than [`Packing`] makes it, and far quicker to find.
struct PickBits<'a> {
    varying: u64,
    words: &'a [u64],
    entries: &'a mut [Entry],
}

impl Kernel for PickBits<'_> {
    const GAINS_FROM_AVX512: bool = true;

    /// How many leading bytes fit in a code, and how many bits they take.
    type Output = Option<(usize, u32)>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let pick = vectors.bit_picker()?;
        let mask_of = |bytes: usize| self.varying & u64::MAX << (64 - 8 * bytes);
        let bytes = (4..=8).rfind(|&bytes| mask_of(bytes).count_ones() <= u32::BITS)?;
        let mask = mask_of(bytes);
        let range = |(least, most): (u64, u64), &word: &u64| (least.min(word), most.max(word));
        let (least, most) = self.words.iter().fold((u64::MAX, 0), range);
        let least = pick(least, mask);
        for (entry, &word) in self.entries.iter_mut().zip(self.words) {
            *entry = (pick(word, mask) - least) << CODE_SHIFT | offset_of(*entry) as Entry;
        }
        Some((bytes, (pick(most, mask) - least).ilog2() + 1))
    }
}

/// For each position in a word, what each byte there adds to the code.
struct Packing([[u32; 256]; 8]);

impl Default for Packing {
    fn default() -> Self {
        Self([[0; 256]; 8])
    }
}

impl Packing {
    /// Numbers the bytes that occur at each position, as the digits of a mixed radix. Returns how many
    /// leading bytes fit in a code, and how many bits they take.
    #[inline(never)]
    fn fit(&mut self, words: &[u64]) -> (usize, u32) {
        let mut occurs = [[false; 256]; 8];
        for word in words {
            for (occurs, byte) in occurs.iter_mut().zip(word.to_be_bytes()) {
                occurs[usize::from(byte)] = true;
            }
        }
        let radices =
            occurs.each_ref().map(|flags| flags.iter().copied().map(u16::from).sum::<u16>());
        let mut codes = 1u64;
        let mut bytes = 0;
        while bytes < 8 && codes * u64::from(radices[bytes]) <= u32::MAX.into() {
            codes *= u64::from(radices[bytes]);
            bytes += 1;
        }
        let mut weight = codes as u32;
        for (position, values) in self.0.iter_mut().enumerate() {
            if position >= bytes || radices[position] == 1 {
                values.fill(0);
                continue;
            }
            weight /= u32::from(radices[position]);
            let mut next = 0;
            for (value, &occurs) in values.iter_mut().zip(&occurs[position]) {
                *value = next;
                next += weight * u32::from(occurs);
            }
        }
        (bytes, (codes - 1).ilog2() + 1)
    }

    #[inline(never)]
    fn pack(&self, words: &[u64], entries: &mut [Entry]) {
        for (entry, word) in entries.iter_mut().zip(words) {
            let digits = self.0.iter().zip(word.to_be_bytes());
            let code: u32 = digits.map(|(values, byte)| values[usize::from(byte)]).sum();
            *entry = Entry::from(code) << CODE_SHIFT | offset_of(*entry) as Entry;
        }
    }
}

/// A stable sort by the `bits` from `shift` up, in one or two counting passes.
#[inline(never)]
fn sort_by_bits(entries: &mut [Entry], spare: &mut [Entry], shift: u32, bits: u32) {
    if bits <= DIGIT_BITS {
        counting_sort::<1>(entries, spare, shift, bits);
        entries.copy_from_slice(spare);
    } else {
        counting_sort::<2>(entries, spare, shift, bits.div_ceil(2));
    }
}

/// Each pass scatters from one list to the other, by the next digit up.
#[inline(always)]
fn counting_sort<'a, const PASSES: usize>(
    mut from: &'a mut [Entry],
    mut to: &'a mut [Entry],
    shift: u32,
    digit_bits: u32,
) {
    const MAX_BINS: usize = 1 << DIGIT_BITS;
    let mask = ((1 << digit_bits) - 1) % MAX_BINS;
    let digit = |entry: Entry, pass: u32| (entry >> (shift + pass * digit_bits)) as usize & mask;
    let mut counts = [[0u32; MAX_BINS]; PASSES];
    for &entry in from.iter() {
        for (counts, pass) in counts.iter_mut().zip(0..) {
            counts[digit(entry, pass)] += 1;
        }
    }
    for (next, pass) in counts.iter_mut().zip(0..) {
        let mut start = 0;
        for count in &mut next[..=mask] {
            start += std::mem::replace(count, start);
        }
        for &entry in from.iter() {
            let slot = &mut next[digit(entry, pass)];
            to[*slot as usize] = entry;
            *slot += 1;
        }
        std::mem::swap(&mut from, &mut to);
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
            radix.cpu.portable = rng.bool();
            let alphabet = rng.u8(1..);
            let prefix = [0, 20, 250][rng.usize(..3)] + rng.usize(..20);
            let tail = rng.usize(..20);
            let mut list = Items::default();
            for _ in 0..[0, 1, 2, 50, 200, 3000][rng.usize(..6)] {
                let body = list.begin();
                list.bytes.extend(&vec![rng.u8(1..3); prefix]);
                for _ in 0..rng.usize(..=tail) {
                    list.bytes.push(rng.u8(1..=alphabet));
                }
                let len = list.bytes.len() - body;
                list.finish(body, len, len);
            }
            let mut expected: Vec<_> = items(&list.bytes).collect();
            expected.sort_by_key(|(_, item)| item.key());
            assert!(
                radix
                    .sort(&list.bytes, expected.len())
                    .eq(expected.iter().map(|(offset, _)| *offset))
            );
        }
    }
}
