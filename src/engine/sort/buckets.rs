//! The second half of the sort, and of a merge: buckets are sorted in parallel, and each is passed
//! on while later ones are still being sorted.

use rayon::prelude::*;

use crate::cpu::prefetch;
use crate::engine::Engine;
use crate::engine::select::Selector;
use crate::engine::sort::radix::Radix;
use crate::error::Result;
use crate::memory::{Buffer, Recycler, copy_short};
use crate::monitor::Monitor;
use crate::parallel;
use crate::record::{Item, ItemHeader, items};

/// A thread's copy of a bucket, its entries, and results waiting their turn, in buckets.
const SCRATCH_FACTOR: usize = 5;

/// Items divided into ascending ranges of keys.
pub trait Buckets: Sync {
    fn count(&self) -> usize;

    /// The items of a bucket. Among equal keys, earlier ones go first.
    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]>;
}

/// Takes sorted records.
pub trait Consumer: Send {
    /// Whether it takes whole items, rather than their payloads alone.
    fn takes_items(&self) -> bool {
        true
    }

    fn take(&mut self, sorted: &[u8]) -> Result<()>;
}

/// One sorted sequence on its way to a consumer, thinned by the job's selection.
pub struct Outlet<'a> {
    consumer: &'a mut dyn Consumer,
    pub selector: Selector,
    progress: Option<&'a Monitor>,
}

impl<'a> Outlet<'a> {
    pub fn new(engine: &Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { consumer, selector: Selector::new(engine.selection), progress: None }
    }

    /// An outlet whose items are the measure of the job's progress.
    pub fn measured(engine: &'a Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { progress: Some(&engine.monitor), ..Self::new(engine, consumer) }
    }
}

/// The threads' scratch space, kept from one use to the next.
pub struct BucketSorter<'a> {
    engine: &'a Engine,
    scratch: Vec<(Buffer, Radix)>,
    results: Recycler,
}

impl<'a> BucketSorter<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, scratch: Vec::new(), results: Recycler::new(8 * engine.budget.plan.bucket) }
    }

    pub fn run(&mut self, buckets: &impl Buckets, outlet: &mut Outlet) -> Result<()> {
        let plan = self.engine.budget.plan;
        let size = |bucket| buckets.parts(bucket).map(<[u8]>::len).sum::<usize>();
        let sizes: Vec<_> =
            (0..buckets.count()).into_par_iter().with_min_len(256).map(size).collect();
        let fits = |size: usize| SCRATCH_FACTOR * size <= plan.work;
        let largest =
            sizes.iter().copied().filter(|&size| fits(size)).fold(plan.bucket, usize::max);
        let threads = (plan.work / (SCRATCH_FACTOR * largest)).clamp(1, plan.threads);
        self.scratch.resize_with(threads, Default::default);

        let whole_items = outlet.consumer.takes_items();
        let results = &self.results;
        let sort = |(unsorted, radix): &mut (Buffer, Radix), bucket: usize| {
            let sorted = fits(sizes[bucket]).then(|| {
                unsorted.clear();
                join(buckets.parts(bucket), unsorted);
                let mut sorted = results.take().unwrap_or_default();
                let order = radix.sort(unsorted);
                if unsorted.len() < 26 * order.len() {
                    gather::<32>(unsorted, order, whole_items, &mut sorted);
                } else {
                    gather::<64>(unsorted, order, whole_items, &mut sorted);
                }
                sorted
            });
            (bucket, sorted)
        };
        parallel::ordered(
            &mut self.scratch,
            2 * threads,
            0..sizes.len(),
            sort,
            |(bucket, sorted)| {
                outlet.progress.iter().for_each(|monitor| monitor.advance(sizes[bucket]));
                let Some(mut sorted) = sorted else {
                    return pass_in_place(buckets.parts(bucket), plan.bucket, outlet);
                };
                outlet.selector.thin(&mut sorted);
                outlet.consumer.take(&sorted).map(|()| results.give(sorted))
            },
        )?;
        if largest > 4 * plan.bucket {
            self.scratch.clear();
        }
        Ok(())
    }
}

/// For a bucket with a record too large to copy: sorts references, and passes on from where it
/// lies every item larger than `batch`.
fn pass_in_place<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    batch: usize,
    outlet: &mut Outlet,
) -> Result<()> {
    let mut sorted: Vec<_> =
        parts.flat_map(|part| items(part).map(|(offset, _)| &part[offset..])).collect();
    sorted.sort_by_key(|bytes| Item::first(bytes).key());
    let Outlet { consumer, selector, .. } = outlet;
    let mut small = Buffer::new();
    for item in sorted.into_iter().map(Item::first).filter(|item| selector.keeps(item.key())) {
        let bytes = if consumer.takes_items() { item.whole() } else { item.payload() }.bytes();
        if small.len() + bytes.len() > batch {
            consumer.take(&small)?;
            small.clear();
        }
        if bytes.len() > batch { consumer.take(bytes)? } else { small.extend(bytes) }
    }
    consumer.take(&small)
}

/// The parts are short and far apart, so each one's start is fetched while the one before is copied.
fn join<'a>(parts: impl Iterator<Item = &'a [u8]>, joined: &mut Buffer) {
    let mut previous: &[u8] = &[];
    for part in parts {
        (0..part.len().min(1024)).step_by(64).for_each(|at| prefetch(part, at));
        joined.extend(std::mem::replace(&mut previous, part));
    }
    joined.extend(previous);
}

#[inline(never)]
fn gather<const WIDTH: usize>(
    items: &Buffer,
    order: impl Iterator<Item = usize>,
    whole_items: bool,
    out: &mut Buffer,
) {
    let (bytes, room) = (items.padded(), out.room(items.len()));
    let mut len = 0;
    for offset in order {
        let item = ItemHeader::at(bytes, offset);
        let skipped = if whole_items { 0 } else { item.payload_start };
        copy_short::<WIDTH>(bytes, offset + skipped..offset + item.size, room, len, usize::MAX);
        len += item.size - skipped;
    }
    out.advance(len);
}
