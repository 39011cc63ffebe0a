//! Dropping repeats, and leaving the other records in input order.
//!
//! Only keys are grouped. The records wait in input order until the groups have listed the positions
//! that are wanted. As long as there is spare memory they wait as a `Part` for each chunk, in which
//! listing one sets a flag. The rest wait in a spool, and their positions are sorted.

mod part;
mod parts;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::groups::{Grouping, Groups, Scanned, Total};
use super::replay::{Positions, replay};
use super::spool::Spool;
use super::store::Store;
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;
use part::{Part, spool_items};
use parts::Parts;

/// Which of the records with equal keys [`dedupe`](crate::dedupe) keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The first of each key.
    #[default]
    First,
    /// The last of each key.
    Last,
    /// All of them, and none whose key occurs only once.
    Duplicates,
}

pub fn dedupe(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    keep: Keep,
) -> Result<()> {
    let limit = engine.selection.limit.unwrap_or(u64::MAX);
    let engine = &Engine { selection: Selection::default(), ..engine.clone() };
    // For duplicates, the list is of the records to leave out.
    let keeps_listed = keep != Keep::Duplicates;
    let is_out_of_memory = AtomicBool::new(false);
    let select = |scanned: Scanned, chosen: &mut Vec<u32>, store: &Store| {
        if !keeps_listed {
            chosen.clear();
            chosen.extend(0..scanned.len());
        }
        if !is_out_of_memory.load(Relaxed)
            && let Some(part) = Part::new(scanned, chosen, store, &engine.budget)
        {
            return Waiting::Part(part);
        }
        is_out_of_memory.store(true, Relaxed);
        chosen.sort_unstable();
        let records = chosen.iter().map(|&number| (number, scanned.record(number)));
        Waiting::Items(spool_items(scanned.chunk.number, records))
    };
    let mut parts = Parts::default();
    let mut spool = Spool::new(engine);
    let wait = |waiting| match waiting {
        Waiting::Part(part) if spool.is_empty() => {
            parts.push(part);
            Ok(())
        }
        // It has overtaken a chunk that found no memory.
        Waiting::Part(part) => spool.push(part.to_items()),
        Waiting::Items(items) => spool.push(items),
    };
    let grouping = Grouping::Positions { last: keep == Keep::Last };
    let mut groups = Groups::new(engine, grouping);
    groups.add(feed, select, wait)?;
    groups.settle()?;
    let mut listed = Positions::new(engine);
    let is_listed = |total: Total| keeps_listed || total.count == 1;
    if spool.is_empty() {
        groups.for_each_total_in_parallel(|| {
            let mut list = parts.lister();
            move |total: Total| {
                if is_listed(total) {
                    list(total.position);
                }
                Ok(())
            }
        })?;
    } else {
        let mut list = parts.lister();
        groups.for_each_total(|total| {
            if is_listed(total) && !list(total.position) {
                listed.push(total.position)
            } else {
                Ok(())
            }
        })?;
    }
    let listed = listed.sorted()?;

    records.has_counted = true;
    records.begin(feed.preamble())?;
    parts.write_to(engine, keeps_listed, limit, records)?;
    replay(spool, listed, keeps_listed, limit, records)
}

/// The records of one chunk that may be wanted.
enum Waiting {
    Part(Part),
    Items(Vec<u8>),
}
