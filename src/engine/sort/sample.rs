//! Choosing items that stand for equal shares of the sorting work.

use std::ops::Range;

use rayon::prelude::*;

/// What the sort needs per item beside its bytes: two entries and a word of its key.
const ITEM_OVERHEAD: usize = 24;
/// Enough that a bucket of three times the mean is all but impossible.
const SAMPLES_PER_BUCKET: usize = 32;

/// The memory that it takes to sort `count` items of `bytes` in all.
pub fn weight(bytes: usize, count: usize) -> usize {
    bytes + ITEM_OVERHEAD * count
}

/// Indices into `starts`, the offsets of items that end at `end`, so many that
/// [`SAMPLES_PER_BUCKET`] of them stand for a weight of `bucket`. A heavy item comes up repeatedly.
pub fn sample(starts: &[u32], end: usize, bucket: usize) -> Vec<usize> {
    let stride = bucket.div_ceil(SAMPLES_PER_BUCKET);
    let base = starts.first().map_or(end, |&start| start as usize);
    let total = weight(end - base, starts.len());
    let weight_before = |index: usize| weight(starts[index] as usize - base, index);
    // Even steps could fall in with a period in the data. The output does not depend on the draw.
    let points = (0..total).step_by(stride).map(|from| from + fastrand::usize(..stride));
    let item_at =
        |point| partition_point(0..starts.len(), |index| weight_before(index) <= point) - 1;
    points.filter(|&point| point < total).map(item_at).collect()
}

/// The samples at which to cut, in order, for at most `most_buckets` buckets of equal weight. The
/// draws of one item are adjacent in `draws`; `key` makes of each what is compared.
pub fn boundaries<D: Copy + Send + Sync, K: Ord + Send>(
    draws: &[D],
    is_same: impl Fn(&D, &D) -> bool,
    key: impl Fn(D) -> K + Sync,
    most_buckets: usize,
) -> Vec<K> {
    let stride = draws.len().div_ceil(most_buckets.saturating_mul(SAMPLES_PER_BUCKET)).max(1);
    let draws: Vec<D> = draws.iter().copied().step_by(stride).collect();
    // A huge item is drawn thousands of times, and its key may be huge too: it is compared as one.
    let counted: Vec<_> = draws.chunk_by(is_same).map(|same| (same[0], same.len())).collect();
    let mut samples: Vec<_> =
        counted.par_iter().with_min_len(1024).map(|&(draw, count)| (key(draw), count)).collect();
    samples.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut boundaries = Vec::new();
    let mut in_bucket = 0;
    for (key, count) in samples {
        if in_bucket >= SAMPLES_PER_BUCKET {
            boundaries.push(key);
            in_bucket = 0;
        }
        in_bucket += count;
    }
    boundaries
}

/// Like [`slice::partition_point`], over a range of indices.
#[inline]
pub fn partition_point(indices: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    let Range { start: mut low, end: mut high } = indices;
    while low < high {
        let middle = low.midpoint(high);
        if is_before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
