//! The items that can be merged now, cut into buckets that threads finish independently.

use std::ops::Range;

use rayon::prelude::*;

use super::read_buffer::{MergeKey, ReadBuffer};
use crate::engine::sort::buckets::Buckets;
use crate::engine::sort::sample::{boundaries, partition_point, sample};

pub struct Round<'a> {
    buffers: &'a [&'a ReadBuffer],
    /// Bucket `b` has the items `cuts[i][b]..cuts[i][b + 1]` of each buffer `i`.
    cuts: Vec<Vec<usize>>,
    bucket_count: usize,
}

impl<'a> Round<'a> {
    /// The unmerged items of `buffers`, up to and including `bound`.
    pub fn new(buffers: &'a [&'a ReadBuffer], bound: Option<MergeKey>, bucket: usize) -> Self {
        let mut ranges = Vec::new();
        let mut samples = Vec::new();
        for (i, buffer) in buffers.iter().enumerate() {
            let mut items = buffer.unmerged();
            if let Some(bound) = bound {
                items.end = partition_point(items.clone(), |index| buffer.key(index) <= bound);
            }
            let sampled = sample(buffer.starts(items.clone()), buffer.offset(items.end), bucket);
            samples.extend(sampled.into_iter().map(|nth| (i, items.start + nth)));
            ranges.push(items);
        }
        let key = |(i, index): (usize, usize)| buffers[i].key(index);
        let splitters = boundaries(&samples, PartialEq::eq, key, usize::MAX);

        let cuts_of = |(buffer, items): (&&ReadBuffer, Range<usize>)| {
            let mut cuts = vec![items.start];
            cut(buffer, items.clone(), &splitters, &mut cuts);
            cuts.push(items.end);
            cuts
        };
        let cuts = buffers.par_iter().zip(ranges).map(cuts_of).collect();
        Self { buffers, cuts, bucket_count: splitters.len() + 1 }
    }

    /// For each buffer, the index of its first item past this round.
    pub fn ends(self) -> Vec<usize> {
        self.cuts.iter().map(|cuts| cuts[self.bucket_count]).collect()
    }
}

/// Appends, for each splitter, the first of `items` that is not below it. Halving both lists keeps
/// the comparisons few when either is short, as the items are when keys are long.
fn cut(buffer: &ReadBuffer, items: Range<usize>, splitters: &[MergeKey], cuts: &mut Vec<usize>) {
    if items.is_empty() || splitters.is_empty() {
        cuts.extend(std::iter::repeat_n(items.start, splitters.len()));
        return;
    }
    let middle = splitters.len() / 2;
    let at = partition_point(items.clone(), |index| buffer.key(index) < splitters[middle]);
    cut(buffer, items.start..at, &splitters[..middle], cuts);
    cuts.push(at);
    cut(buffer, at..items.end, &splitters[middle + 1..], cuts);
}

impl Buckets for Round<'_> {
    const HAS_SORTED_PARTS: bool = true;

    fn count(&self) -> usize {
        self.bucket_count
    }

    fn item_count(&self, bucket: usize) -> usize {
        self.cuts.iter().map(|cuts| cuts[bucket + 1] - cuts[bucket]).sum()
    }

    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]> {
        let pairs = self.buffers.iter().zip(&self.cuts);
        pairs.map(move |(buffer, cuts)| buffer.bytes(cuts[bucket]..cuts[bucket + 1]))
    }
}
