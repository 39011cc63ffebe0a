//! Putting all records in order, by the cheapest strategy that can.
//!
//! A lone key of a few tiers needs only a partition. Where one record of each group is kept, a hash
//! table drops the others first. Everything else is sorted.

use super::feed::Numbering;
use super::groups::{Grouping, Groups};
use super::partition::partition;
use super::sort::Sorter;
use super::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::record::Shuffle;

/// With more tiers than this, appending to each would thrash the cache.
const MAX_PARTITIONS: usize = 64;

/// Reads all of `feed`, then writes it in order.
pub fn arrange(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let needs_keys = records.is_keyed() || records.cuts_parts() || engine.selection.is_active();
    if let Some(tiering) = feed.tiering()
        && tiering.decides
        && tiering.count <= MAX_PARTITIONS
        && !needs_keys
    {
        return partition(engine, tiering.count, feed, records);
    }
    if let Some(grouping) = Grouping::serving(&engine.selection) {
        let groups = Groups::read(engine, feed, grouping)?;
        records.begin(feed.preamble())?;
        return groups.write_to(records);
    }
    sort(engine, feed, records)
}

/// Reads all of `feed`, then writes it in the order of its hashes.
pub fn shuffle(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    by: Shuffle,
) -> Result<()> {
    if let Shuffle::ByPosition(seed) = by {
        feed.numbering = Some(Numbering::new(seed));
    }
    sort(engine, feed, records)
}

fn sort(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let mut sorter = Sorter::new(engine);
    sorter.read(feed)?;
    records.begin(feed.preamble())?;
    sorter.write_to(records)
}
