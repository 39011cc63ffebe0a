//! The second half of the sort, and of a merge: buckets are sorted in parallel, and each is passed
//! on while later ones are still being sorted.

use rayon::prelude::*;

use super::interleave::{self, interleave};
use super::radix::{self, Radix};
use super::references::{Portion, Records};
use crate::cpu::prefetch;
use crate::engine::Engine;
use crate::engine::writer::SortedOutput;
use crate::error::Result;
use crate::memory::{Buffer, GIB, Plan, Recycler, copy_short};
use crate::parallel;
use crate::record::{Item, ItemHeader, append_key, items, referenced};

/// Items divided into ascending ranges of keys.
///
/// [`BucketSorter::run`] asks about each bucket several times, from any thread.
pub trait Buckets: Sync {
    /// Whether each of a bucket's parts is in order by itself.
    const HAS_SORTED_PARTS: bool;

    fn count(&self) -> usize;

    fn item_count(&self, bucket: usize) -> usize;

    /// The items of a bucket. Among equal keys, earlier ones go first.
    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]>;
}

#[derive(Clone, Copy)]
struct BucketSize {
    bytes: usize,
    items: usize,
    /// About how long the records are that its items refer to.
    referenced: usize,
}

impl BucketSize {
    /// On how many threads at once there is memory to sort a bucket of this size.
    fn max_threads(self, plan: &Plan) -> usize {
        // A copy, two results waiting their turn, and the entries.
        let scratch = 3 * self.bytes + 2 * self.referenced + radix::SCRATCH_PER_ITEM * self.items;
        // The last quarter is for the slabs that each thread has left part empty.
        plan.work / 4 * 3 / scratch.max(1)
    }

    /// What a thread's scratch space may grow to. A bucket that fits no thread is sorted in place.
    fn largest(sizes: &[Self], plan: &Plan) -> Self {
        let mut largest = Self { bytes: plan.bucket, items: 0, referenced: 0 };
        for size in sizes.iter().filter(|size| size.max_threads(plan) > 0) {
            largest.bytes = largest.bytes.max(size.bytes);
            largest.referenced = largest.referenced.max(size.referenced);
            largest.items = largest.items.max(size.items);
        }
        largest
    }
}

#[derive(Default)]
struct Scratch {
    unsorted: Buffer,
    radix: Radix,
    places: Vec<u32>,
}

/// A bucket in order.
struct Sorted {
    ready: Buffer,
    /// The items that have yet to be written out, if their records were too long to copy in one go.
    left: Vec<u8>,
}

/// The threads' scratch space, kept from one use to the next.
pub struct BucketSorter<'a> {
    engine: &'a Engine,
    scratch: Vec<Scratch>,
    results: Recycler,
}

impl<'a> BucketSorter<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, scratch: Vec::new(), results: Recycler::new(8 * engine.budget.plan.bucket) }
    }

    /// `records` is present if some items hold references.
    pub fn run<B: Buckets>(
        &mut self,
        buckets: &B,
        records: Option<&Records>,
        output: &mut SortedOutput,
    ) -> Result<()> {
        let Engine { budget, monitor, .. } = self.engine;
        let plan = budget.plan;
        let measure = |bucket| BucketSize {
            bytes: buckets.parts(bucket).map(<[u8]>::len).sum(),
            items: buckets.item_count(bucket),
            referenced: records.map_or(0, |records| records.mean_len * buckets.item_count(bucket)),
        };
        let sizes: Vec<_> =
            (0..buckets.count()).into_par_iter().with_min_len(256).map(measure).collect();
        let largest = BucketSize::largest(&sizes, &plan);
        let threads = largest.max_threads(&plan).clamp(1, plan.threads);
        self.scratch.resize_with(threads, Default::default);

        let whole_items = output.consumer.takes_items();
        let results = &self.results;
        // Two results of each thread may be waiting.
        let limit = (plan.work / 4 / threads).max(largest.referenced).min(GIB);
        let portion = Portion { whole_items, limit };
        let sort = |scratch: &mut Scratch, bucket: usize| {
            let size = sizes[bucket];
            if size.max_threads(&plan) == 0 {
                return (bucket, None);
            }
            let mut ready = results.take().unwrap_or_default();
            let filled_parts = || buckets.parts(bucket).filter(|part| !part.is_empty());
            if B::HAS_SORTED_PARTS && filled_parts().count() <= interleave::MAX_PARTS {
                ready.spare(size.bytes);
                interleave(filled_parts(), whole_items, &mut ready);
                return (bucket, Some(Sorted { ready, left: Vec::new() }));
            }
            let Scratch { unsorted, radix, places } = scratch;
            unsorted.clear();
            unsorted.spare(size.bytes);
            join(buckets.parts(bucket), unsorted);
            let mut order = radix.sort(unsorted, size.items);
            let Some(records) = records else {
                let gather =
                    if size.bytes < 26 * size.items { gather::<32, _> } else { gather::<64, _> };
                gather(unsorted, order, whole_items, &mut ready);
                return (bucket, Some(Sorted { ready, left: Vec::new() }));
            };
            ready.spare(size.bytes + size.referenced);
            records.copy(unsorted, &mut order, portion, places, &mut ready);
            let mut left = Vec::new();
            for offset in order {
                left.extend(Item::first(&unsorted[offset..]).whole().bytes());
            }
            (bucket, Some(Sorted { ready, left }))
        };
        let pass_on = |(bucket, sorted): (usize, Option<Sorted>)| {
            monitor.check()?;
            if output.shows_progress {
                monitor.advance(sizes[bucket].bytes + sizes[bucket].referenced);
            }
            let Some(Sorted { mut ready, left }) = sorted else {
                return pass_in_place(buckets.parts(bucket), records, plan.bucket, output);
            };
            let mut order = items(&left).map(|(offset, _)| offset).peekable();
            loop {
                output.selector.filter(&mut ready);
                output.consumer.consume(&ready)?;
                let Some(records) = records.filter(|_| order.peek().is_some()) else { break };
                ready.clear();
                records.copy(&left, &mut order, portion, &mut Vec::new(), &mut ready);
            }
            results.give(ready);
            Ok(())
        };
        parallel::ordered(&mut self.scratch, 2 * threads, 0..sizes.len(), sort, pass_on)?;
        if largest.bytes > 4 * plan.bucket {
            self.scratch.clear();
        }
        Ok(())
    }
}

/// For a bucket with a record too large to copy: sorts pointers, and passes on from where it
/// lies every item larger than `batch`.
fn pass_in_place<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    records: Option<&Records>,
    batch: usize,
    output: &mut SortedOutput,
) -> Result<()> {
    let mut sorted: Vec<_> =
        parts.flat_map(|part| items(part).map(|(offset, _)| &part[offset..])).collect();
    sorted.sort_by_key(|bytes| Item::first(bytes).key());
    let SortedOutput { consumer, selector, .. } = output;
    let mut small = Buffer::new();
    for item in sorted.into_iter().map(Item::first) {
        if !selector.keeps(item.key()) {
            continue;
        }
        if let Some(records) = records.filter(|_| referenced(item.payload().bytes()).is_some()) {
            let [prefix, record] = records.of(item);
            if consumer.takes_items() {
                append_key(item.key(), prefix.len() + record.len(), &mut small);
            }
            small.extend(prefix);
            small.extend(record);
            if small.len() > batch {
                consumer.consume(&small)?;
                small.clear();
            }
            continue;
        }
        let span = if consumer.takes_items() { item.whole() } else { item.payload() };
        if small.len() + span.len() > batch {
            consumer.consume(&small)?;
            small.clear();
        }
        if span.len() > batch {
            consumer.consume(span.bytes())?;
        } else {
            small.extend(span.bytes());
        }
    }
    consumer.consume(&small)
}

/// The parts are short and far apart, so each one's start is fetched while the one before is copied.
fn join<'a>(parts: impl Iterator<Item = &'a [u8]>, joined: &mut Buffer) {
    let mut previous: &[u8] = &[];
    for part in parts {
        for at in (0..part.len().min(1024)).step_by(64) {
            prefetch(part, at);
        }
        joined.extend(previous);
        previous = part;
    }
    joined.extend(previous);
}

#[inline(never)]
fn gather<const WIDTH: usize, O: Iterator<Item = usize>>(
    items: &Buffer,
    order: O,
    whole_items: bool,
    out: &mut Buffer,
) {
    let bytes = items.padded();
    let space = out.spare(items.len());
    let mut len = 0;
    for offset in order {
        let item = ItemHeader::at(bytes, offset);
        let skipped = if whole_items { 0 } else { item.payload_start };
        copy_short::<WIDTH>(bytes, offset + skipped..offset + item.size, space, len, usize::MAX);
        len += item.size - skipped;
    }
    out.advance(len);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{KIB, MIB};

    /// From outside, this shows only with a hundred million records.
    #[test]
    fn buckets_of_tiny_items_are_sorted_on_fewer_threads() {
        let plan = Plan::new(384 * MIB, 64);
        let bytes = 800 * KIB;
        let threads = |item_size: usize| {
            let sizes = [bytes, 0, plan.work].map(|bytes| BucketSize {
                bytes,
                items: bytes / item_size,
                referenced: 0,
            });
            BucketSize::largest(&sizes, &plan).max_threads(&plan)
        };
        assert!(threads(100) >= plan.threads);
        let entries = 3 * size_of::<u64>() * (bytes / 7);
        assert!(threads(7) > 1 && threads(7) * (3 * bytes + entries) <= plan.work);
    }
}
