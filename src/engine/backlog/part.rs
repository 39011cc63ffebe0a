//! The records of one chunk that wait: as places in their mapped file, or else as copies.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::engine::groups::Scanned;
use crate::engine::store::can_pin;
use crate::error::Result;
use crate::input::RereadChunk;
use crate::memory::Plan;
use crate::record::{Item, key_header};

/// A chunk is read again only if one in so many of its records may be wanted.
const SPARSEST: usize = 8;
/// This bounds the mappings that are kept, of which a process may have only so many.
const MAX_REREAD_CHUNKS: u64 = 1 << 20;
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
pub struct Part<Copies = Vec<u8>> {
    pub(super) chunk_number: u64,
    /// A [`State`] for each record of the chunk.
    states: Vec<AtomicU8>,
    /// One for each record that was not dropped: its place in `chunk` with `copies` after it.
    places: Vec<Range<u32>>,
    pub(super) chunk: Option<RereadChunk>,
    copies: Copies,
}

impl Part {
    /// Of the records with the `chosen` numbers.
    pub fn new(scanned: Scanned, chosen: impl ExactSizeIterator<Item = u32>, plan: &Plan) -> Self {
        let (Scanned { chunk, .. }, count) = (scanned, chosen.len());
        if count == 0 {
            return Self::default();
        }
        let mut states: Vec<_> =
            (0..scanned.len()).map(|_| AtomicU8::new(State::Dropped as u8)).collect();
        for number in chosen {
            *states[number as usize].get_mut() = State::Waiting as u8;
        }
        // A huge record would be too much to copy on its way out.
        let rereads = can_pin(chunk, plan)
            && chunk.len() <= 2 * plan.chunk
            && chunk.number < MAX_REREAD_CHUNKS
            && SPARSEST * count >= states.len();
        let mut places = Vec::with_capacity(count);
        let mut to_copy = Vec::new();
        let mut end = if rereads { chunk.len() } else { 0 };
        for (number, _) in (0..).zip(&states).filter(|(_, state)| State::Waiting.is_in(state)) {
            let place = rereads.then(|| scanned.place(number)).flatten().unwrap_or_else(|| {
                let [prefix, record] = scanned.record(number);
                to_copy.push([prefix, record]);
                let start = end;
                end += prefix.len() + record.len();
                start..end
            });
            places.push(place.start as u32..place.end as u32);
        }
        Self {
            chunk_number: chunk.number,
            states,
            places,
            chunk: chunk.to_reread().filter(|_| rereads),
            copies: to_copy.as_flattened().concat(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The memory that it takes.
    pub(super) fn size(&self) -> usize {
        OVERHEAD + self.states.len() + size_of_val(&self.places[..]) + self.copies.len()
    }

    /// No less than the length of its records.
    pub(super) fn most_bytes(&self) -> usize {
        self.chunk_bytes().len() + self.copies.len()
    }

    /// An item in two pieces, whose key is the chunk's number. Its payload has the chunk's range in
    /// its file, the numbers of the states and of the places, those, and the copies.
    pub(super) fn to_item(&self) -> (Vec<u8>, &[u8]) {
        let range = self.chunk.as_ref().map_or(0..0, RereadChunk::range);
        let sizes = [range.start, range.end, self.states.len(), self.places.len()];
        let sizes = sizes.map(usize::to_ne_bytes);
        let key = self.chunk_number.to_be_bytes();
        let (header, len) = key_header(key.len(), size_of_val(&sizes) + self.size() - OVERHEAD);
        let mut head = [&header[..len], &key, sizes.as_flattened()].concat();
        head.extend(self.states.iter().map(|state| state.load(Relaxed)));
        let bounds = self.places.iter().flat_map(|place| [place.start, place.end]);
        head.extend(bounds.flat_map(u32::to_ne_bytes));
        (head, &self.copies)
    }
}

impl<'a> Part<&'a [u8]> {
    /// Reads what [`Part::to_item`] has made. `file` is any chunk of the part's file, if it has one.
    pub(super) fn from_item(item: Item<'a>, file: Option<&RereadChunk>) -> Self {
        let (sizes, rest) = item.payload().bytes().split_at(size_of::<[usize; 4]>());
        let [start, end, records, waiting] =
            std::array::from_fn(|at| usize::from_ne_bytes(sizes.as_chunks().0[at]));
        let (states, rest) = rest.split_at(records);
        let (places, copies) = rest.split_at(waiting * size_of::<Range<u32>>());
        let place = |&[start, end]: &[_; 2]| u32::from_ne_bytes(start)..u32::from_ne_bytes(end);
        Self {
            chunk_number: item.key_word(0),
            states: states.iter().copied().map(AtomicU8::new).collect(),
            places: places.as_chunks().0.as_chunks().0.iter().map(place).collect(),
            chunk: file.filter(|_| start < end).map(|file| file.with_range(start..end)),
            copies,
        }
    }
}

impl<Copies: Deref<Target = [u8]>> Part<Copies> {
    #[inline]
    pub(super) fn list(&self, records: Range<usize>) {
        self.states[records].iter().for_each(|state| state.store(State::Listed as u8, Relaxed));
    }

    pub(super) fn count(&self, state: State) -> usize {
        self.states.iter().filter(|own| state.is_in(own)).count()
    }

    /// Gives `take` the first `count` records in this `state`. Neighbours come as one.
    pub(super) fn for_each_run(
        &self,
        state: State,
        count: usize,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let copies_start = self.chunk_bytes().len() as u32;
        let states = self.states.iter().filter(|own| !State::Dropped.is_in(own));
        let mut run = 0..0;
        for (place, _) in
            self.places.iter().zip(states).filter(|(_, own)| state.is_in(own)).take(count)
        {
            if place.start != run.end || place.start == copies_start {
                take(self.bytes(&run))?;
                run.start = place.start;
            }
            run.end = place.end;
        }
        take(self.bytes(&run))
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
