//! The first half of the sort: dealing items into buckets, each a cache-sized range of keys.

use std::ops::Range;
use std::sync::Arc;

use super::buckets::Buckets;
use super::sample::sample;
use super::splitters::{MOST_BUCKETS, Splitters};
use super::store::{Place, Shelf, Store};
use crate::error::Result;
use crate::memory::{Buffer, KIB, Plan, copy_short};
use crate::parallel;
use crate::record::{Glance, Items};

/// One chunk's items, in the store.
pub struct Piece {
    place: Place,
    /// The offsets of the sampled items.
    marks: Vec<u32>,
}

impl Piece {
    pub fn shelve(items: &Items, shelf: &mut Shelf, store: &Store, plan: &Plan) -> Result<Self> {
        let (place, room) = shelf.allot(store, items.bytes.len())?;
        room.copy_from_slice(&items.bytes);
        store.note(items.outliers);
        let sampled = sample(&items.starts, items.bytes.len(), plan.bucket);
        Ok(Self { place, marks: sampled.into_iter().map(|index| items.starts[index]).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.place.range.is_empty()
    }
}

/// A piece that keeps its slab alive, so that a slab is free as soon as its last piece is dealt.
struct Held {
    number: u32,
    slab: Arc<Buffer>,
    range: Range<usize>,
}

impl Held {
    /// The piece and whatever follows it.
    fn onward(&self) -> &[u8] {
        &self.slab.padded()[self.range.start..]
    }
}

/// Consecutive pieces, with their items regrouped by bucket.
struct Block {
    place: Place,
    /// Bucket `i` is `bounds[i]..bounds[i + 1]`.
    bounds: Vec<u32>,
}

/// Items in buckets.
pub struct Distributed {
    shelves: Vec<Shelf>,
    blocks: Vec<Block>,
    count: usize,
}

impl Distributed {
    /// `slabs` holds each shelf's slabs; `pieces` are in input order.
    pub fn new(
        slabs: Vec<Vec<Buffer>>,
        pieces: Vec<Piece>,
        store: &Store,
        plan: &Plan,
    ) -> Result<Self> {
        let samples = pieces.iter().zip(0..).flat_map(|(Piece { place, marks }, number)| {
            let bytes = &slabs[place.shelf][place.slab][place.range.clone()];
            marks.iter().map(move |&offset| (&bytes[offset as usize..], (number, offset)))
        });
        // More buckets would leave too little of each in a block.
        let splitters = Splitters::choose(samples, (plan.slab / KIB).clamp(16, MOST_BUCKETS));
        let mut held = hold(slabs, pieces).into_iter().peekable();
        let groups = std::iter::from_fn(|| {
            let mut group = vec![held.next()?];
            let mut len = group[0].range.len();
            while let Some(piece) = held.next_if(|piece| len + piece.range.len() <= plan.slab) {
                len += piece.range.len();
                group.push(piece);
            }
            Some(group)
        });
        let mut dealers: Vec<_> =
            (0..plan.threads).map(|id| (Shelf::new(id), Vec::new())).collect();
        let mut blocks = Vec::new();
        let work = |(shelf, scratch): &mut (Shelf, Vec<u16>), group: Vec<Held>| {
            let block = deal(&group, &splitters, scratch, shelf, store);
            let emptied = group.into_iter().filter_map(|piece| Arc::into_inner(piece.slab));
            emptied.for_each(|slab| store.recycle(slab));
            block
        };
        parallel::ordered(&mut dealers, usize::MAX, groups, work, |block| {
            block.map(|it| blocks.push(it))
        })?;
        let shelves = dealers.into_iter().map(|(shelf, _)| shelf).collect();
        Ok(Self { shelves, blocks, count: splitters.bucket_count() })
    }

    pub fn recycle(mut self, store: &Store) {
        self.shelves.iter_mut().for_each(|shelf| shelf.clear(store));
    }
}

impl Buckets for Distributed {
    fn count(&self) -> usize {
        self.count
    }

    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]> {
        self.blocks.iter().map(move |Block { place, bounds }| {
            &self.shelves[place.shelf].bytes(place)
                [bounds[bucket] as usize..bounds[bucket + 1] as usize]
        })
    }
}

fn hold(slabs: Vec<Vec<Buffer>>, pieces: Vec<Piece>) -> Vec<Held> {
    let shared = |slabs: Vec<Buffer>| slabs.into_iter().map(Arc::new).collect();
    let slabs: Vec<Vec<Arc<Buffer>>> = slabs.into_iter().map(shared).collect();
    let held = |(Piece { place, .. }, number): (Piece, u32)| Held {
        number,
        slab: slabs[place.shelf][place.slab].clone(),
        range: place.range,
    };
    pieces.into_iter().zip(0..).map(held).collect()
}

/// Copies the items of `group` into one block, keeping their order within each bucket.
fn deal(
    group: &[Held],
    splitters: &Splitters,
    buckets: &mut Vec<u16>,
    shelf: &mut Shelf,
    store: &Store,
) -> Result<Block> {
    let mut sizes = [0; MOST_BUCKETS];
    buckets.clear();
    for piece in group {
        splitters.classify(piece.number, piece.onward(), piece.range.len(), buckets, &mut sizes);
    }
    let (mut unfilled, mut bounds, mut len) = ([[0; 2]; MOST_BUCKETS], vec![0], 0);
    for (free, size) in unfilled.iter_mut().zip(&sizes[..splitters.bucket_count()]) {
        *free = [len, len + size];
        len += size;
        bounds.push(len);
    }

    let (place, room) = shelf.allot(store, len as usize)?;
    // Too wide a copy would touch cache lines for nothing.
    let scatter = match len as usize / buckets.len().max(1) {
        ..24 => scatter::<32>,
        24..40 => scatter::<48>,
        _ => scatter::<80>,
    };
    let mut buckets = buckets.iter();
    group.iter().for_each(|piece| scatter(piece, &mut buckets, &mut unfilled, room));
    Ok(Block { place, bounds })
}

/// `unfilled` has the start and end of what is left of each bucket's part of `room`.
fn scatter<const WIDTH: usize>(
    piece: &Held,
    buckets: &mut std::slice::Iter<u16>,
    unfilled: &mut [[u32; 2]; MOST_BUCKETS],
    room: &mut [u8],
) {
    let (bytes, len, mut offset) = (piece.onward(), piece.range.len(), 0);
    while offset < len
        && let Some(&bucket) = buckets.next()
    {
        let size = Glance::at(bytes, offset).size;
        let [start, end] = &mut unfilled[usize::from(bucket) % MOST_BUCKETS];
        copy_short::<WIDTH>(bytes, offset..offset + size, room, *start as usize, *end as usize);
        *start += size as u32;
        offset += size;
    }
}
