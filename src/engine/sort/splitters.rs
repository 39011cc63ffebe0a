//! The boundaries between buckets, and finding an item's bucket.
//!
//! They come from a sample of all the items, so no order or skew of the input unbalances the
//! buckets. Equal keys are told apart by their position, so even one repeated key is spread evenly.
//!
//! Keys are searched by words of eight bytes, which are taken from past whatever the keys share.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::sample::boundaries;
use crate::cpu::{AHEAD, CACHE_LINE, prefetch};
use crate::memory::{KIB, shared_len};
use crate::record::{Item, ItemHeader};

pub const MAX_BUCKETS: usize = 4096;
/// Searches are run side by side, since each step of one waits for the step before.
const INTERLEAVED: usize = 4;

/// A finer index would crowd the words out of the L1 cache.
const CELLS: usize = 1 << 14;

/// A chunk's number and an offset in it: this sorts as the input did.
type Position = (u32, u32);

const WORD: usize = size_of::<u64>();

/// A splitter is the key and position of the first item of a bucket.
pub struct Splitters {
    /// The splitters' distinct keys.
    keys: Vec<Vec<u8>>,
    /// What they all start with, if that is a word or more.
    prefix: Vec<u8>,
    /// The keys' first words after the prefix, padded with the largest word.
    words: Box<[u64; 2 * MAX_BUCKETS]>,
    index: WordIndex,
    /// For each key, the keys that share its word.
    ties: Vec<Tie>,
    /// The keys' two words from the depth of their tie, which settle most ties.
    next_words: Vec<u128>,
    /// For each key, and for the end: how many splitters come before it. That is the bucket of an
    /// item just below it.
    buckets_below: Box<[u16; MAX_BUCKETS]>,
    /// One for each splitter: that at `b` starts bucket `b + 1`.
    positions: Vec<Position>,
}

/// Where to start the search for a word. The range of the keys' words is cut into equal cells.
struct WordIndex {
    least: u64,
    shift: u32,
    /// For each cell, how many of the words are in those before it.
    starts: Box<[u16; CELLS]>,
    /// The most words in one cell.
    widest: usize,
}

impl WordIndex {
    fn new(sorted: &[u64]) -> Self {
        let [least, most] = [sorted.first(), sorted.last()].map(|word| *word.unwrap_or(&0));
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(CELLS.ilog2());
        let mut index = Self { least, shift, starts: Box::new([0; CELLS]), widest: 0 };
        for &word in sorted {
            index.starts[index.cell(word)] += 1;
        }
        let mut before = 0;
        for start in index.starts.iter_mut() {
            index.widest = index.widest.max(usize::from(*start));
            before += std::mem::replace(start, before);
        }
        index
    }

    #[inline(always)]
    fn cell(&self, word: u64) -> usize {
        (word.saturating_sub(self.least) >> self.shift).min(CELLS as u64 - 1) as usize
    }
}

#[derive(Clone, Copy)]
struct Tie {
    count: usize,
    /// They agree in all the bytes before this.
    depth: usize,
}

/// Finds the buckets of chunks that it is given in input order.
pub struct Classifier<'a> {
    splitters: &'a Splitters,
    /// For each of the splitters' keys, the bucket that its last item went to.
    last_buckets: [u16; MAX_BUCKETS],
    /// What the chunks so far have in each bucket.
    pub bytes: [u32; MAX_BUCKETS],
    pub items: [u32; MAX_BUCKETS],
}

impl<'a> Classifier<'a> {
    pub fn new(splitters: &'a Splitters) -> Self {
        Self {
            splitters,
            last_buckets: *splitters.buckets_below,
            bytes: [0; MAX_BUCKETS],
            items: [0; MAX_BUCKETS],
        }
    }

    /// Appends to `buckets` the bucket of each item in the first `len` of `bytes`, which are the
    /// chunk numbered `chunk`, and adds the item to that bucket's totals.
    #[inline(never)]
    pub fn classify(&mut self, chunk: u32, bytes: &[u8], len: usize, buckets: &mut Vec<u16>) {
        const BATCH: usize = 64 * INTERLEAVED;
        let splitters = self.splitters;
        let mut words = [0; BATCH];
        let mut starts = [0; BATCH + 1];
        let mut keys_below = [0; BATCH];
        let mut found = [0; BATCH];
        let mut tied = [0; BATCH];
        let mut outside = Vec::new();
        let mut offset = 0;
        while offset < len {
            let mut count = 0;
            while count < BATCH && offset < len {
                prefetch(bytes, offset + AHEAD);
                let item = ItemHeader::at(bytes, offset);
                // The next headers may be anywhere among items as long as this one.
                if item.size > 4 * CACHE_LINE {
                    prefetch_all(bytes, offset + AHEAD, item.size.min(AHEAD));
                }
                words[count] = item.first_word;
                starts[count] = offset as u32;
                offset += item.size;
                count += 1;
            }
            starts[count] = offset as u32;
            if !splitters.prefix.is_empty() {
                splitters.skip_prefix(bytes, &starts[..count], &mut words, &mut outside);
            }
            let searches = words[..count.next_multiple_of(INTERLEAVED)].as_chunks().0;
            for (below, words) in keys_below.as_chunks_mut().0.iter_mut().zip(searches) {
                *below = splitters.count_below(words);
            }
            // Listing the ties first spares a branch that would often be mispredicted.
            let mut tie_count = 0;
            for i in 0..count {
                let next_key = usize::from(keys_below[i]) % MAX_BUCKETS;
                found[i] = splitters.buckets_below[next_key];
                tied[tie_count % BATCH] = i as u8;
                tie_count += usize::from(splitters.words[next_key] == words[i]);
            }
            for i in tied[..tie_count].iter().map(|&i| usize::from(i)) {
                let item = Item::first(&bytes[starts[i] as usize..]);
                found[i] = match splitters.search(keys_below[i].into(), item) {
                    Ok(key) => self.bucket_by_position(key, (chunk, starts[i])),
                    Err(next_key) => splitters.buckets_below[next_key % MAX_BUCKETS],
                };
            }
            for (i, bucket) in outside.drain(..) {
                found[i] = bucket;
            }
            for i in 0..count {
                let bucket = usize::from(found[i]) % MAX_BUCKETS;
                self.bytes[bucket] += starts[i + 1] - starts[i];
                self.items[bucket] += 1;
            }
            buckets.extend_from_slice(&found[..count]);
        }
    }

    /// For an item that has the splitters' key numbered `key`. Positions only grow, so the bucket
    /// is nearly always that of the last such item.
    #[inline(always)]
    fn bucket_by_position(&mut self, key: usize, position: Position) -> u16 {
        let Splitters { buckets_below, positions, .. } = self.splitters;
        let bucket = &mut self.last_buckets[key];
        while *bucket < buckets_below[key + 1] && positions[usize::from(*bucket)] <= position {
            *bucket += 1;
        }
        *bucket
    }
}

#[inline(never)]
fn prefetch_all(bytes: &[u8], start: usize, len: usize) {
    (start..start + len).step_by(CACHE_LINE).for_each(|at| prefetch(bytes, at));
}

impl Splitters {
    /// Each sample is bytes that start with an item, and its position.
    pub fn choose<'a>(
        samples: impl Iterator<Item = (&'a [u8], Position)>,
        most_buckets: usize,
    ) -> Self {
        let keyed = |(bytes, position)| {
            let item = Item::first(bytes);
            (item.key_word(0), next_words(item, WORD), item.key(), position)
        };
        let chosen =
            boundaries(&samples.collect::<Vec<_>>(), |a, b| a.1 == b.1, keyed, most_buckets);
        let by_key: Vec<_> = chosen.chunk_by(|a, b| a.2 == b.2).collect();

        let keys: Vec<_> = by_key.iter().map(|equals| equals[0].2).collect();
        let shared = |sorted: &[&[u8]]| match sorted {
            [first, .., last] => shared_len(first, last),
            _ => 0,
        };
        let prefix_len = Some(shared(&keys).min(KIB)).filter(|&len| len >= WORD).unwrap_or(0);

        let word = |key: &[u8]| Item::of_key(key).key_word(prefix_len);
        let mut splitters = Self {
            keys: keys.iter().map(|key| key.to_vec()).collect(),
            prefix: keys.first().map_or(Vec::new(), |key| key[..prefix_len].to_vec()),
            words: Box::new([u64::MAX; 2 * MAX_BUCKETS]),
            index: WordIndex::new(&keys.iter().map(|key| word(key)).collect::<Vec<_>>()),
            ties: Vec::new(),
            next_words: Vec::new(),
            buckets_below: Box::new([0; MAX_BUCKETS]),
            positions: chosen.iter().map(|&(.., position)| position).collect(),
        };
        for tied in keys.chunk_by(|a, b| word(a) == word(b)) {
            // Comparing what they share takes a call, which a few bytes are not worth.
            let is_long = |&len: &usize| len >= prefix_len + 2 * WORD;
            let depth = Some(shared(tied)).filter(is_long).unwrap_or(prefix_len + WORD);
            for key in tied {
                let at = splitters.ties.len();
                splitters.words[at] = word(key);
                splitters.ties.push(Tie { count: tied.len(), depth });
                splitters.next_words.push(next_words(Item::of_key(key), depth));
                splitters.buckets_below[at + 1] =
                    splitters.buckets_below[at] + by_key[at].len() as u16;
            }
        }
        splitters
    }

    /// Replaces the `words` of the items at `starts` with those after the prefix. An item that lacks
    /// the prefix is in the first bucket or the last, and is listed in `outside`.
    #[inline(never)]
    fn skip_prefix(
        &self,
        bytes: &[u8],
        starts: &[u32],
        words: &mut [u64],
        outside: &mut Vec<(usize, u16)>,
    ) {
        for (i, (&start, word)) in starts.iter().zip(words).enumerate() {
            let item = Item::first(&bytes[start as usize..]);
            *word = item.key_word(self.prefix.len());
            if !item.key().starts_with(&self.prefix) {
                let is_first = item.key() < &self.prefix[..];
                outside.push((i, if is_first { 0 } else { self.positions.len() as u16 }));
            }
        }
    }

    pub fn bucket_count(&self) -> usize {
        self.positions.len() + 1
    }

    /// For each word, how many of the keys have a smaller one.
    #[inline(always)]
    fn count_below(&self, words: &[u64; INTERLEAVED]) -> [u16; INTERLEAVED] {
        let start = |word| usize::from(self.index.starts[self.index.cell(word)]) % MAX_BUCKETS;
        let mut below = words.map(start);
        // Written out, the steps need no bounds checks.
        macro_rules! halve {
            ($($step:literal)*) => {$(
                if $step <= self.index.widest {
                    for (below, &word) in below.iter_mut().zip(words) {
                        let is_past = self.words[*below + $step - 1] < word;
                        *below = select_unpredictable(is_past, *below + $step, *below);
                    }
                }
            )*};
        }
        const { assert!(MAX_BUCKETS == 2 * 2048) };
        halve!(2048 1024 512 256 128 64 32 16 8 4 2 1);
        below.map(|count| count as u16)
    }

    /// Like [`slice::binary_search`] in the keys, for an item whose word is that at `first`.
    #[inline(always)]
    fn search(&self, first: usize, item: Item) -> Result<usize, usize> {
        let Some(&Tie { count, depth }) = self.ties.get(first) else { return Err(first) };
        if depth > self.prefix.len() + WORD {
            match item.key()[..depth.min(item.key_len())].cmp(&self.keys[first][..depth]) {
                Ordering::Less => return Err(first),
                Ordering::Greater => return Err(first + count),
                Ordering::Equal => {}
            }
        }
        let own = next_words(item, depth);
        let tied = &self.next_words[first..][..count];
        let below = tied.partition_point(|&other| other < own);
        let at = first + below;
        // Clamping spares a branch on which side the item fell.
        if tied.get(below.min(count.wrapping_sub(1))) != Some(&own) {
            return Err(at);
        }
        if item.key_len().max(self.keys[at].len()) <= depth + 2 * WORD {
            return Ok(at);
        }
        match self.keys[at..first + count].binary_search_by(|key| key[..].cmp(item.key())) {
            Ok(further) => Ok(at + further),
            Err(further) => Err(at + further),
        }
    }
}

#[inline(always)]
fn next_words(item: Item, depth: usize) -> u128 {
    u128::from(item.key_word(depth)) << 64 | u128::from(item.key_word(depth + WORD))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Items, items};

    /// Chunks of items whose keys repeat, and end around the ends of words. Some leave the prefix.
    fn chunks(rng: &mut fastrand::Rng) -> Vec<Items> {
        let prefix = vec![[b'k', 0xff][rng.usize(..2)]; [0, 6, 8, 15, 22, 24, 40][rng.usize(..7)]];
        let strays = [1, 20, 2000][rng.usize(..3)];
        let longest_tail = rng.usize(..8);
        let mut chunks: Vec<Items> = (0..4).map(|_| Items::default()).collect();
        for chunk in &mut chunks {
            for _ in 0..rng.usize(..600) {
                let body = chunk.begin();
                let is_stray = rng.usize(..strays) == 0 && strays > 1;
                chunk.bytes.extend(if is_stray {
                    &prefix[..rng.usize(..=prefix.len())]
                } else {
                    &prefix
                });
                for _ in 0..rng.usize(..=longest_tail) {
                    chunk.bytes.push([1, b'k', 0xff][rng.usize(..3)]);
                }
                let len = chunk.bytes.len() - body;
                chunk.finish(body, len, len);
            }
        }
        chunks
    }

    #[test]
    fn a_bucket_is_the_count_of_splitters_up_to_the_item() {
        let mut rng = fastrand::Rng::with_seed(23);
        for _ in 0..200 {
            let chunks = chunks(&mut rng);
            let mut samples = Vec::new();
            for (number, chunk) in (0..).zip(&chunks) {
                for &start in &chunk.starts {
                    samples.push((&chunk.bytes[start as usize..], (number, start)));
                }
            }
            let splitters = Splitters::choose(samples.iter().copied(), MAX_BUCKETS);
            let key_at = |(number, start): Position| {
                Item::first(&chunks[number as usize].bytes[start as usize..]).key()
            };
            // A thread gets only some of the chunks.
            let mut classifier = Classifier::new(&splitters);
            for (number, chunk) in (0..).zip(&chunks).filter(|_| rng.u8(..4) > 0) {
                let mut buckets = Vec::new();
                classifier.classify(number, chunk.bytes.padded(), chunk.bytes.len(), &mut buckets);
                let expected = items(&chunk.bytes).map(|(offset, item)| {
                    let own = (item.key(), (number, offset as u32));
                    splitters.positions.iter().filter(|&&at| (key_at(at), at) <= own).count() as u16
                });
                assert_eq!(buckets, expected.collect::<Vec<_>>());
            }
        }
    }
}
