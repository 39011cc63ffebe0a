//! Merging sorted sequences of items, in parallel.
//!
//! Each round reads a window of every source. Everything up to the smallest of the windows' last
//! keys is then complete, and is cut into buckets that threads finish independently.

pub mod inputs;
pub mod runs;

use rayon::prelude::*;

use crate::engine::Engine;
use crate::engine::sort::buckets::{BucketSorter, Buckets, Outlet};
use crate::engine::sort::sample::{boundaries, first_where, sample};
use crate::error::Result;
use crate::memory::Buffer;
use crate::record::Item;

/// Enough buckets in a round that threads seldom wait for its end.
const BUCKETS_PER_THREAD: usize = 8;

/// A sorted sequence of items.
pub trait SortedSource: Send {
    /// Appends about `wanted` more bytes, which may end inside an item. False once it has no more.
    fn supply(&mut self, wanted: usize, window: &mut Buffer) -> Result<bool>;
}

struct Window {
    bytes: Buffer,
    /// Where each whole item starts, and where the last one ends.
    starts: Vec<u32>,
    /// How many of the items have been merged.
    taken: usize,
    goes_on: bool,
}

/// An item's key, source and index: this sorts as the output must.
type Landmark<'a> = (&'a [u8], usize, usize);

/// Merges `sources` into `outlet`; ties go to the earlier source. Returns the largest item's size.
pub fn merge_sorted(
    engine: &Engine,
    mut sources: Vec<impl SortedSource>,
    outlet: &mut Outlet,
) -> Result<usize> {
    let plan = engine.budget.plan;
    let round = (BUCKETS_PER_THREAD * plan.threads * plan.bucket).min(engine.budget.store() / 4);
    let size = (round / sources.len().max(1)).max(plan.merge_buffer);
    let new_window = |_| Window { bytes: Buffer::new(), starts: vec![0], taken: 0, goes_on: true };
    let mut windows: Vec<Window> = sources.iter().map(new_window).collect();
    let mut sorter = BucketSorter::new(engine);
    let mut largest_item = 0;
    loop {
        let refills =
            windows.par_iter_mut().zip(&mut sources).map(|(it, source)| it.refill(source, size));
        for refill in refills.collect::<Vec<_>>() {
            largest_item = largest_item.max(refill?);
        }
        let round = Round::new(&windows, plan.bucket);
        sorter.run(&round, outlet)?;
        let Some(ends) = round.cuts.last().filter(|_| windows.iter().any(|it| it.goes_on)).cloned()
        else {
            return Ok(largest_item);
        };
        windows.iter_mut().zip(ends).for_each(|(window, end)| window.taken = end);
    }
}

impl Window {
    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn offset(&self, index: usize) -> usize {
        self.starts[index] as usize
    }

    fn key(&self, index: usize) -> &[u8] {
        Item::first(&self.bytes[self.offset(index)..]).key()
    }

    /// Tops a half-spent window up to `size` bytes and at least one item. Returns the size of the
    /// largest item read.
    fn refill(&mut self, source: &mut impl SortedSource, size: usize) -> Result<usize> {
        let spent = self.offset(self.taken);
        if !self.goes_on || self.offset(self.count()) - spent > size / 2 {
            return Ok(0);
        }
        if self.bytes.capacity() > 4 * size {
            let swollen = std::mem::take(&mut self.bytes);
            self.bytes.extend(&swollen[spent..]);
        } else {
            self.bytes.drop_front(spent);
        }
        self.starts.drain(..std::mem::take(&mut self.taken));
        self.starts.iter_mut().for_each(|start| *start -= spent as u32);

        let (mut end, mut largest) = (self.offset(self.count()), 0);
        while self.goes_on && (self.count() == 0 || self.bytes.len() < size * 3 / 4) {
            let wanted = size.saturating_sub(self.bytes.len()).max(size.div_ceil(4));
            self.goes_on = source.supply(wanted, &mut self.bytes)?;
            while let Some(item) = Item::header(&self.bytes[end..])
                && end + item.size() <= self.bytes.len()
            {
                (end, largest) = (end + item.size(), largest.max(item.size()));
                self.starts.push(end as u32);
            }
        }
        Ok(largest)
    }

    /// The index of the first item not yet merged that `is_past`, as are all after it.
    fn first_index(&self, source: usize, is_past: &dyn Fn(Landmark) -> bool) -> usize {
        let is_past = |index| is_past((self.key(index), source, index));
        self.taken + first_where(self.count() - self.taken, |nth| is_past(self.taken + nth))
    }
}

/// The items that can be merged now.
struct Round<'a> {
    windows: &'a [Window],
    /// Bucket `b` has the items `cuts[b][s]..cuts[b + 1][s]` of each source `s`.
    cuts: Vec<Vec<usize>>,
}

impl<'a> Round<'a> {
    fn new(windows: &'a [Window], bucket: usize) -> Self {
        let landmark = |source: usize, index| (windows[source].key(index), source, index);
        let cut = |is_past: &dyn Fn(Landmark) -> bool| -> Vec<usize> {
            windows.iter().enumerate().map(|(source, it)| it.first_index(source, is_past)).collect()
        };
        let unfinished = windows.iter().enumerate().filter(|(_, window)| window.goes_on);
        let bound = unfinished.map(|(source, window)| landmark(source, window.count() - 1)).min();
        let ends = bound.map_or_else(
            || windows.iter().map(Window::count).collect(),
            |last| cut(&|it| it > last),
        );

        let mut samples = Vec::new();
        for (source, (window, &end)) in windows.iter().zip(&ends).enumerate() {
            let sampled = sample(&window.starts[window.taken..end], window.offset(end), bucket);
            samples.extend(sampled.into_iter().map(|nth| (source, window.taken + nth)));
        }
        let splitters = boundaries(
            &samples,
            PartialEq::eq,
            |(source, index)| landmark(source, index),
            usize::MAX,
        );

        let mut cuts = vec![windows.iter().map(|window| window.taken).collect()];
        cuts.par_extend(splitters.into_par_iter().map(|first| cut(&|it| it >= first)));
        cuts.push(ends);
        Self { windows, cuts }
    }
}

impl Buckets for Round<'_> {
    fn count(&self) -> usize {
        self.cuts.len() - 1
    }

    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]> {
        let ranges = self.cuts[bucket].iter().zip(&self.cuts[bucket + 1]);
        self.windows
            .iter()
            .zip(ranges)
            .map(|(it, (&from, &to))| &it.bytes[it.offset(from)..it.offset(to)])
    }
}
