//! Dropping repeats, and leaving the other records in input order.
//!
//! Only keys are grouped. The records wait in input order until the groups have listed the positions
//! that are wanted. As long as there is spare memory they wait as a `Part` for each chunk, in which
//! listing one sets a flag. The rest wait in a spool, and their positions are sorted.

mod part;
mod parts;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::groups::{Grouping, Groups, Position, Scanned, position};
use super::sort::Sorter;
use super::spool::{Spool, SpoolReader};
use super::store::Store;
use super::writer::Consumer;
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;
use crate::record::{Item, append_to_vec, items, key_header};
use part::Part;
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
    let groups = Groups::read_with_records(engine, feed, grouping, select, wait)?;
    let listed = list(engine, groups, &mut parts, |count| keeps_listed || count == 1)?;

    records.has_counted = true;
    records.begin(feed.preamble())?;
    parts.write_to(engine, keeps_listed, limit, records)?;
    let mut replay = Replay { waiting: spool.into_reader()?, keeps_listed, limit, records };
    listed.write_to(&mut replay)?;
    replay.pass(Position::MAX)
}

/// The records of one chunk that may be wanted.
enum Waiting {
    Part(Part),
    Items(Vec<u8>),
}

/// Each of the numbered `records` of a chunk, as an item whose key is its position.
fn spool_items<'a>(chunk: u64, records: impl Iterator<Item = (u32, [&'a [u8]; 2])>) -> Vec<u8> {
    let mut items = Vec::new();
    for (number, [prefix, record]) in records {
        let key = position(chunk, number).to_be_bytes();
        let (header, len) = key_header(key.len(), prefix.len() + record.len());
        for part in [&header[..len], &key, prefix, record] {
            items.extend_from_slice(part);
        }
    }
    items
}

/// Lists the position of each group whose count `is_listed`: in `parts`, or else as the key of an item.
fn list<'a>(
    engine: &'a Engine,
    groups: Groups,
    parts: &mut Parts,
    is_listed: impl Fn(u64) -> bool + Sync,
) -> Result<Sorter<'a>> {
    // The positions wait in a spool, because the groups fill the store until the last is read.
    let mut positions = Spool::new(engine);
    let mut some = Vec::new();
    groups.for_each_total(|total| {
        if is_listed(total.count) && !parts.list(total.position) {
            append_to_vec(&total.position.to_be_bytes(), b"", &mut some);
        }
        if some.len() < engine.budget.plan.chunk {
            return Ok(());
        }
        positions.push(std::mem::take(&mut some))
    })?;
    positions.push(some)?;

    let mut positions = positions.into_reader()?;
    let mut sorter = Sorter::new(engine);
    while let some @ [_, ..] = positions.unread()? {
        engine.monitor.check()?;
        sorter.add(some)?;
        positions.skip_unread();
    }
    sorter.settle()?;
    Ok(sorter)
}

/// Takes the listed positions in order, and writes the records that are to be kept.
struct Replay<'r, 'w> {
    waiting: SpoolReader,
    keeps_listed: bool,
    limit: u64,
    records: &'r mut RecordWriter<'w>,
}

impl Replay<'_, '_> {
    /// Writes or drops the records up to the one at the `listed` position.
    fn pass(&mut self, listed: Position) -> Result<()> {
        while self.records.written < self.limit
            && let Some(item) = Item::header(self.waiting.unread()?)
        {
            let is_listed = item.key_word(0) == listed;
            if is_listed == self.keeps_listed {
                self.records.write_one(&[item.payload().bytes()])?;
            }
            self.waiting.skip_one();
            if is_listed {
                break;
            }
        }
        Ok(())
    }
}

impl Consumer for Replay<'_, '_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        items(sorted).try_for_each(|(_, listed)| self.pass(listed.key_word(0)))
    }
}
