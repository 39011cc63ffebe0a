//! The records of one chunk that wait in memory, or in their mapped file.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::engine::groups::{Scanned, position};
use crate::engine::store::Store;
use crate::input::RereadChunk;
use crate::memory::{Budget, Buffer};
use crate::record::key_header;

/// A chunk is read again only if one in so many of its records may be wanted.
const SPARSEST: usize = 8;
/// This bounds the mappings that are kept, of which a process may have only so many.
const MAX_REREAD_CHUNKS: u64 = 1 << 22;
/// The part itself in a list that doubles, and its allocations.
const OVERHEAD: usize = 2 * size_of::<Part>() + 64;

#[derive(Clone, Copy)]
pub enum State {
    Dropped,
    Waiting,
    Listed,
}

impl State {
    #[inline(always)]
    fn is_in(self, cell: &AtomicU8) -> bool {
        cell.load(Relaxed) == self as u8
    }
}

#[derive(Default)]
pub struct Part {
    pub chunk_number: u64,
    /// A [`State`] for each record of the chunk.
    states: Vec<AtomicU8>,
    /// One for each record that was not dropped: its place in `chunk` with `copies` after it.
    places: Vec<Range<u32>>,
    pub chunk: Option<RereadChunk>,
    copies: Vec<u8>,
}

impl Part {
    /// Of the records with the `chosen` numbers. `None` if there is no memory to spare.
    pub fn new(scanned: Scanned, chosen: &[u32], store: &Store, budget: &Budget) -> Option<Self> {
        if chosen.is_empty() {
            return Some(Self::default());
        }
        let Scanned { chunk, .. } = scanned;
        let mut states: Vec<_> =
            (0..scanned.len()).map(|_| AtomicU8::new(State::Dropped as u8)).collect();
        for &number in chosen {
            *states[number as usize].get_mut() = State::Waiting as u8;
        }
        // A huge record would be too much to copy on its way out.
        let rereads = store.can_pin(chunk)
            && chunk.len() <= 2 * store.plan().chunk
            && chunk.number < MAX_REREAD_CHUNKS
            && SPARSEST * chosen.len() >= states.len();
        let mut places = Vec::with_capacity(chosen.len());
        let mut to_copy = Vec::new();
        let copies_start = if rereads { chunk.len() } else { 0 };
        let mut end = copies_start;
        for number in waiting_numbers(&states) {
            let place = rereads.then(|| scanned.place(number)).flatten().unwrap_or_else(|| {
                let [prefix, record] = scanned.record(number);
                to_copy.push([prefix, record]);
                let start = end;
                end += prefix.len() + record.len();
                start..end
            });
            places.push(place.start as u32..place.end as u32);
        }
        let size = OVERHEAD + states.len() + size_of_val(&places[..]) + end - copies_start;
        budget.try_spare(size).then(|| Self {
            chunk_number: chunk.number,
            states,
            places,
            chunk: chunk.to_reread().filter(|_| rereads),
            copies: to_copy.as_flattened().concat(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    #[inline]
    pub fn list(&self, record: usize) {
        self.states[record].store(State::Listed as u8, Relaxed);
    }

    /// No less than the length of its records.
    pub fn most_bytes(&self) -> usize {
        self.chunk_bytes().len() + self.copies.len()
    }

    pub fn count(&self, state: State) -> usize {
        self.states.iter().filter(|own| state.is_in(own)).count()
    }

    /// Appends the first `count` records in this `state`. Neighbours are copied as one.
    pub fn copy(&self, state: State, count: usize, out: &mut Buffer) {
        let copies_start = self.chunk_bytes().len() as u32;
        let states = self.states.iter().filter(|own| !State::Dropped.is_in(own));
        let mut run = 0..0;
        for (place, _) in
            self.places.iter().zip(states).filter(|(_, own)| state.is_in(own)).take(count)
        {
            if place.start != run.end || place.start == copies_start {
                out.extend(self.bytes(&run));
                run.start = place.start;
            }
            run.end = place.end;
        }
        out.extend(self.bytes(&run));
    }

    pub fn to_items(&self) -> Vec<u8> {
        let records = self.places.iter().map(|place| [b"", self.bytes(place)]);
        spool_items(self.chunk_number, waiting_numbers(&self.states).zip(records))
    }

    fn chunk_bytes(&self) -> &[u8] {
        self.chunk.as_ref().map_or(&[], RereadChunk::bytes)
    }

    #[inline(always)]
    fn bytes(&self, place: &Range<u32>) -> &[u8] {
        let (chunk, start) = (self.chunk_bytes(), place.start as usize);
        match start.checked_sub(chunk.len()) {
            Some(start) => &self.copies[start..][..place.len()],
            None => &chunk[start..][..place.len()],
        }
    }
}

fn waiting_numbers(states: &[AtomicU8]) -> impl Iterator<Item = u32> {
    (0..).zip(states).filter(|(_, state)| State::Waiting.is_in(state)).map(|(number, _)| number)
}

/// Each of the numbered `records` of a chunk, as an item whose key is its position.
pub fn spool_items<'a>(chunk: u64, records: impl Iterator<Item = (u32, [&'a [u8]; 2])>) -> Vec<u8> {
    let mut items = Vec::new();
    for (number, [prefix, record]) in records {
        let key = position(chunk, number).to_be_bytes();
        let (header, len) = key_header(key.len(), prefix.len() + record.len());
        for part in [&header[..len], &key, prefix, record] {
            items.extend_from_slice(part);
        }
    }
    items
}
