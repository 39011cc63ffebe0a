//! Ordering by keys: fill the store, sort it, and if the input goes on, spill it as a run.
//!
//! A [`Sorter`] fills a `Batch` of items. To sort one, `distribute` deals its items into buckets by
//! sampled `splitters`, and `buckets` has `radix` sort each while earlier ones are being written.

mod batch;
pub mod buckets;
mod distribute;
mod interleave;
pub mod radix;
mod references;
pub mod sample;
mod splitters;

use super::merge::runs::Runs;
use super::store::Store;
use super::writer::{Consumer, SortedOutput};
use super::{Engine, Feed};
use crate::error::Result;
use crate::input::Chunk;
use crate::monitor::Phase;
use crate::record::{Items, items};
use batch::{Adder, Batch};

/// The items of a job, in memory and in runs.
pub struct Sorter<'a> {
    engine: &'a Engine,
    batch: Batch<'a>,
    runs: Runs<'a>,
}

impl<'a> Sorter<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, batch: Batch::new(engine), runs: Runs::new(engine) }
    }

    pub fn store(&self) -> &Store {
        &self.batch.store
    }

    /// Reads the rest of `feed`, and finishes it.
    pub fn read(&mut self, feed: &mut Feed) -> Result<()> {
        let Self { engine, batch, runs } = self;
        let mut kept = batch.size();
        let mut compact_at = next_compaction(engine, batch, kept);
        while !batch.fill(feed, compact_at)? {
            let size = batch.size();
            // With nothing new to drop, a huge record is waiting for the memory of those kept.
            if compact_at.is_some() && size > kept {
                batch.compact()?;
                compact_at = next_compaction(engine, batch, size);
            } else {
                batch.spill(runs)?;
            }
            kept = batch.size();
        }
        feed.finish()?;
        self.settle()
    }

    /// Reads the rest of `feed` into lists from `new_list`, and takes the items that `rewrite` makes
    /// of each chunk's. `keep` gets its results in input order.
    pub fn read_rewritten<R: Send>(
        &mut self,
        feed: &mut Feed,
        new_list: fn() -> Items,
        rewrite: impl Fn(&Chunk, &Items, &mut Items) -> R + Sync,
        mut keep: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        while !self.batch.fill_rewritten(feed, new_list, &rewrite, &mut keep)? {
            self.spill()?;
        }
        Ok(())
    }

    /// Leaves the items one pass away from their order, so that a full disk shows before any output.
    pub fn settle(&mut self) -> Result<()> {
        if self.has_spilled() {
            self.spill()?;
            self.batch = Batch::new(self.engine);
            self.runs.reduce()?;
        }
        Ok(())
    }

    /// Takes items that come from no scan.
    pub fn add(&mut self, some: &[u8]) -> Result<()> {
        if !self.store().has_space(some.len()) {
            self.spill()?;
        }
        self.add_in_parallel(vec![some], |some, _, adder| {
            items(some).try_for_each(|(_, item)| adder.add(|list| list.push(item)))
        })
    }

    /// Has `add` take the items of each source, in no order. The caller makes sure that they fit.
    pub fn add_in_parallel<S: Send>(
        &mut self,
        sources: Vec<S>,
        add: impl Fn(S, &Store, &mut Adder) -> Result<()> + Sync,
    ) -> Result<()> {
        self.batch.add(sources, add)
    }

    pub fn spill(&mut self) -> Result<()> {
        self.batch.spill(&mut self.runs)
    }

    pub fn has_spilled(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Call [`Self::settle`] first.
    pub fn write_to(mut self, consumer: &mut dyn Consumer) -> Result<()> {
        if self.has_spilled() {
            return self.runs.write_to(consumer);
        }
        self.engine.monitor.begin(Phase::Writing, Some(self.batch.size() as u64));
        self.batch.drain(&mut SortedOutput::with_progress(self.engine, consumer))
    }
}

/// The size at which to compact `batch` next, which the last time brought down from `size_before`.
/// `None` without a limit, and once so much stays that spilling is the better way.
fn next_compaction(engine: &Engine, batch: &Batch, size_before: usize) -> Option<usize> {
    let space = engine.budget.store();
    if !engine.selection.is_limited() || batch.size() + batch.largest_item() >= space / 4 {
        return None;
    }
    // What stays is sorted again, so compacting is put off while it gains little.
    let growth = if batch.size() < size_before / 2 { 3 } else { 8 };
    Some((growth * batch.size()).max(engine.budget.plan.slab).min(space / 2))
}
