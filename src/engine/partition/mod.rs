//! Ordering by a few tiers: one pass appends each record to its tier's buffer, and the buffers are
//! concatenated. Nothing is compared, and what is spilled needs no merge.
//!
//! Fresh memory is dear, so a table's long records stay in their mapped file. The buffers then hold
//! their ranges, and each is copied once, on its way out.

mod fill;
mod part;

use super::store::Store;
use super::store::spill::Extent;
use super::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::input::PinnedChunk;
use crate::monitor::Phase;
use fill::{Filled, Worker, arenas_per_thread, fill};
use part::{Part, pass_on, prepare_and_write};

pub fn partition(
    engine: &Engine,
    tier_count: usize,
    feed: &mut Feed,
    records: &mut RecordWriter,
) -> Result<()> {
    let plan = engine.budget.plan;
    let store = Store::new(&engine.budget, arenas_per_thread(&plan, tier_count) * plan.threads);
    let mut workers: Vec<_> =
        (0..plan.threads).map(|id| Worker::new(id, tier_count, &store)).collect();
    let mut spill = engine.spill.writer();
    let mut spilled: Vec<Vec<Extent>> = (0..tier_count).map(|_| Vec::new()).collect();
    let (in_memory, pinned) = loop {
        let Filled { tiers, pinned, has_ended } = fill(engine, feed, &mut workers)?;
        if has_ended {
            break (tiers, pinned);
        }
        for (tier, extents) in tiers.into_iter().zip(&mut spilled) {
            let write = |parts: &[&[u8]]| {
                engine.monitor.check()?;
                spill.append(parts)
            };
            pass_on(&plan, tier, write, |stored| stored.recycle(&store))?;
            extents.push(spill.end_extent()?);
        }
        PinnedChunk::check_unchanged(pinned.iter().map(|chunk| &**chunk))?;
        store.reset_usage();
    };
    feed.finish()?;

    let in_memory_len: usize = in_memory.iter().flatten().map(Part::len).sum();
    engine.monitor.begin(Phase::Writing, Some(engine.spill.written() + in_memory_len as u64));
    records.begin(feed.preamble())?;
    for (rank, (extents, tier)) in spilled.into_iter().zip(in_memory).enumerate() {
        let mut write = |parts: &[&[u8]]| {
            engine.monitor.check()?;
            engine.monitor.advance(parts.iter().map(|part| part.len()).sum());
            records.write_tier(rank, parts)
        };
        read_back(engine, extents, &mut write)?;
        pass_on(&plan, tier, write, drop)?;
    }
    PinnedChunk::check_unchanged(pinned.iter().map(|chunk| &**chunk))
}

/// One thread reads ahead while another writes.
fn read_back(
    engine: &Engine,
    extents: Vec<Extent>,
    write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    let size = 8 * engine.budget.plan.chunk;
    let blocks = extents.into_iter().flat_map(|extent| extent.blocks(size));
    prepare_and_write(2, blocks, |block, buffer| block.append_to(buffer), write)
}
