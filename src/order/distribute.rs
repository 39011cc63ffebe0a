//! The first half of the sort: dealing items into buckets, each a cache-sized range of keys.
//!
//! The ranges come from a sample of all the items, so no order or skew of the input unbalances
//! them. Equal keys are told apart by their position, so even one repeated key is spread evenly.

use std::ops::Range;
use std::sync::Arc;

use rayon::slice::ParallelSliceMut;

use super::buckets::Buckets;
use super::sample::{SAMPLES_PER_BUCKET, first_where, sample};
use super::store::{Place, Shelf, Store};
use crate::error::Result;
use crate::memory::{Buffer, KIB, Plan, Span};
use crate::parallel;
use crate::record::{Item, Items, items};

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

/// A piece's number and an offset in it: this sorts as the input did.
type Position = (u32, u32);

/// A piece that keeps its slab alive, so that a slab is free as soon as its last piece is dealt.
struct Held {
    number: u32,
    slab: Arc<Buffer>,
    range: Range<usize>,
}

impl Held {
    fn bytes(&self) -> &[u8] {
        &self.slab[self.range.clone()]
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
        let splitters = Splitters::choose(&slabs, &pieces, plan);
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
        Ok(Self { shelves, blocks, count: splitters.keys.len() + 1 })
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
    bucket_of_item: &mut Vec<u16>,
    shelf: &mut Shelf,
    store: &Store,
) -> Result<Block> {
    let mut bounds = vec![0u32; splitters.keys.len() + 2];
    bucket_of_item.clear();
    for piece in group {
        splitters.classify(piece, |bucket, size| {
            bucket_of_item.push(bucket as u16);
            bounds[bucket + 1] += size as u32;
        });
    }
    (1..bounds.len()).for_each(|bucket| bounds[bucket] += bounds[bucket - 1]);

    let (place, room) = shelf.allot(store, bounds[bounds.len() - 1] as usize)?;
    let mut unfilled: Vec<_> = bounds.windows(2).map(|ends| ends[0]..ends[1]).collect();
    let mut buckets = bucket_of_item.iter();
    for piece in group {
        for ((_, item), &bucket) in items(piece.bytes()).zip(&mut buckets) {
            let free = &mut unfilled[usize::from(bucket)];
            copy_item(item.whole(), &mut room[free.start as usize..free.end as usize]);
            free.start += item.size() as u32;
        }
    }
    Ok(Block { place, bounds })
}

#[inline(always)]
fn copy_item(item: Span, target: &mut [u8]) {
    item.copy_to::<80>(target);
}

/// The first key of every bucket but the first.
struct Splitters {
    /// Each key's first window, padded with the largest window to a power of two.
    windows: Vec<u64>,
    /// For each of `windows`, how many keys from there on share it.
    ties: Vec<usize>,
    keys: Vec<(Vec<u8>, Position)>,
}

impl Splitters {
    fn choose(slabs: &[Vec<Buffer>], pieces: &[Piece], plan: &Plan) -> Self {
        // More buckets would leave too little of each in a block.
        let most_buckets = (plan.slab / KIB).max(16);
        let marks: usize = pieces.iter().map(|piece| piece.marks.len()).sum();
        let samples = pieces.iter().zip(0..).flat_map(|(Piece { place, marks }, number)| {
            let bytes = &slabs[place.shelf][place.slab][place.range.clone()];
            marks.iter().map(move |&offset| (&bytes[offset as usize..], (number, offset)))
        });
        let stride = marks.div_ceil(most_buckets * SAMPLES_PER_BUCKET).max(1);
        let keyed =
            |(bytes, position)| (Item::first(bytes).window(0), Item::first(bytes).key(), position);
        let mut samples: Vec<(u64, &[u8], Position)> = samples.step_by(stride).map(keyed).collect();
        // A huge item is sampled many times over; comparing it with itself would be slow.
        samples.par_sort_unstable_by(
            |a, b| if a.2 == b.2 { std::cmp::Ordering::Equal } else { a.cmp(b) },
        );
        let mut chosen: Vec<_> = samples.into_iter().step_by(SAMPLES_PER_BUCKET).skip(1).collect();
        chosen.dedup_by_key(|(_, _, position)| *position);

        let mut windows: Vec<u64> = chosen.iter().map(|&(window, ..)| window).collect();
        let ties_from = |at: usize| windows[at..].partition_point(|&it| it == windows[at]);
        let mut ties: Vec<usize> = (0..windows.len()).map(ties_from).collect();
        windows.resize((chosen.len() + 1).next_power_of_two(), u64::MAX);
        ties.resize(windows.len(), 0);
        let keys = chosen.into_iter().map(|(_, key, position)| (key.to_vec(), position)).collect();
        Self { windows, ties, keys }
    }

    /// Calls `found` with the bucket and size of each item of `piece`, in order.
    #[inline(always)]
    fn classify(&self, piece: &Held, mut found: impl FnMut(usize, usize)) {
        // Searches are run side by side, since each step of one waits for the step before.
        const ABREAST: usize = 8;
        let bytes = piece.bytes();
        let mut offset = 0;
        while offset < bytes.len() {
            let (mut windows, mut starts, mut count) = ([0; ABREAST], [offset; ABREAST + 1], 0);
            while count < ABREAST
                && let Some(item) = Item::header(&bytes[offset..])
            {
                offset += item.size();
                (windows[count], starts[count + 1]) = (item.window(0), offset);
                count += 1;
            }
            let below = self.count_below(windows);
            for i in 0..count {
                let mut bucket = below[i];
                if self.windows[bucket] == windows[i] {
                    let key = Item::first(&bytes[starts[i]..]).key();
                    bucket += self.break_tie(bucket, key, (piece.number, starts[i] as u32));
                }
                found(bucket, starts[i + 1] - starts[i]);
            }
        }
    }

    /// For each window, how many splitters have a smaller one.
    #[inline(always)]
    fn count_below<const N: usize>(&self, windows: [u64; N]) -> [usize; N] {
        let mask = self.windows.len() - 1;
        let splitters = &self.windows[..=mask];
        let (mut below, mut step) = ([0; N], splitters.len() / 2);
        while step > 0 {
            for (below, &window) in below.iter_mut().zip(&windows) {
                let passed = splitters[(*below + step - 1) & mask] < window;
                *below = std::hint::select_unpredictable(passed, *below + step, *below);
            }
            step /= 2;
        }
        below
    }

    /// How many of the splitters that share the window at `first` do not come after the item.
    fn break_tie(&self, first: usize, key: &[u8], position: Position) -> usize {
        let tied = &self.keys[first..][..self.ties[first]];
        first_where(tied.len(), |at| (&tied[at].0[..], tied[at].1) > (key, position))
    }
}
