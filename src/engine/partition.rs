//! Ordering by a few tiers: one pass appends each record to its tier's buffer, and the buffers are
//! concatenated. Nothing is compared, and what is spilled needs no merge.

use std::mem::take;

use super::{Engine, Feed, RecordWriter};
use crate::engine::feed::Collector;
use crate::engine::store::spill::Extent;
use crate::engine::store::{Arena, Sealed, SlabRange, SlabRef, Store};
use crate::error::Result;
use crate::memory::{Buffer, Recycler};
use crate::monitor::Phase;
use crate::parallel;
use crate::record::Target;

/// How many chunks' worth of a tier are written with one call.
const PARTS_PER_WRITE: usize = 1024;

pub fn partition(
    engine: &Engine,
    tiers: usize,
    feed: &mut Feed,
    records: &mut RecordWriter,
) -> Result<()> {
    let plan = engine.budget.plan;
    // With a shelf of its own, a tier is scanned straight into its slabs. They are freed as it is
    // written, in time for the system to cache the output in the same pages.
    let shelves = (plan.work / plan.threads / plan.slab / 4).clamp(1, tiers);
    let store = Store::new(&engine.budget, shelves * plan.threads);
    let worker = |id: usize| Worker {
        lanes: (0..tiers).map(|_| Buffer::new()).collect(),
        arenas: (id * shelves..).take(shelves).map(Arena::new).collect(),
        store: &store,
        chunk: plan.chunk,
    };
    let mut workers: Vec<_> = (0..plan.threads).map(worker).collect();
    let mut spill = engine.spill.writer();
    let mut spilled: Vec<Vec<Extent>> = (0..tiers).map(|_| Vec::new()).collect();
    let in_memory = loop {
        let (lanes, ended) = fill(feed, &mut workers, &store, tiers)?;
        if ended {
            break lanes;
        }
        for (lane, extents) in lanes.into_iter().zip(&mut spilled) {
            spill.append(&parts(&lane))?;
            extents.push(spill.end_extent()?);
            lane.into_iter().for_each(|held| held.recycle(&store));
        }
        store.forget();
    };
    feed.finish()?;

    engine.monitor.begin(Phase::Writing, Some(engine.spill.written() + store.held() as u64));
    records.begin(feed.preamble())?;
    for (rank, (extents, lane)) in spilled.into_iter().zip(in_memory).enumerate() {
        let mut write = |parts: &[&[u8]]| {
            engine.monitor.advance(parts.iter().map(|part| part.len()).sum());
            records.write_tier(rank, parts)
        };
        read_back(engine, extents, &mut write)?;
        let mut lane = lane.into_iter();
        while lane.len() > 0 {
            write(&parts(&lane.by_ref().take(PARTS_PER_WRITE).collect::<Vec<_>>()))?;
        }
    }
    Ok(())
}

struct Worker<'a> {
    lanes: Vec<Buffer>,
    arenas: Vec<Arena>,
    store: &'a Store,
    chunk: usize,
}

impl Collector for Worker<'_> {
    type Collected = Vec<(usize, SlabRange)>;

    fn target(&mut self) -> Target<'_> {
        Target::Tiers(&mut self.lanes)
    }

    fn collect(&mut self) -> Result<Self::Collected> {
        shelve(&mut self.arenas, self.store, &mut self.lanes, self.chunk)
    }
}

/// Scans until the store is full. Gives each tier's records, and whether the input has ended.
fn fill(
    feed: &mut Feed,
    workers: &mut [Worker],
    store: &Store,
    tiers: usize,
) -> Result<(Vec<Vec<SlabRef>>, bool)> {
    let mut lanes: Vec<Vec<SlabRange>> = (0..tiers).map(|_| Vec::new()).collect();
    let ended = feed.scan(
        workers,
        |more| store.has_room(more),
        |places| {
            places.into_iter().for_each(|(rank, place)| lanes[rank].push(place));
            Ok(())
        },
    )?;
    for Worker { lanes, arenas, .. } in workers.iter_mut().filter(|it| it.arenas.len() == tiers) {
        arenas.iter_mut().zip(lanes).for_each(|(it, lane)| it.close(take(lane)));
    }
    let sealed = Sealed::new(workers.iter_mut().flat_map(|worker| &mut worker.arenas));
    let hold = |lane: Vec<SlabRange>| lane.into_iter().map(|place| sealed.hold(place)).collect();
    Ok((lanes.into_iter().map(hold).collect(), ended))
}

/// Stores what one chunk has put in the lanes.
fn shelve(
    shelves: &mut [Arena],
    store: &Store,
    lanes: &mut [Buffer],
    chunk: usize,
) -> Result<Vec<(usize, SlabRange)>> {
    let (tiers, mut places) = (lanes.len(), Vec::new());
    let is_swollen = lanes.iter().map(Buffer::capacity).sum::<usize>() > 8 * chunk;
    for (rank, lane) in lanes.iter_mut().enumerate().filter(|(_, lane)| !lane.is_empty()) {
        let place = if shelves.len() == tiers {
            shelves[rank].adopt(store, lane, chunk + chunk / 2)?
        } else {
            let (place, room) = shelves[rank * shelves.len() / tiers].allot(store, lane.len())?;
            room.copy_from_slice(lane);
            lane.reset(8 * chunk / if is_swollen { tiers } else { 1 });
            place
        };
        places.extend((!place.is_empty()).then_some((rank, place)));
    }
    Ok(places)
}

fn parts(lane: &[SlabRef]) -> Vec<&[u8]> {
    lane.iter().map(|held| &**held).collect()
}

/// One thread reads ahead while another writes.
fn read_back(
    engine: &Engine,
    extents: Vec<Extent>,
    mut write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    let buffers = Recycler::new(usize::MAX);
    let size = 8 * engine.budget.plan.chunk;
    let pieces = extents.into_iter().flat_map(|extent| extent.pieces(size));
    let read = |(): &mut (), piece: Extent| {
        let mut buffer = buffers.take().unwrap_or_default();
        piece.append_to(&mut buffer).map(|()| buffer)
    };
    parallel::ordered(&mut [(); 2], 4, pieces, read, |buffer| {
        let buffer = buffer?;
        write(&[&buffer]).map(|()| buffers.give(buffer))
    })
}
