//! Sorted runs on disk, and the passes that merge them into one.

use super::merge_sorted;
use super::read_buffer::{SortedSource, SourceState};
use crate::engine::Engine;
use crate::engine::store::spill::{Extent, SpillWriter};
use crate::engine::writer::{Consumer, SortedOutput};
use crate::error::Result;
use crate::monitor::Phase;
use crate::record::Items;

/// Past this, wider merges lose more to short reads than they save in passes.
const WIDEST_MERGE: usize = 1024;

/// Runs in input order: of equal keys, those in an earlier run go first.
pub struct Runs<'a> {
    engine: &'a Engine,
    writer: SpillWriter,
    extents: Vec<Extent>,
    largest_item: usize,
}

impl<'a> Runs<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self::of(engine, Vec::new(), 0)
    }

    pub fn of(engine: &'a Engine, extents: Vec<Extent>, largest_item: usize) -> Self {
        Self { engine, writer: engine.spill.writer(), extents, largest_item }
    }

    pub fn is_empty(&self) -> bool {
        self.extents.is_empty()
    }

    /// Adds the run that `write` gives to its consumer. `write` returns its largest item's size.
    pub fn add(&mut self, write: impl FnOnce(&mut dyn Consumer) -> Result<usize>) -> Result<()> {
        self.largest_item = self.largest_item.max(write(&mut self.writer)?);
        self.extents.push(self.writer.end_extent()?);
        Ok(())
    }

    /// Merges runs until one more pass can take them all.
    pub fn reduce(&mut self) -> Result<()> {
        while self.extents.len() > self.fan_in() {
            self.engine.monitor.begin(Phase::Merging, None);
            self.merge_pass(true)?;
        }
        Ok(())
    }

    /// The last pass, which is the job's writing phase. Call [`Self::reduce`] first.
    pub fn write_to(self, consumer: &mut dyn Consumer) -> Result<()> {
        let Self { engine, extents, .. } = self;
        engine.monitor.begin(Phase::Writing, Some(extents.iter().map(Extent::len).sum()));
        merge_runs(engine, extents, &mut SortedOutput::with_progress(engine, consumer))
    }

    /// All the passes, in the midst of another phase.
    pub fn merge_into(mut self, output: &mut SortedOutput) -> Result<()> {
        while self.extents.len() > self.fan_in() {
            self.merge_pass(false)?;
        }
        merge_runs(self.engine, self.extents, output)
    }

    fn fan_in(&self) -> usize {
        // Each run needs a read buffer with its index, and room for its largest item.
        let per_run = 2 * (self.engine.budget.plan.merge_buffer + self.largest_item);
        (self.engine.budget.store() / per_run).clamp(2, WIDEST_MERGE)
    }

    /// Merges neighbouring runs, but no more of them than it takes to leave one pass.
    fn merge_pass(&mut self, shows_progress: bool) -> Result<()> {
        let fan_in = self.fan_in();
        let mut runs = std::mem::take(&mut self.extents).into_iter();
        // A new file lets the old one go as soon as its runs are merged.
        self.writer = self.engine.spill.writer();
        while runs.len() > 1 && self.extents.len() + runs.len() > fan_in {
            let excess = self.extents.len() + runs.len() - fan_in;
            let group = runs.by_ref().take(fan_in.min(excess + 1)).collect();
            let mut output = SortedOutput::new(self.engine, &mut self.writer);
            output.shows_progress = shows_progress;
            merge_runs(self.engine, group, &mut output)?;
            self.extents.push(self.writer.end_extent()?);
        }
        self.extents.extend(runs);
        Ok(())
    }
}

fn merge_runs(engine: &Engine, mut runs: Vec<Extent>, output: &mut SortedOutput) -> Result<()> {
    let unmerged = merge_sorted(engine, &mut runs, output)?;
    assert!(unmerged.is_none(), "a run is never over the budget");
    Ok(())
}

impl Consumer for SpillWriter {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        self.append(&[sorted])
    }
}

impl SortedSource for Extent {
    fn read(&mut self, wanted: usize, list: &mut Items) -> Result<SourceState> {
        self.take(wanted).append_to(&mut list.bytes)?;
        Ok(if self.len() > 0 { SourceState::Open } else { SourceState::Ended })
    }
}
