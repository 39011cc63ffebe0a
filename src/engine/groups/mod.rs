//! Keeping one item for each group of records, so that only those are sorted.
//!
//! The records go into a hash table. When it fills the store, its groups are sorted and spilled as
//! a run, and a new table begins. A group is then in several runs, in input order, and whoever
//! takes the sorted items joins them. Where the groups have to be sorted anyway, a table that finds
//! few repeats gives way to the sort.

mod grouping;
mod scanned;
mod shard;
mod table;

pub use grouping::{Grouping, Position, Total, position, position_parts};
pub use scanned::Scanned;

use rayon::prelude::*;

use super::feed::Collector;
use super::sort::Sorter;
use super::store::Store;
use super::writer::Consumer;
use super::{Engine, Feed};
use crate::error::Result;
use crate::input::Chunk;
use crate::memory::{Buffer, MIB};
use crate::monitor::{Phase, Progress};
use crate::record::{Items, Target, items};
use grouping::Group;
use table::{ChunkGroups, Lookup, Table};

/// The groups of a whole job.
pub struct Groups<'a> {
    engine: &'a Engine,
    grouping: Grouping,
    /// Present if all the groups are still in it.
    table: Option<Table>,
    sorter: Sorter<'a>,
    /// Whether the sort may have several items of one group.
    has_split_groups: bool,
}

impl<'a> Groups<'a> {
    pub fn new(engine: &'a Engine, grouping: Grouping) -> Self {
        Self { engine, grouping, table: None, sorter: Sorter::new(engine), has_split_groups: false }
    }

    /// Reads `feed` to its end, and finishes it.
    pub fn read(engine: &'a Engine, feed: &mut Feed, grouping: Grouping) -> Result<Self> {
        let mut groups = Self::new(engine, grouping);
        groups.add(feed, |_, _| (), Ok)?;
        groups.settle().map(|()| groups)
    }

    /// Like [`Self::read`], but more may follow until [`Self::settle`].
    ///
    /// `select` gets each chunk, with the numbers of at least those of its records that stand for
    /// their groups in the end, in no order. `keep` gets its results in input order.
    pub fn add<R: Send>(
        &mut self,
        feed: &mut Feed,
        select: impl Fn(Scanned, &[u32]) -> R + Sync,
        mut keep: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { engine, grouping, .. } = *self;
        let threads = engine.budget.plan.threads;
        loop {
            let store = self.sorter.store();
            let table = self.table.take().map_or_else(|| Table::new(grouping, store), Ok)?;
            let grouper = |_| Grouper {
                table: &table,
                store,
                select: &select,
                items: if grouping.keeps_payloads() {
                    Items::default()
                } else {
                    Items::with_places()
                },
                groups: ChunkGroups::new(),
            };
            let mut groupers: Vec<_> = (0..threads).map(grouper).collect();
            let is_wanted = || match grouping {
                Grouping::Unique | Grouping::FirstOfTier(_) => table.pays(),
                Grouping::Count { in_order: true } => {
                    let Progress { bytes, total, .. } = engine.monitor.progress();
                    table.pays()
                        || total.is_none_or(|all| table.will_pay(bytes as f64 / all as f64))
                }
                Grouping::Count { .. } | Grouping::Positions { .. } => true,
            };
            let has_space = |more| {
                store.has_space(more)
                    && !table.is_full()
                    && (table.is_too_small_to_judge(store) || is_wanted())
            };
            let commit = |records| keep(records).map(|()| None);
            let has_ended = feed.scan(&engine.monitor, &mut groupers, has_space, commit)?;
            drop(groupers);
            let goes_on = is_wanted();
            self.table = Some(table);
            if has_ended {
                return feed.finish();
            }
            self.flush()?;
            self.has_split_groups = true;
            if !goes_on {
                return self.sort_the_rest(feed);
            }
            self.sorter.spill()?;
        }
    }

    /// Gives the sort each further record as a group of its own.
    fn sort_the_rest(&mut self, feed: &mut Feed) -> Result<()> {
        let grouping = self.grouping;
        if grouping.is_optional() {
            return self.sorter.read(feed);
        }
        let as_groups = |_: &Chunk, scanned: &Items, groups: &mut Items| {
            for (_, item) in items(&scanned.bytes) {
                grouping.push(Group { count: 1, position: 0, item }, groups);
            }
        };
        self.sorter.read_rewritten(feed, Items::default, as_groups, Ok)?;
        feed.finish()?;
        self.sorter.settle()
    }

    /// Call it after the last [`Self::add`].
    pub fn settle(&mut self) -> Result<()> {
        if self.table.is_some() && self.sorter.has_spilled() {
            self.flush()?;
            self.sorter.settle()?;
        }
        Ok(())
    }

    /// The table, if it has all the groups and leaves so many bytes `free`.
    pub fn take_lookup(&mut self, free: usize) -> Option<Lookup> {
        let fits = !self.sorter.has_spilled() && self.sorter.store().has_space(free);
        self.table.take_if(|_| fits).map(Table::into_lookup)
    }

    /// A sorter that has spilled all the groups, and can take more items.
    pub fn into_runs(mut self) -> Result<Sorter<'a>> {
        self.flush()?;
        self.sorter.spill()?;
        Ok(self.sorter)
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

    /// Like [`Self::for_each_total`] on several threads, each with a clone of `take`, in no order.
    pub fn for_each_total_in_parallel(
        mut self,
        take: impl FnMut(Total) -> Result<()> + Clone + Send + Sync,
    ) -> Result<()> {
        let Some(table) = self.table.take() else { return self.for_each_total(take) };
        let (monitor, store) = (&self.engine.monitor, self.sorter.store());
        monitor.begin(Phase::Writing, None);
        table.into_shards().into_par_iter().try_for_each(|shard| {
            let mut take = take.clone();
            monitor.check()?;
            shard.drain(store, |group| take(Total::of(group)))
        })
    }

    /// Calls `take` once for each key. The grouping must not be an optional one.
    pub fn for_each_total(
        mut self,
        mut take: impl FnMut(Total) -> Result<()> + Send,
    ) -> Result<()> {
        if let Grouping::Count { in_order: true } = self.grouping {
            self.flush()?;
        }
        let Some(table) = self.table.take() else {
            let mut totals = Totals::new(self.grouping, self.has_split_groups, take);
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
struct Grouper<'a, R> {
    table: &'a Table,
    store: &'a Store,
    select: &'a (dyn Fn(Scanned, &[u32]) -> R + Sync),
    items: Items,
    groups: ChunkGroups,
}

impl<R: Send> Collector for Grouper<'_, R> {
    type Collected = R;

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        Target::Items(&mut self.items)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<R> {
        let Self { table, store, select, items, groups } = self;
        let scanned = Scanned { chunk, items };
        table.add(scanned, groups, store)?;
        let selected = select(scanned, &groups.chosen);
        items.reset(store.plan().scan_buffer());
        Ok(selected)
    }
}

/// Joins the sorted items of one key, which come from several tables.
struct Totals<F> {
    keeps_last: bool,
    /// False if there was only one table after all.
    joins: bool,
    take: F,
    /// The present key's. It is 0 before the first.
    count: u64,
    position: Position,
    key: Buffer,
    payload: Buffer,
}

impl<F: FnMut(Total) -> Result<()>> Totals<F> {
    fn new(grouping: Grouping, joins: bool, take: F) -> Self {
        let keeps_last = matches!(grouping, Grouping::Positions { last: true });
        Self {
            keeps_last,
            joins,
            take,
            count: 0,
            position: 0,
            key: Buffer::new(),
            payload: Buffer::new(),
        }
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
        if !self.joins {
            return items(sorted).try_for_each(|(_, item)| (self.take)(Total::read(item)));
        }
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
