//! Ordering by a few tiers: one pass appends each record to its tier's buffer, and the buffers are
//! concatenated. Nothing is compared, and what is spilled needs no merge.

use super::feed::Worker;
use super::spill::Extent;
use super::store::{Place, Shelf, Store};
use super::{Delivery, Engine, Feed};
use crate::error::Result;
use crate::memory::{Buffer, Recycler};
use crate::monitor::Phase;
use crate::parallel;
use crate::record::Harvest;

/// One chunk's lanes, back to back in the store.
struct Piece {
    place: Place,
    /// Lane `i` is `bounds[i]..bounds[i + 1]`.
    bounds: Vec<u32>,
}

pub fn partition(
    engine: &Engine,
    tiers: usize,
    feed: &mut Feed,
    delivery: &mut Delivery,
) -> Result<()> {
    let store = Store::new(&engine.budget);
    let mut workers = feed.workers(tiers, Shelf::new);
    let mut pieces = Vec::new();
    let mut spill = engine.spill.writer();
    let mut spilled: Vec<Vec<Extent>> = (0..tiers).map(|_| Vec::new()).collect();
    while !feed.scan(
        &mut workers,
        |more| store.has_room(more),
        |shelf, harvest| shelve(shelf, &store, harvest),
        |piece| {
            pieces.push(piece);
            Ok(())
        },
    )? {
        for (rank, extents) in spilled.iter_mut().enumerate() {
            spill.append(&lane(&workers, &pieces, rank))?;
            extents.push(spill.end_extent());
        }
        pieces.clear();
        store.forget();
        workers.iter_mut().for_each(|worker| worker.keeper.clear(&store));
    }
    feed.finish()?;

    engine.monitor.begin(Phase::Writing, Some(engine.spill.written() + store.held() as u64));
    delivery.begin(feed.top())?;
    for (rank, extents) in spilled.into_iter().enumerate() {
        let mut write = |parts: &[&[u8]]| {
            engine.monitor.advance(parts.iter().map(|part| part.len()).sum());
            delivery.write_tier(rank, parts)
        };
        read_back(engine, extents, &mut write)?;
        lane(&workers, &pieces, rank).chunks(256).try_for_each(write)?;
    }
    Ok(())
}

fn shelve(shelf: &mut Shelf, store: &Store, harvest: &Harvest) -> Result<Piece> {
    let (place, room) = shelf.allot(store, harvest.lanes.iter().map(Buffer::len).sum())?;
    let (mut bounds, mut end) = (vec![0], 0);
    for lane in &harvest.lanes {
        room[end..][..lane.len()].copy_from_slice(lane);
        end += lane.len();
        bounds.push(end as u32);
    }
    Ok(Piece { place, bounds })
}

/// The records of one tier that are in memory, in input order.
fn lane<'a>(workers: &'a [Worker<Shelf>], pieces: &[Piece], rank: usize) -> Vec<&'a [u8]> {
    let part = |Piece { place, bounds }: &Piece| {
        &workers[place.shelf].keeper.bytes(place)[bounds[rank] as usize..bounds[rank + 1] as usize]
    };
    pieces.iter().map(part).collect()
}

/// One thread reads ahead while another writes.
fn read_back(
    engine: &Engine,
    extents: Vec<Extent>,
    mut write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    let buffers = Recycler::new(usize::MAX);
    let size = 4 * engine.budget.plan.chunk;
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
