//! The first half of the sort: dealing items into buckets, each a cache-sized range of keys.

use crate::cpu::prefetch;
use crate::engine::sort::buckets::Buckets;
use crate::engine::sort::sample::sample;
use crate::engine::sort::splitters::{MOST_BUCKETS, Splitters};
use crate::engine::store::{Arena, Sealed, SlabRange, SlabRef, Store};
use crate::error::Result;
use crate::memory::{KIB, Plan, copy_short};
use crate::parallel;
use crate::record::{ItemHeader, Items};

/// One chunk's items, in the store.
pub struct Piece {
    place: SlabRange,
    /// The offsets of the sampled items.
    marks: Vec<u32>,
}

impl Piece {
    pub fn shelve(items: &Items, shelf: &mut Arena, store: &Store, plan: &Plan) -> Result<Self> {
        let (place, room) = shelf.allot(store, items.bytes.len())?;
        room.copy_from_slice(&items.bytes);
        store.note(items.outliers);
        let sampled = sample(&items.starts, items.bytes.len(), plan.bucket);
        Ok(Self { place, marks: sampled.into_iter().map(|index| items.starts[index]).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.place.is_empty()
    }
}

/// Items in buckets.
pub struct Distributed {
    /// Consecutive pieces with their items regrouped: bucket `i` is `bounds[i]..bounds[i + 1]`.
    blocks: Vec<(SlabRef, Vec<u32>)>,
    count: usize,
}

impl Distributed {
    /// `pieces` are in input order. Their slabs are reused for the result as they fall empty.
    pub fn new(sealed: Sealed, pieces: Vec<Piece>, store: &Store, plan: &Plan) -> Result<Self> {
        let (held, marks): (Vec<_>, Vec<_>) =
            pieces.into_iter().map(|it| (sealed.hold(it.place), it.marks)).unzip();
        drop(sealed);
        let samples = held.iter().zip(&marks).zip(0..).flat_map(|((bytes, marks), number)| {
            marks.iter().map(move |&offset| (&bytes[offset as usize..], (number, offset)))
        });
        // More buckets would leave too little of each in a block.
        let splitters = Splitters::choose(samples, (plan.slab / KIB).clamp(16, MOST_BUCKETS));

        let mut numbered = (0..).zip(held).peekable();
        let groups = std::iter::from_fn(|| {
            let mut group = vec![numbered.next()?];
            let mut len = group[0].1.len();
            while let Some(next) = numbered.next_if(|(_, piece)| len + piece.len() <= plan.slab) {
                len += next.1.len();
                group.push(next);
            }
            Some(group)
        });
        let groups: Vec<_> = groups.collect();
        let mut dealers: Vec<_> =
            (0..plan.threads).map(|id| (Arena::new(id), Vec::new())).collect();
        let mut blocks = Vec::new();
        let work = |(shelf, scratch): &mut (Arena, Vec<u16>), group: Vec<(u32, SlabRef)>| {
            let block = deal(&group, &splitters, scratch, shelf, store);
            group.into_iter().for_each(|(_, piece)| piece.recycle(store));
            block
        };
        parallel::ordered(&mut dealers, usize::MAX, groups.into_iter(), work, |block| {
            block.map(|it| blocks.push(it))
        })?;
        let sealed = Sealed::new(dealers.iter_mut().map(|(shelf, _)| shelf));
        let blocks =
            blocks.into_iter().map(|(place, bounds)| (sealed.hold(place), bounds)).collect();
        Ok(Self { blocks, count: splitters.bucket_count() })
    }

    pub fn recycle(self, store: &Store) {
        self.blocks.into_iter().for_each(|(block, _)| block.recycle(store));
    }
}

impl Buckets for Distributed {
    fn count(&self) -> usize {
        self.count
    }

    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]> {
        self.blocks.iter().map(move |(block, bounds)| {
            &block[bounds[bucket] as usize..bounds[bucket + 1] as usize]
        })
    }
}

/// Copies the items of `group` into one block, keeping their order within each bucket.
fn deal(
    group: &[(u32, SlabRef)],
    splitters: &Splitters,
    buckets: &mut Vec<u16>,
    shelf: &mut Arena,
    store: &Store,
) -> Result<(SlabRange, Vec<u32>)> {
    let mut sizes = [0; MOST_BUCKETS];
    buckets.clear();
    for (number, piece) in group {
        splitters.classify(*number, piece.onward(), piece.len(), buckets, &mut sizes);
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
    group.iter().for_each(|(_, piece)| scatter(piece, &mut buckets, &mut unfilled, room));
    Ok((place, bounds))
}

/// `unfilled` has the start and end of what is left of each bucket's part of `room`.
fn scatter<const WIDTH: usize>(
    piece: &SlabRef,
    buckets: &mut std::slice::Iter<u16>,
    unfilled: &mut [[u32; 2]; MOST_BUCKETS],
    room: &mut [u8],
) {
    let (bytes, len, mut offset) = (piece.onward(), piece.len(), 0);
    while offset < len
        && let Some(&bucket) = buckets.next()
    {
        let size = ItemHeader::at(bytes, offset).size;
        let [start, end] = &mut unfilled[usize::from(bucket) % MOST_BUCKETS];
        copy_short::<WIDTH>(bytes, offset..offset + size, room, *start as usize, *end as usize);
        *start += size as u32;
        // There are too many buckets for the processor to see where each is heading.
        prefetch(room, *start as usize + WIDTH + 32);
        offset += size;
    }
}
