//! The first half of the sort: distributing items into buckets, each a cache-sized range of keys.

use super::buckets::Buckets;
use super::sample::{sample, weight};
use super::splitters::{Classifier, MAX_BUCKETS, Splitters};
use crate::cpu::prefetch;
use crate::engine::store::{Arena, SealedArenas, SlabRange, SlabRef, Store};
use crate::error::Result;
use crate::memory::{KIB, copy_short};
use crate::monitor::Monitor;
use crate::parallel;
use crate::record::{ItemHeader, Items};

/// One chunk's items, in the store.
pub struct StoredChunk {
    range: SlabRange,
    /// The offsets of the sampled items.
    samples: Vec<u32>,
}

impl StoredChunk {
    /// `referenced` is the length of the records that the items refer to.
    pub fn new(items: &Items, referenced: usize, arena: &mut Arena, store: &Store) -> Result<Self> {
        let (range, target) = arena.allocate(store, items.bytes.len())?;
        target.copy_from_slice(&items.bytes);
        store.note(items.outliers);
        // Those records count towards a bucket, since they are in it once it is sorted.
        let weight = weight(items.bytes.len(), items.starts.len());
        let share =
            store.plan().bucket as u64 * weight as u64 / (weight + referenced).max(1) as u64;
        let sampled = sample(&items.starts, items.bytes.len(), (share as usize).max(1));
        Ok(Self { range, samples: sampled.into_iter().map(|index| items.starts[index]).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }
}

/// Consecutive chunks, each with its number, that fill about one slab.
type Group = Vec<(u32, SlabRef)>;

/// Items in buckets.
pub struct Distributed {
    /// For each group, its items by bucket: bucket `i` is `bounds[i]..bounds[i + 1]`.
    blocks: Vec<(SlabRef, Vec<u32>)>,
    item_counts: Vec<usize>,
}

impl Distributed {
    /// `chunks` are in input order. Their slabs are reused for the result as they fall empty.
    pub fn new(
        sealed: SealedArenas,
        chunks: Vec<StoredChunk>,
        store: &Store,
        monitor: &Monitor,
    ) -> Result<Self> {
        let plan = store.plan();
        let (chunks, offsets): (Vec<_>, Vec<_>) =
            chunks.into_iter().map(|chunk| (sealed.get(chunk.range), chunk.samples)).unzip();
        drop(sealed);
        let samples =
            chunks.iter().zip(&offsets).zip(0..).flat_map(|((bytes, offsets), number)| {
                offsets.iter().map(move |&offset| (&bytes[offset as usize..], (number, offset)))
            });
        // More buckets would leave too little of each in a block.
        let splitters = Splitters::choose(samples, (plan.slab / KIB).clamp(16, MAX_BUCKETS));

        let worker = |id| Worker {
            arena: Arena::new(id),
            buckets: Vec::new(),
            item_counts: vec![0; splitters.bucket_count()],
        };
        let mut workers: Vec<_> = (0..plan.threads).map(worker).collect();
        let work = |worker: &mut Worker, group: Group| {
            let block = worker.distribute(&group, &splitters, store);
            for (_, chunk) in group {
                chunk.recycle(store);
            }
            block
        };
        let mut blocks = Vec::new();
        let commit = |block: Result<_>| {
            blocks.push(block?);
            monitor.check()
        };
        let groups = groups(chunks, plan.slab).into_iter();
        parallel::ordered(&mut workers, usize::MAX, groups, work, commit)?;

        let sealed = SealedArenas::new(workers.iter_mut().map(|worker| &mut worker.arena));
        let item_count = |bucket| workers.iter().map(|worker| worker.item_counts[bucket]).sum();
        Ok(Self {
            blocks: blocks.into_iter().map(|(range, bounds)| (sealed.get(range), bounds)).collect(),
            item_counts: (0..splitters.bucket_count()).map(item_count).collect::<Vec<usize>>(),
        })
    }

    pub fn total_items(&self) -> usize {
        self.item_counts.iter().sum()
    }

    pub fn recycle(self, store: &Store) {
        for (block, _) in self.blocks {
            block.recycle(store);
        }
    }
}

impl Buckets for Distributed {
    const HAS_SORTED_PARTS: bool = false;

    fn count(&self) -> usize {
        self.item_counts.len()
    }

    fn item_count(&self, bucket: usize) -> usize {
        self.item_counts[bucket]
    }

    fn parts(&self, bucket: usize) -> impl Iterator<Item = &[u8]> {
        self.blocks.iter().map(move |(block, bounds)| {
            &block[bounds[bucket] as usize..bounds[bucket + 1] as usize]
        })
    }
}

fn groups(chunks: Vec<SlabRef>, slab: usize) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut len = 0;
    for (number, chunk) in (0..).zip(chunks) {
        len += chunk.len();
        match groups.last_mut() {
            Some(group) if len <= slab => group.push((number, chunk)),
            _ => {
                len = chunk.len();
                groups.push(vec![(number, chunk)]);
            }
        }
    }
    groups
}

/// What one thread keeps from group to group.
struct Worker {
    arena: Arena,
    /// The bucket of each item of the present group.
    buckets: Vec<u16>,
    /// How many items it has put in each bucket.
    item_counts: Vec<usize>,
}

impl Worker {
    /// Copies the items of `group` into one block, keeping their order within each bucket.
    fn distribute(
        &mut self,
        group: &Group,
        splitters: &Splitters,
        store: &Store,
    ) -> Result<(SlabRange, Vec<u32>)> {
        let mut classifier = Classifier::new(splitters);
        self.buckets.clear();
        for (number, chunk) in group {
            classifier.classify(*number, chunk.padded(), chunk.len(), &mut self.buckets);
        }
        let mut unfilled = [[0; 2]; MAX_BUCKETS];
        let mut bounds = Vec::with_capacity(splitters.bucket_count() + 1);
        let mut len = 0;
        for (bucket, item_count) in self.item_counts.iter_mut().enumerate() {
            *item_count += classifier.items[bucket] as usize;
            unfilled[bucket] = [len, len + classifier.bytes[bucket]];
            bounds.push(len);
            len += classifier.bytes[bucket];
        }
        bounds.push(len);

        let (range, target) = self.arena.allocate(store, len as usize)?;
        // Too wide a copy would touch cache lines for nothing.
        let scatter = match len as usize / self.buckets.len().max(1) {
            ..24 => scatter::<32>,
            24..40 => scatter::<48>,
            _ => scatter::<80>,
        };
        let mut buckets = self.buckets.iter();
        for (_, chunk) in group {
            scatter(chunk, &mut buckets, &mut unfilled, target);
        }
        Ok((range, bounds))
    }
}

/// `unfilled` has the start and end of what is left of each bucket's part of `target`.
fn scatter<const WIDTH: usize>(
    chunk: &SlabRef,
    buckets: &mut std::slice::Iter<u16>,
    unfilled: &mut [[u32; 2]; MAX_BUCKETS],
    target: &mut [u8],
) {
    let bytes = chunk.padded();
    let len = chunk.len();
    let mut offset = 0;
    while offset < len
        && let Some(&bucket) = buckets.next()
    {
        let size = ItemHeader::at(bytes, offset).size;
        let [start, end] = &mut unfilled[usize::from(bucket) % MAX_BUCKETS];
        copy_short::<WIDTH>(bytes, offset..offset + size, target, *start as usize, *end as usize);
        *start += size as u32;
        // There are too many buckets for the processor to see where each is heading.
        prefetch(target, *start as usize + WIDTH + 32);
        offset += size;
    }
}
