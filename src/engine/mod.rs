//! The engine: puts scanned records in order, inside the budget.
//!
//! [`arrange`] partitions when the key is a few tiers and sorts otherwise. [`check`], [`count`],
//! [`dedupe`] and [`merge`] are built from the same parts. All of it runs on the current rayon pool.

mod check;
mod copy;
mod count;
mod dedupe;
mod feed;
mod groups;
mod merge;
mod partition;
mod select;
mod sort;
mod spool;
mod store;
mod writer;

pub use check::check;
pub use copy::copy;
pub use count::{CountFormat, Lines, count, count_top};
pub use dedupe::{Keep, dedupe};
pub use feed::{Accounting, Feed, Footers, MaxRejects};
pub use merge::inputs::merge;
pub use select::{Selection, TierKey};
pub use store::spill::SpillArea;
pub use writer::RecordWriter;

use crate::error::Result;
use crate::memory::Budget;
use crate::monitor::Monitor;

/// With more tiers than this, appending to each would thrash the cache.
const MAX_PARTITIONS: usize = 64;

/// What every strategy works with. Clones share the budget and the spill area.
#[derive(Clone)]
pub struct Engine {
    pub budget: Budget,
    pub monitor: Monitor,
    pub spill: SpillArea,
    pub selection: Selection,
}

/// Reads all of `feed`, then writes it in order.
pub fn arrange(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let needs_keys = records.is_keyed() || records.cuts_parts() || engine.selection.is_active();
    if let Some(tiering) = feed.tiering()
        && tiering.decides
        && tiering.count <= MAX_PARTITIONS
        && !needs_keys
    {
        return partition::partition(engine, tiering.count, feed, records);
    }
    if let Some(grouping) = groups::Grouping::serving(&engine.selection) {
        let groups = groups::Groups::read(engine, feed, grouping)?;
        records.begin(feed.preamble())?;
        return groups.write_to(records);
    }
    let mut sorter = sort::Sorter::new(engine);
    sorter.read(feed)?;
    records.begin(feed.preamble())?;
    sorter.write_to(records)
}
