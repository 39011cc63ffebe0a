//! The chunks that a batch's references point into, and copying records out of them.
//!
//! Sorting moves each item twice. So a longer record stays where it was read, in its mapped file or
//! in one copy of its chunk, and is copied only on its way out.

use crate::cpu::prefetch_record;
use crate::engine::store::{Arena, SealedArenas, SlabRange, SlabRef, Store};
use crate::error::Result;
use crate::input::{Chunk, PinnedChunk};
use crate::memory::Buffer;
use crate::record::{Item, SHORT_HEADER, append_key, items, referenced};

/// How many records ahead of the copy their bytes are asked for.
const AHEAD: usize = 32;
const UNPLACED: u32 = u32::MAX;

/// A chunk that is being kept. `S` is its place in the store: before sealing, and after.
pub struct KeptChunk<S = SlabRange> {
    number: usize,
    /// What goes before each of its records.
    pub prefix: Box<[u8]>,
    place: Place<S>,
}

enum Place<S> {
    Mapped(PinnedChunk),
    Stored(S),
}

impl KeptChunk {
    pub fn new(
        chunk: &Chunk,
        number: usize,
        prefix: &[u8],
        arena: &mut Arena,
        store: &Store,
    ) -> Result<Self> {
        store.charge(prefix.len());
        let kept = |place| Self { number, prefix: prefix.into(), place };
        if let Some(pinned) = store.pin(chunk) {
            return Ok(kept(Place::Mapped(pinned)));
        }
        if arena.is_empty() {
            // The end of its last slab will be unused.
            store.charge(store.plan().slab);
        }
        let (range, space) = arena.allocate(store, chunk.len())?;
        space.copy_from_slice(chunk);
        Ok(kept(Place::Stored(range)))
    }
}

pub struct KeptChunks(Vec<KeptChunk<SlabRef>>);

impl KeptChunks {
    pub fn new(sealed: &SealedArenas, chunks: Vec<KeptChunk>) -> Self {
        let seal = |KeptChunk { number, prefix, place }| {
            let place = match place {
                Place::Mapped(pinned) => Place::Mapped(pinned),
                Place::Stored(range) => Place::Stored(sealed.get(range)),
            };
            KeptChunk { number, prefix, place }
        };
        Self(chunks.into_iter().map(seal).collect())
    }

    /// `None` if there are none. `item_count` is that of the whole batch.
    pub fn records(&self, item_count: usize) -> Option<Records<'_>> {
        let last = self.0.iter().map(|chunk| chunk.number).max()?;
        let mut chunks = vec![[&[][..]; 2]; last + 1];
        for KeptChunk { number, prefix, place } in &self.0 {
            chunks[*number] = match place {
                Place::Mapped(pinned) => [prefix, pinned.bytes()],
                Place::Stored(stored) => [prefix, stored],
            };
        }
        let len: usize = chunks.iter().map(|[_, bytes]| bytes.len()).sum();
        let prefix_len = chunks.iter().map(|[prefix, _]| prefix.len()).max()?;
        Some(Records { chunks, mean_len: prefix_len + len / item_count.max(1) })
    }

    /// Fails if a mapped file has changed since its keys were read.
    pub fn release(self, store: &Store) -> Result<()> {
        let mut mapped = Vec::new();
        for chunk in self.0 {
            match chunk.place {
                Place::Stored(stored) => stored.recycle(store),
                Place::Mapped(pinned) => mapped.push(pinned),
            }
        }
        PinnedChunk::check_unchanged(mapped.iter())
    }
}

pub struct Records<'a> {
    /// The prefix and the bytes of each chunk, by its number.
    chunks: Vec<[&'a [u8]; 2]>,
    /// The mean length of the records, over all items.
    pub mean_len: usize,
}

impl<'a> Records<'a> {
    /// The record of `item`, wherever it stands, and before it the prefix that it has yet to get.
    #[inline(always)]
    pub fn of<'i>(&self, item: Item<'i>) -> [&'i [u8]; 2]
    where
        'a: 'i,
    {
        match referenced(item.payload().bytes()) {
            Some((chunk, range)) => {
                let [prefix, bytes] = self.chunks[chunk];
                [prefix, &bytes[range]]
            }
            None => [b"", item.payload().bytes()],
        }
    }

    /// Appends the records of the items at the offsets that `order` gives, behind their keys if
    /// `whole_items`, until `out` has `limit` bytes. `places` is scratch space.
    #[inline(never)]
    pub fn copy(
        &self,
        bucket: &[u8],
        order: &mut impl Iterator<Item = usize>,
        Portion { whole_items, limit }: Portion,
        places: &mut Vec<u32>,
        out: &mut Buffer,
    ) {
        places.clear();
        places.resize(bucket.len() / SHORT_HEADER, UNPLACED);
        for offset in order {
            let item = Item::first(&bucket[offset..]);
            let [prefix, record] = self.of(item);
            let len = record.len();
            if whole_items {
                append_key(item.key(), prefix.len() + len, out);
            }
            if !prefix.is_empty() {
                out.extend(prefix);
            }
            places[offset / SHORT_HEADER] = out.len() as u32;
            out.spare(len);
            out.advance(len);
            if out.len() >= limit {
                break;
            }
        }
        self.fetch(bucket, places, out);
    }

    /// A bucket's items are in input order, and in that order their pages are the quickest to find.
    fn fetch(&self, bucket: &[u8], places: &[u32], out: &mut [u8]) {
        let mut put = |(record, place): (&[u8], u32)| {
            out[place as usize..][..record.len()].copy_from_slice(record);
        };
        let mut on_their_way = [(&[][..], 0); AHEAD];
        let mut count = 0;
        for (offset, item) in items(bucket) {
            let place = places[offset / SHORT_HEADER];
            if place != UNPLACED {
                let [_, record] = self.of(item);
                prefetch_record(record);
                put(std::mem::replace(&mut on_their_way[count % AHEAD], (record, place)));
                count += 1;
            }
        }
        for last in on_their_way {
            put(last);
        }
    }
}

/// What [`Records::copy`] is to write, and how much.
#[derive(Clone, Copy)]
pub struct Portion {
    pub whole_items: bool,
    pub limit: usize,
}
