//! Choosing items that stand for equal shares of the sorting work.

/// What the sort needs per item beside its bytes: two entries.
const ITEM_OVERHEAD: usize = 32;
/// Enough that a bucket of three times the mean is all but impossible.
pub const SAMPLES_PER_BUCKET: usize = 32;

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
    let item_at = |point| first_where(starts.len(), |index| weight_before(index) > point) - 1;
    points.filter(|&point| point < total).map(item_at).collect()
}

/// The first index below `len` at which `holds`, which from there on always does; else `len`.
#[inline]
pub fn first_where(len: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
