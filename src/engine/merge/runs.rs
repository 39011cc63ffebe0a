//! Sorted runs on disk, and the passes that merge them into one.

use crate::engine::merge::{SortedSource, merge_sorted};
use crate::engine::sort::buckets::{Consumer, Outlet};
use crate::engine::store::spill::{Extent, SpillWriter};
use crate::engine::{Engine, RecordWriter};
use crate::error::Result;
use crate::memory::Buffer;
use crate::monitor::Phase;
use crate::record::Preamble;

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
        Self { engine, writer: engine.spill.writer(), extents: Vec::new(), largest_item: 0 }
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

    pub fn merge_into(self, records: &mut RecordWriter, preamble: Preamble) -> Result<()> {
        let Self { engine, mut extents, largest_item, writer } = self;
        drop(writer);
        // Each run needs a window with its index, and room for its largest item.
        let per_run = 2 * (engine.budget.plan.merge_buffer + largest_item);
        let fan_in = (engine.budget.store() / per_run).clamp(2, WIDEST_MERGE);
        while extents.len() > fan_in {
            extents = merge_pass(engine, extents, fan_in)?;
        }
        engine.monitor.begin(Phase::Writing, Some(extents.iter().map(Extent::len).sum()));
        records.begin(preamble)?;
        merge_sorted(engine, extents, &mut Outlet::measured(engine, records)).map(drop)
    }
}

/// Merges neighbouring runs, but no more of them than it takes to leave `fan_in`.
fn merge_pass(engine: &Engine, runs: Vec<Extent>, fan_in: usize) -> Result<Vec<Extent>> {
    engine.monitor.begin(Phase::Merging, None);
    let mut writer = engine.spill.writer();
    let (mut runs, mut merged) = (runs.into_iter(), Vec::new());
    while runs.len() > 1 && merged.len() + runs.len() > fan_in {
        let excess = merged.len() + runs.len() - fan_in;
        let group = runs.by_ref().take(fan_in.min(excess + 1)).collect();
        merge_sorted(engine, group, &mut Outlet::measured(engine, &mut writer))?;
        merged.push(writer.end_extent()?);
    }
    merged.extend(runs);
    Ok(merged)
}

impl Consumer for SpillWriter {
    fn take(&mut self, sorted: &[u8]) -> Result<()> {
        self.append(&[sorted])
    }
}

impl SortedSource for Extent {
    fn supply(&mut self, wanted: usize, window: &mut Buffer) -> Result<bool> {
        self.take(wanted).append_to(window)?;
        Ok(self.len() > 0)
    }
}
