//! Ordering by a few tiers: one pass appends each record to its tier's buffer, and the buffers are
//! concatenated. Nothing is compared, and what is spilled needs no merge.

use super::feed::Collector;
use super::store::spill::Extent;
use super::store::{Arena, SealedArenas, SlabRange, SlabRef, Store};
use super::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::input::Chunk;
use crate::memory::{Buffer, Plan, Recycler};
use crate::monitor::Phase;
use crate::parallel;
use crate::record::Target;

/// How many chunks' worth of a tier are written with one call.
const PARTS_PER_WRITE: usize = 1024;

pub fn partition(
    engine: &Engine,
    tier_count: usize,
    feed: &mut Feed,
    records: &mut RecordWriter,
) -> Result<()> {
    let plan = engine.budget.plan;
    // With an arena of its own, a tier is scanned straight into its slabs. They are freed as it is
    // written, in time for the system to cache the output in the same pages.
    let arena_count = (plan.work / plan.threads / plan.slab / 4).clamp(1, tier_count);
    let store = Store::new(&engine.budget, arena_count * plan.threads);
    let worker = |id: usize| Worker {
        buffers: (0..tier_count).map(|_| Buffer::new()).collect(),
        arenas: (id * arena_count..).take(arena_count).map(Arena::new).collect(),
        store: &store,
        plan,
    };
    let mut workers: Vec<_> = (0..plan.threads).map(worker).collect();
    let mut spill = engine.spill.writer();
    let mut spilled: Vec<Vec<Extent>> = (0..tier_count).map(|_| Vec::new()).collect();
    let in_memory = loop {
        let (tiers, has_ended) = fill(engine, feed, &mut workers, &store)?;
        if has_ended {
            break tiers;
        }
        for (tier, extents) in tiers.into_iter().zip(&mut spilled) {
            for parts in tier.chunks(PARTS_PER_WRITE) {
                engine.monitor.check()?;
                spill.append(&slices(parts))?;
            }
            extents.push(spill.end_extent()?);
            for part in tier {
                part.recycle(&store);
            }
        }
        store.reset_usage();
    };
    feed.finish()?;

    engine.monitor.begin(Phase::Writing, Some(engine.spill.written() + store.used() as u64));
    records.begin(feed.preamble())?;
    for (rank, (extents, tier)) in spilled.into_iter().zip(in_memory).enumerate() {
        let mut write = |parts: &[&[u8]]| {
            engine.monitor.check()?;
            engine.monitor.advance(parts.iter().map(|part| part.len()).sum());
            records.write_tier(rank, parts)
        };
        read_back(engine, extents, &mut write)?;
        let mut unwritten = tier.into_iter();
        while unwritten.len() > 0 {
            let parts: Vec<_> = unwritten.by_ref().take(PARTS_PER_WRITE).collect();
            write(&slices(&parts))?;
        }
    }
    Ok(())
}

/// What one thread keeps from chunk to chunk.
struct Worker<'a> {
    /// One for each tier.
    buffers: Vec<Buffer>,
    arenas: Vec<Arena>,
    store: &'a Store,
    plan: Plan,
}

impl Worker<'_> {
    fn has_arena_per_tier(&self) -> bool {
        self.arenas.len() == self.buffers.len()
    }
}

impl Collector for Worker<'_> {
    /// The chunk's records of each rank that it has.
    type Collected = Vec<(usize, SlabRange)>;

    fn target(&mut self) -> Target<'_> {
        Target::Tiers(&mut self.buffers)
    }

    fn collect(&mut self, _: &Chunk) -> Result<Self::Collected> {
        let has_arena_per_tier = self.has_arena_per_tier();
        let tier_count = self.buffers.len();
        let mut kept_capacity = self.plan.scan_buffer();
        if self.buffers.iter().map(Buffer::capacity).sum::<usize>() > kept_capacity {
            kept_capacity /= tier_count;
        }
        let mut ranges = Vec::new();
        for (rank, buffer) in self.buffers.iter_mut().enumerate() {
            if buffer.is_empty() {
                continue;
            }
            let range = if has_arena_per_tier {
                self.arenas[rank].adopt(self.store, buffer, self.plan.chunk * 3 / 2)?
            } else {
                let arena = rank * self.arenas.len() / tier_count;
                let (range, room) = self.arenas[arena].allocate(self.store, buffer.len())?;
                room.copy_from_slice(buffer);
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

/// Scans until the store is full. Gives each tier's records, and whether the input has ended.
fn fill(
    engine: &Engine,
    feed: &mut Feed,
    workers: &mut [Worker],
    store: &Store,
) -> Result<(Vec<Vec<SlabRef>>, bool)> {
    let mut tiers: Vec<Vec<SlabRange>> = workers[0].buffers.iter().map(|_| Vec::new()).collect();
    let commit = |ranges: Vec<(usize, SlabRange)>| {
        for (rank, range) in ranges {
            tiers[rank].push(range);
        }
        Ok(())
    };
    let has_ended = feed.scan(&engine.monitor, workers, |more| store.has_room(more), commit)?;
    for worker in workers.iter_mut().filter(|worker| worker.has_arena_per_tier()) {
        for (arena, buffer) in worker.arenas.iter_mut().zip(&mut worker.buffers) {
            arena.close(std::mem::take(buffer));
        }
    }
    let sealed = SealedArenas::new(workers.iter_mut().flat_map(|worker| &mut worker.arenas));
    let resolve = |tier: Vec<SlabRange>| tier.into_iter().map(|range| sealed.get(range)).collect();
    Ok((tiers.into_iter().map(resolve).collect(), has_ended))
}

fn slices(parts: &[SlabRef]) -> Vec<&[u8]> {
    parts.iter().map(|part| &**part).collect()
}

/// One thread reads ahead while another writes.
fn read_back(
    engine: &Engine,
    extents: Vec<Extent>,
    mut write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    let buffers = Recycler::new(usize::MAX);
    let size = 8 * engine.budget.plan.chunk;
    let blocks = extents.into_iter().flat_map(|extent| extent.blocks(size));
    let read = |(): &mut (), block: Extent| -> Result<Buffer> {
        let mut buffer = buffers.take().unwrap_or_default();
        block.append_to(&mut buffer)?;
        Ok(buffer)
    };
    parallel::ordered(&mut [(); 2], 4, blocks, read, |buffer| {
        let buffer = buffer?;
        write(&[&buffer])?;
        buffers.give(buffer);
        Ok(())
    })
}
