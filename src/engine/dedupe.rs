//! Dropping repeats, and leaving the other records in input order.
//!
//! Only keys are grouped. The records wait in input order, each under its position, until the
//! groups have told which positions are wanted.

use super::groups::{Grouping, Groups, Position, Wanted};
use super::sort::Sorter;
use super::spool::{Spool, SpoolReader};
use super::writer::Consumer;
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;
use crate::record::{Item, append_to_vec, items};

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
    let grouping = Grouping::Positions { last: keep == Keep::Last };
    let wanted = if keep == Keep::Duplicates { Wanted::All } else { Wanted::Chosen };
    let mut waiting = Spool::new(engine);
    let groups =
        Groups::read_with_records(engine, feed, grouping, wanted, |items| waiting.push(items))?;
    // For duplicates, the list is of the records to leave out.
    let listed = sorted_positions(engine, groups, |count| keep != Keep::Duplicates || count == 1)?;

    records.has_counted = true;
    records.begin(feed.preamble())?;
    let mut replay = Replay {
        waiting: waiting.into_reader()?,
        keeps_listed: keep != Keep::Duplicates,
        limit,
        records,
    };
    listed.write_to(&mut replay)?;
    replay.pass(Position::MAX)
}

/// The position of each group whose count `is_listed`, as the key of an item.
fn sorted_positions<'a>(
    engine: &'a Engine,
    groups: Groups,
    is_listed: impl Fn(u64) -> bool + Sync,
) -> Result<Sorter<'a>> {
    // The positions wait in a spool, because the groups fill the store until the last is read.
    let mut positions = Spool::new(engine);
    let mut some = Vec::new();
    groups.for_each_total(|total| {
        if is_listed(total.count) {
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
