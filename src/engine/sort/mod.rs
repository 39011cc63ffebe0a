//! Ordering by keys: fill the store, sort it, and if the input goes on, spill it as a run.

pub mod buckets;
mod distribute;
mod radix;
pub mod sample;
mod splitters;

use crate::engine::feed::Collector;
use crate::engine::merge::runs::Runs;
use crate::engine::select::Cutoffs;
use crate::engine::sort::buckets::{BucketSorter, Consumer, Outlet};
use crate::engine::sort::distribute::{Distributed, Piece};
use crate::engine::store::{Arena, Sealed, Store};
use crate::engine::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::memory::Plan;
use crate::monitor::Phase;
use crate::record::{Items, Target, items};

/// What one thread keeps from chunk to chunk.
struct Worker {
    scanned: Items,
    /// Those that pass the cutoffs.
    admitted: Items,
    arena: Arena,
}

/// Moves one thread's items into the store.
struct Filler<'a> {
    worker: &'a mut Worker,
    store: &'a Store,
    cutoffs: &'a Cutoffs,
    plan: Plan,
}

impl Collector for Filler<'_> {
    type Collected = Piece;

    fn target(&mut self) -> Target<'_> {
        Target::Items(&mut self.worker.scanned)
    }

    fn collect(&mut self) -> Result<Piece> {
        let Worker { scanned, admitted, arena } = self.worker;
        let mut kept = &*scanned;
        if !self.cutoffs.is_empty() {
            for (_, item) in items(&scanned.bytes) {
                if self.cutoffs.admit(item.key()) {
                    admitted.push(item);
                }
            }
            kept = admitted;
        }
        let piece = Piece::shelve(kept, arena, self.store, &self.plan);
        admitted.reset(self.plan.slab);
        scanned.reset(8 * self.plan.chunk);
        piece
    }
}

/// The items in memory.
struct Batch<'a> {
    engine: &'a Engine,
    store: Store,
    workers: Vec<Worker>,
    pieces: Vec<Piece>,
    cutoffs: Cutoffs,
    sorter: BucketSorter<'a>,
}

pub fn sort(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let mut batch = Batch {
        engine,
        store: Store::new(&engine.budget, engine.budget.plan.threads),
        workers: (0..engine.budget.plan.threads)
            .map(|id| Worker {
                scanned: Items::default(),
                admitted: Items::default(),
                arena: Arena::new(id),
            })
            .collect(),
        pieces: Vec::new(),
        cutoffs: Cutoffs::default(),
        sorter: BucketSorter::new(engine),
    };
    let mut runs = Runs::new(engine);
    let (mut thin_at, mut kept) = (batch.next_thinning(), 0);
    while !batch.fill(feed, thin_at)? {
        // With nothing new to thin, a huge record is waiting for the room that the kept ones take.
        if thin_at.is_some() && batch.store.held() > kept {
            batch.thin()?;
            thin_at = batch.next_thinning();
        } else {
            batch.spill(&mut runs)?;
        }
        kept = batch.store.held();
    }
    feed.finish()?;

    if runs.is_empty() {
        engine.monitor.begin(Phase::Writing, Some(batch.store.held() as u64));
        records.begin(feed.preamble())?;
        return batch.drain(&mut Outlet::measured(engine, records));
    }
    batch.spill(&mut runs)?;
    drop(batch);
    runs.merge_into(records, feed.preamble())
}

impl Batch<'_> {
    /// Scans until the store is full or holds `most` bytes. True at the end of the input.
    fn fill(&mut self, feed: &mut Feed, most: Option<usize>) -> Result<bool> {
        let Self { store, cutoffs, pieces, workers, .. } = self;
        let plan = self.engine.budget.plan;
        let mut fillers: Vec<_> =
            workers.iter_mut().map(|worker| Filler { worker, store, cutoffs, plan }).collect();
        feed.scan(
            &mut fillers,
            |more| store.has_room(more) && most.is_none_or(|most| store.held() < most),
            |piece| {
                pieces.extend((!piece.is_empty()).then_some(piece));
                Ok(())
            },
        )
    }

    /// Under a limit: how much to hold before dropping what cannot be kept. `None` without a
    /// limit, and once it keeps so much that spilling is the better way to make room.
    fn next_thinning(&self) -> Option<usize> {
        let (kept, room) = (self.store.held(), self.engine.budget.store());
        let worthwhile =
            self.engine.selection.is_limited() && kept + self.store.largest_item() < room / 4;
        worthwhile.then(|| (3 * kept).max(self.engine.budget.plan.slab).min(room / 2))
    }

    fn distribute(&mut self) -> Result<Distributed> {
        let sealed = Sealed::new(self.workers.iter_mut().map(|worker| &mut worker.arena));
        let pieces = std::mem::take(&mut self.pieces);
        let distributed = Distributed::new(sealed, pieces, &self.store, &self.engine.budget.plan);
        self.store.forget();
        distributed
    }

    /// Sorts the items into `outlet`, and leaves the batch empty.
    fn drain(&mut self, outlet: &mut Outlet) -> Result<()> {
        let buckets = self.distribute()?;
        self.sorter.run(&buckets, outlet).map(|()| buckets.recycle(&self.store))
    }

    fn spill(&mut self, runs: &mut Runs) -> Result<()> {
        let largest_item = self.store.largest_item();
        runs.add(|run| self.drain(&mut Outlet::new(self.engine, run)).map(|()| largest_item))
    }

    /// Replaces the items with those that the selection keeps. Being first in the batch, these
    /// still come before later records with the same key.
    fn thin(&mut self) -> Result<()> {
        let buckets = self.distribute()?;
        let mut kept = Reshelver {
            worker: &mut self.workers[0],
            pieces: &mut self.pieces,
            store: &self.store,
            plan: self.engine.budget.plan,
        };
        let mut outlet = Outlet::new(self.engine, &mut kept);
        self.sorter.run(&buckets, &mut outlet)?;
        self.cutoffs = outlet.selector.cutoffs;
        buckets.recycle(&self.store);
        Ok(())
    }
}

/// Puts sorted items back in the store.
struct Reshelver<'a> {
    worker: &'a mut Worker,
    pieces: &'a mut Vec<Piece>,
    store: &'a Store,
    plan: Plan,
}

impl Consumer for Reshelver<'_> {
    fn take(&mut self, sorted: &[u8]) -> Result<()> {
        let Worker { admitted: list, arena: shelf, .. } = self.worker;
        items(sorted).for_each(|(_, item)| list.push(item));
        self.pieces.push(Piece::shelve(list, shelf, self.store, &self.plan)?);
        list.reset(self.plan.slab);
        Ok(())
    }
}
