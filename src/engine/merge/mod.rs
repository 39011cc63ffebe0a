//! Merging sorted sequences of items, in parallel.
//!
//! Each source has a read buffer. Everything up to the smallest of the buffers' last keys is
//! complete, and makes one round. A round touches only the sources that have items in it, so
//! sources that wait their turn cost nothing.

pub mod inputs;
pub mod read_buffer;
mod round;
pub mod runs;
mod seek;
mod sorted_input;

use rayon::prelude::*;

use super::Engine;
use super::sort::buckets::BucketSorter;
use super::writer::SortedOutput;
use crate::error::Result;
use read_buffer::{ReadBuffer, SortedSource, SourceState};
use round::Round;

/// Enough buckets in a round that threads seldom wait for its end.
const BUCKETS_PER_THREAD: usize = 8;

/// Merges `sources` into `output`; ties go to the earlier source.
///
/// If a source would go over the budget, it stops, and gives what each source has read but not
/// merged. It gives `None` when all is merged.
fn merge_sorted(
    engine: &Engine,
    sources: &mut [impl SortedSource],
    output: &mut SortedOutput,
) -> Result<Option<Vec<ReadBuffer>>> {
    let plan = engine.budget.plan;
    let round = (BUCKETS_PER_THREAD * plan.threads * plan.bucket).min(engine.budget.store() / 4);
    let full_size = (round / sources.len().max(1)).max(plan.merge_buffer);
    // The buffers start small, since fresh pages would be most of a short merge.
    let mut size = plan.merge_buffer;
    let mut buffers: Vec<_> = (0..sources.len()).map(ReadBuffer::new).collect();
    let mut sorter = BucketSorter::new(engine);
    let mut queue = Queue::default();
    let mut active: Vec<_> = (0..sources.len()).collect();
    loop {
        let pairs = buffers.iter_mut().zip(&mut *sources);
        let spent: Vec<_> =
            pairs.filter(|(buffer, _)| active.binary_search(&buffer.source).is_ok()).collect();
        let refill = |(buffer, source): (&mut ReadBuffer, _)| buffer.refill(source, size);
        // Collecting first makes the error that of the earliest source.
        let refilled: Vec<_> = spent.into_par_iter().map(refill).collect();
        refilled.into_iter().collect::<Result<()>>()?;
        if active.iter().any(|&source| buffers[source].state == SourceState::OverBudget) {
            return Ok(Some(buffers));
        }

        for &source in &active {
            queue.insert(source, &buffers);
        }
        let bound = queue.by_last_key.first().map(|&source| buffers[source].last());
        let ready = |source: &usize| bound.is_none_or(|bound| buffers[*source].first() <= bound);
        active = queue.take_first(queue.by_first_key.partition_point(ready));

        let in_round: Vec<_> = active.iter().map(|&source| &buffers[source]).collect();
        let round = Round::new(&in_round, bound, plan.bucket);
        sorter.run(&round, None, output)?;
        if bound.is_none() {
            return Ok(None);
        }
        for (&source, end) in active.iter().zip(round.ends()) {
            buffers[source].merged = end;
        }
        size = full_size.min(size + size / 8);
    }
}

/// The sources that are between rounds.
#[derive(Default)]
struct Queue {
    /// Those with items to merge.
    by_first_key: Vec<usize>,
    /// Those with more to read.
    by_last_key: Vec<usize>,
}

impl Queue {
    fn insert(&mut self, source: usize, buffers: &[ReadBuffer]) {
        let buffer = &buffers[source];
        if buffer.unmerged().is_empty() {
            return;
        }
        let at =
            self.by_first_key.partition_point(|&other| buffers[other].first() < buffer.first());
        self.by_first_key.insert(at, source);
        if buffer.state == SourceState::Open {
            let at =
                self.by_last_key.partition_point(|&other| buffers[other].last() < buffer.last());
            self.by_last_key.insert(at, source);
        }
    }

    /// Removes the `count` sources with the smallest first keys, and gives them in input order.
    fn take_first(&mut self, count: usize) -> Vec<usize> {
        let mut taken: Vec<_> = self.by_first_key.drain(..count).collect();
        taken.sort_unstable();
        self.by_last_key.retain(|source| taken.binary_search(source).is_err());
        taken
    }
}
