//! Verifying an order: each chunk by itself in parallel, and the seams between chunks in turn.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::feed::Stop;
use super::{Engine, Feed};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Chunk;
use crate::record::{ChunkError, Item, ItemHeader, Items};

pub fn check(engine: &Engine, feed: &mut Feed) -> Result<()> {
    let strict = engine.selection.unique;
    let range =
        |_: &Chunk, items: &mut Items| KeyRange::of(items, strict).map(KeyRange::into_owned);
    let mut sequence = Sequence::default();
    let extend = |range| Ok(sequence.extend(range).err().map(Stop::Fault));
    feed.scan_items(engine, Items::with_origins, &range, extend)?;
    feed.finish()
}

/// The first and last keys of one chunk.
pub struct KeyRange<'a> {
    /// Whether equal neighbours are out of order too.
    strict: bool,
    first: Cow<'a, [u8]>,
    /// Where the first record starts in the chunk.
    first_origin: u32,
    /// The last key, or the first record that is out of order.
    last: Result<Cow<'a, [u8]>, ChunkError>,
}

impl<'a> KeyRange<'a> {
    /// The range of the items that have origins, which it clears. `None` if there are none.
    pub fn of(list: &'a mut Items, strict: bool) -> Option<Self> {
        let origins = list.origins.as_mut().expect("the order was to be verified").drain(..);
        let starts = &list.starts[list.starts.len() - origins.len()..];
        let key = |start: u32| Item::first(&list.bytes[start as usize..]).key();
        let word = |start: u32| ItemHeader::at(list.bytes.padded(), start as usize).first_word;
        let mut items = starts.iter().map(|&start| (word(start), start)).zip(origins);
        let (first, first_origin) = items.next()?;
        let last = items.try_fold(first, |previous, (next, origin)| {
            if previous.0 >= next.0 {
                verify(key(previous.1), key(next.1), origin, strict)?;
            }
            Ok(next)
        });
        let (first, last) = (key(first.1), last.map(|(_, start)| key(start)));
        Some(Self { strict, first: first.into(), first_origin, last: last.map(Cow::from) })
    }

    fn into_owned(self) -> KeyRange<'static> {
        let own = |key: Cow<[u8]>| Cow::Owned(key.into_owned());
        KeyRange {
            first: own(self.first),
            last: self.last.map(own),
            strict: self.strict,
            first_origin: self.first_origin,
        }
    }
}

/// The end of the records verified so far.
#[derive(Clone, Default)]
pub struct Sequence {
    last_key: Option<Vec<u8>>,
}

impl Sequence {
    pub fn extend(&mut self, range: Option<KeyRange>) -> Result<(), ChunkError> {
        let Some(range) = range else { return Ok(()) };
        if let Some(previous) = self.last_key.take() {
            verify(&previous, &range.first, range.first_origin, range.strict)?;
        }
        self.last_key = Some(range.last?.into_owned());
        Ok(())
    }
}

#[inline]
fn verify(previous: &[u8], key: &[u8], origin: u32, strict: bool) -> Result<(), ChunkError> {
    match previous.cmp(key) {
        Ordering::Greater => Err(fault(
            "out of order: this record belongs before the one above it",
            "put the file in order with tiersort sort",
            origin,
        )),
        Ordering::Equal if strict => Err(fault(
            "not unique: this record has the key of the one above it",
            "drop repeats with tiersort sort --unique",
            origin,
        )),
        Ordering::Equal | Ordering::Less => Ok(()),
    }
}

#[cold]
fn fault(cause: &'static str, remedy: &'static str, origin: u32) -> ChunkError {
    let error = Error::new(ErrorKind::OutOfOrder, cause).note(remedy);
    ChunkError::new(origin as usize..origin as usize, error)
}
