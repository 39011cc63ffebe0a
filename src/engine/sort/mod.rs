//! Ordering by keys: fill the store, sort it, and if the input goes on, spill it as a run.

mod batch;
pub mod buckets;
pub mod consumer;
mod distribute;
pub mod radix;
mod references;
pub mod sample;
mod splitters;

use super::merge::runs::Runs;
use super::{Engine, Feed};
use crate::error::Result;
use crate::monitor::Phase;
use batch::Batch;
use consumer::{Consumer, SortedOutput};

/// All the items of a job, one pass away from their order.
pub struct Sorter<'a> {
    engine: &'a Engine,
    /// `None` once all the items are in runs.
    batch: Option<Batch<'a>>,
    runs: Runs<'a>,
}

impl<'a> Sorter<'a> {
    /// Reads `feed` to its end, and finishes it.
    pub fn read(engine: &'a Engine, feed: &mut Feed) -> Result<Self> {
        let mut batch = Batch::new(engine);
        let mut runs = Runs::new(engine);
        let mut compact_at = next_compaction(engine, &batch, 0);
        let mut kept = 0;
        while !batch.fill(feed, compact_at)? {
            let size = batch.size();
            // With nothing new to drop, a huge record is waiting for the room of those kept.
            if compact_at.is_some() && size > kept {
                batch.compact()?;
                compact_at = next_compaction(engine, &batch, size);
            } else {
                batch.spill(&mut runs)?;
            }
            kept = batch.size();
        }
        feed.finish()?;

        if runs.is_empty() {
            return Ok(Self { engine, batch: Some(batch), runs });
        }
        batch.spill(&mut runs)?;
        drop(batch);
        runs.reduce()?;
        Ok(Self { engine, batch: None, runs })
    }

    pub fn write_to(self, consumer: &mut dyn Consumer) -> Result<()> {
        let Some(mut batch) = self.batch else { return self.runs.write_to(consumer) };
        self.engine.monitor.begin(Phase::Writing, Some(batch.size() as u64));
        batch.drain(&mut SortedOutput::with_progress(self.engine, consumer))
    }
}

/// The size at which to compact `batch` next, which the last time brought down from `size_before`.
/// `None` without a limit or a count, and once so much stays that spilling is the better way.
fn next_compaction(engine: &Engine, batch: &Batch, size_before: usize) -> Option<usize> {
    let room = engine.budget.store();
    if !engine.selection.may_shrink() || batch.size() + batch.largest_item() >= room / 4 {
        return None;
    }
    // What stays is sorted again, so compacting is put off while it gains little.
    let growth = if batch.size() < size_before / 2 { 3 } else { 8 };
    Some((growth * batch.size()).max(engine.budget.plan.slab).min(room / 2))
}
