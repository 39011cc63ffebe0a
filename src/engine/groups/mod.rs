//! Keeping one item for each group of records, so that only those are sorted.
//!
//! The records go into a hash table. When it fills the store, its groups are sorted and spilled as
//! a run, and a new table begins. A group is then in several runs, in input order, and whoever
//! takes the sorted items joins them. Where the sort can do the job alone, a table that finds few
//! repeats gives way to it.

mod grouping;
mod shard;
mod table;

pub use grouping::{Grouping, Position, Total};

use super::feed::Collector;
use super::sort::Sorter;
use super::store::Store;
use super::writer::Consumer;
use super::{Engine, Feed};
use crate::error::Result;
use crate::input::Chunk;
use crate::memory::{Buffer, MIB};
use crate::monitor::Phase;
use crate::record::{Item, Items, Target, append_to_vec, items};
use grouping::position;
use table::{ChunkGroups, Table};

/// The groups of a whole job.
pub struct Groups<'a> {
    engine: &'a Engine,
    grouping: Grouping,
    /// Present if all the groups are still in it.
    table: Option<Table>,
    sorter: Sorter<'a>,
}

/// Which records are wanted beside their groups.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    None,
    /// At least those that stand for their groups in the end.
    Chosen,
    All,
}

impl<'a> Groups<'a> {
    /// Reads `feed` to its end, and finishes it.
    pub fn read(engine: &'a Engine, feed: &mut Feed, grouping: Grouping) -> Result<Self> {
        Self::read_with_records(engine, feed, grouping, Wanted::None, |_| Ok(()))
    }

    /// `keep` gets the `wanted` records in input order, as items whose keys are their positions.
    pub fn read_with_records(
        engine: &'a Engine,
        feed: &mut Feed,
        grouping: Grouping,
        wanted: Wanted,
        mut keep: impl FnMut(Vec<u8>) -> Result<()> + Send,
    ) -> Result<Self> {
        let threads = engine.budget.plan.threads;
        let mut groups = Self { engine, grouping, table: None, sorter: Sorter::new(engine) };
        loop {
            let store = groups.sorter.store();
            let table = Table::new(grouping, store)?;
            let grouper = |_| Grouper {
                table: &table,
                store,
                wanted,
                scanned: Items::default(),
                groups: ChunkGroups::new(),
            };
            let mut groupers: Vec<_> = (0..threads).map(grouper).collect();
            let is_wanted = || !grouping.is_optional() || table.pays();
            let has_space = |more| {
                store.has_space(more)
                    && !table.is_full()
                    && (table.is_too_small_to_judge(store) || is_wanted())
            };
            let commit = |records| keep(records).map(|()| None);
            let has_ended = feed.scan(&engine.monitor, &mut groupers, has_space, commit)?;
            drop(groupers);
            let goes_on = is_wanted();
            groups.table = Some(table);
            if has_ended {
                feed.finish()?;
                break;
            }
            groups.flush()?;
            if !goes_on {
                groups.sorter.read(feed)?;
                return Ok(groups);
            }
            groups.sorter.spill()?;
        }
        if groups.sorter.has_spilled() {
            groups.flush()?;
            groups.sorter.settle()?;
        }
        Ok(groups)
    }

    /// Moves the table's groups into the sort.
    fn flush(&mut self) -> Result<()> {
        let Some(table) = self.table.take() else { return Ok(()) };
        let Self { engine, grouping, .. } = *self;
        // The sort takes over each slab as the table gives it back.
        self.sorter.store().reset_usage();
        self.sorter.add_in_parallel(table.into_shards(), |shard, store, adder| {
            engine.monitor.check()?;
            shard.drain(store, |group| adder.add(|list| grouping.push(group, list)))
        })
    }

    /// Gives the groups' items to `consumer`, in order.
    pub fn write_to(mut self, consumer: &mut dyn Consumer) -> Result<()> {
        self.flush()?;
        self.sorter.write_to(consumer)
    }

    /// Makes [`Self::for_each_total`] give the keys in order.
    pub fn ordered(mut self) -> Result<Self> {
        self.flush().map(|()| self)
    }

    /// Calls `take` once for each key. The grouping must not be an optional one.
    pub fn for_each_total(
        mut self,
        mut take: impl FnMut(Total) -> Result<()> + Send,
    ) -> Result<()> {
        let Some(table) = self.table.take() else {
            let mut totals = Totals::new(self.grouping, take);
            self.sorter.write_to(&mut totals)?;
            return totals.end_key();
        };
        self.engine.monitor.begin(Phase::Writing, None);
        table.into_shards().into_iter().try_for_each(|shard| {
            self.engine.monitor.check()?;
            shard.drain(self.sorter.store(), |group| take(Total::of(group)))
        })
    }
}

/// Puts one thread's items into the table.
struct Grouper<'a> {
    table: &'a Table,
    store: &'a Store,
    wanted: Wanted,
    scanned: Items,
    groups: ChunkGroups,
}

impl Collector for Grouper<'_> {
    type Collected = Vec<u8>;

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        Target::Items(&mut self.scanned)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<Vec<u8>> {
        let Self { table, store, scanned, groups, .. } = self;
        table.add(chunk.number, scanned, groups, store)?;
        let numbers = &mut groups.chosen;
        match self.wanted {
            Wanted::None => numbers.clear(),
            Wanted::Chosen => numbers.sort_unstable(),
            Wanted::All => *numbers = (0..scanned.starts.len() as u32).collect(),
        }
        let mut records = Vec::new();
        for &number in &*numbers {
            let item = Item::first(&scanned.bytes[scanned.starts[number as usize] as usize..]);
            let key = position(chunk.number, number).to_be_bytes();
            append_to_vec(&key, item.payload().bytes(), &mut records);
        }
        scanned.reset(store.plan().scan_buffer());
        Ok(records)
    }
}

/// Joins the sorted items of one key, which come from several tables.
struct Totals<F> {
    keeps_last: bool,
    take: F,
    /// The present key's. It is 0 before the first.
    count: u64,
    position: Position,
    key: Buffer,
    payload: Buffer,
}

impl<F: FnMut(Total) -> Result<()>> Totals<F> {
    fn new(grouping: Grouping, take: F) -> Self {
        let keeps_last = matches!(grouping, Grouping::Positions { last: true });
        Self { keeps_last, take, count: 0, position: 0, key: Buffer::new(), payload: Buffer::new() }
    }

    fn end_key(&mut self) -> Result<()> {
        let Self { count, position, .. } = *self;
        if count > 0 {
            (self.take)(Total { key: &self.key, count, position, payload: &self.payload })?;
        }
        self.key.reset(MIB);
        self.payload.reset(MIB);
        Ok(())
    }
}

impl<F: FnMut(Total) -> Result<()> + Send> Consumer for Totals<F> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        for (_, item) in items(sorted) {
            let part = Total::read(item);
            if self.count > 0 && part.key == &*self.key {
                self.count += part.count;
                if self.keeps_last {
                    self.position = part.position;
                }
                continue;
            }
            self.end_key()?;
            self.count = part.count;
            self.position = part.position;
            self.key.extend(part.key);
            self.payload.extend(part.payload);
        }
        Ok(())
    }
}
