//! Ordering by keys: fill the store, sort it, and if the input goes on, spill it as a run.

use super::buckets::{BucketSorter, Consumer, Outlet};
use super::distribute::{Distributed, Piece};
use super::feed::Worker;
use super::runs::Runs;
use super::select::Cutoffs;
use super::store::{Sealed, Shelf, Store};
use super::{Delivery, Engine, Feed};
use crate::error::Result;
use crate::memory::Plan;
use crate::monitor::Phase;
use crate::record::{Items, items};

/// A thread's shelf, and scratch space for the items that pass the cutoffs.
type Keeper = (Shelf, Items);

/// The items in memory.
struct Batch<'a> {
    engine: &'a Engine,
    store: Store,
    workers: Vec<Worker<Keeper>>,
    pieces: Vec<Piece>,
    cutoffs: Cutoffs,
    sorter: BucketSorter<'a>,
}

pub fn sort(engine: &Engine, feed: &mut Feed, delivery: &mut Delivery) -> Result<()> {
    let mut batch = Batch {
        engine,
        store: Store::new(&engine.budget, engine.budget.plan.threads),
        workers: feed.workers(0, |id| (Shelf::new(id), Items::default())),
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
        delivery.begin(feed.top())?;
        return batch.drain(&mut Outlet::measured(engine, delivery));
    }
    batch.spill(&mut runs)?;
    drop(batch);
    runs.merge_into(delivery, feed.top())
}

impl Batch<'_> {
    /// Scans until the store is full or holds `most` bytes. True at the end of the input.
    fn fill(&mut self, feed: &mut Feed, most: Option<usize>) -> Result<bool> {
        let Self { store, cutoffs, pieces, .. } = self;
        let plan = self.engine.budget.plan;
        feed.scan(
            &mut self.workers,
            |more| store.has_room(more) && most.is_none_or(|most| store.held() < most),
            |(shelf, admitted), harvest| {
                if cutoffs.is_empty() {
                    return Piece::shelve(&harvest.items, shelf, store, &plan);
                }
                let passing =
                    items(&harvest.items.bytes).filter(|(_, item)| cutoffs.admit(item.key()));
                passing.for_each(|(_, item)| admitted.push(item));
                Piece::shelve(admitted, shelf, store, &plan).inspect(|_| admitted.reset(plan.slab))
            },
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
        let sealed = Sealed::new(self.workers.iter_mut().map(|worker| &mut worker.keeper.0));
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
            keeper: &mut self.workers[0].keeper,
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
    keeper: &'a mut Keeper,
    pieces: &'a mut Vec<Piece>,
    store: &'a Store,
    plan: Plan,
}

impl Consumer for Reshelver<'_> {
    fn take(&mut self, sorted: &[u8]) -> Result<()> {
        let (shelf, list) = self.keeper;
        items(sorted).for_each(|(_, item)| list.push(item));
        self.pieces.push(Piece::shelve(list, shelf, self.store, &self.plan)?);
        list.reset(self.plan.slab);
        Ok(())
    }
}
