//! Scanning records into their tiers, until the store is full.

use std::sync::Arc;

use super::part::Part;
use crate::engine::feed::Collector;
use crate::engine::store::{Arena, SealedArenas, SlabRange, Store, can_pin};
use crate::engine::{Engine, Feed};
use crate::error::Result;
use crate::input::{Chunk, PinnedChunk};
use crate::memory::{Buffer, Plan};
use crate::record::{Target, TierBuffers};

/// What one filling of the store holds.
pub struct Filled {
    /// By rank, each in input order.
    pub tiers: Vec<Vec<Part>>,
    /// The chunks that parts refer to, in input order.
    pub pinned: Vec<Arc<PinnedChunk>>,
    pub has_ended: bool,
}

/// With an arena of its own, a tier is scanned straight into its slabs. They are freed as it is
/// written, in time for the system to cache the output in the same pages.
pub fn arenas_per_thread(plan: &Plan, tier_count: usize) -> usize {
    (plan.work / plan.threads / plan.slab / 4).clamp(1, tier_count)
}

/// What one thread keeps from chunk to chunk.
pub struct Worker<'a> {
    tiers: TierBuffers,
    arenas: Vec<Arena>,
    store: &'a Store,
}

/// A chunk's records of each rank that it has, or their ranges if it is pinned.
type Collected = (Vec<(usize, SlabRange)>, Option<PinnedChunk>);

impl<'a> Worker<'a> {
    /// Workers are numbered from 0.
    pub fn new(id: usize, tier_count: usize, store: &'a Store) -> Self {
        let arena_count = arenas_per_thread(store.plan(), tier_count);
        let arenas = (id * arena_count..).take(arena_count).map(Arena::new).collect();
        Self { tiers: TierBuffers::new(tier_count), arenas, store }
    }

    fn has_arena_per_tier(&self) -> bool {
        self.arenas.len() == self.tiers.buffers.len()
    }

    fn store_buffers(&mut self) -> Result<Vec<(usize, SlabRange)>> {
        let plan = self.store.plan();
        let has_arena_per_tier = self.has_arena_per_tier();
        let buffers = &mut self.tiers.buffers;
        let tier_count = buffers.len();
        let mut kept_capacity = plan.scan_buffer();
        if buffers.iter().map(Buffer::capacity).sum::<usize>() > kept_capacity {
            kept_capacity /= tier_count;
        }
        let mut ranges = Vec::new();
        for (rank, buffer) in buffers.iter_mut().enumerate() {
            if buffer.is_empty() {
                continue;
            }
            let range = if has_arena_per_tier {
                self.arenas[rank].adopt(self.store, buffer, plan.chunk * 3 / 2)?
            } else {
                let arena = rank * self.arenas.len() / tier_count;
                let (range, space) = self.arenas[arena].allocate(self.store, buffer.len())?;
                space.copy_from_slice(buffer);
                buffer.reset(kept_capacity);
                range
            };
            if !range.is_empty() {
                ranges.push((rank, range));
            }
        }
        Ok(ranges)
    }
}

impl Collector for Worker<'_> {
    type Collected = Collected;

    fn target(&mut self, chunk: &Chunk) -> Target<'_> {
        // A huge record would be too much to copy on its way out.
        let is_small = chunk.len() <= 2 * self.store.plan().chunk;
        self.tiers.may_refer = is_small && can_pin(chunk, self.store.plan());
        self.tiers.refers = false;
        Target::Tiers(&mut self.tiers)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<Collected> {
        let pinned = if self.tiers.refers { self.store.pin(chunk) } else { None };
        // Its records are copied, but its pages cannot go before the pins of its file do.
        if pinned.is_none() && chunk.is_held_by_pins() {
            self.store.charge(chunk.len());
        }
        Ok((self.store_buffers()?, pinned))
    }
}

pub fn fill(engine: &Engine, feed: &mut Feed, workers: &mut [Worker]) -> Result<Filled> {
    let store = workers[0].store;
    let mut tiers: Vec<Vec<_>> = workers[0].tiers.buffers.iter().map(|_| Vec::new()).collect();
    let mut pinned = Vec::new();
    let commit = |(ranges, chunk): Collected| {
        let chunk = chunk.map(Arc::new);
        for (rank, range) in ranges {
            tiers[rank].push((range, chunk.clone()));
        }
        pinned.extend(chunk);
        Ok(None)
    };
    let has_ended = feed.scan(&engine.monitor, workers, |more| store.has_space(more), commit)?;
    for worker in workers.iter_mut().filter(|worker| worker.has_arena_per_tier()) {
        for (arena, buffer) in worker.arenas.iter_mut().zip(&mut worker.tiers.buffers) {
            arena.close(std::mem::take(buffer));
        }
    }
    let sealed = SealedArenas::new(workers.iter_mut().flat_map(|worker| &mut worker.arenas));
    let part = |(range, chunk)| Part { stored: sealed.get(range), chunk };
    let tiers = tiers.into_iter().map(|tier| tier.into_iter().map(part).collect()).collect();
    Ok(Filled { tiers, pinned, has_ended })
}
