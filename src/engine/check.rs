//! Verifying an order: each chunk by itself in parallel, and the seams between chunks in turn.

use std::cmp::Ordering;

use super::feed::Collector;
use super::{Engine, Feed};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Chunk;
use crate::record::{ChunkError, Items, Target, items};

pub fn check(engine: &Engine, feed: &mut Feed) -> Result<()> {
    let plan = engine.budget.plan;
    let checker = |_| Checker {
        items: Items::with_origins(),
        strict: engine.selection.unique,
        kept_capacity: plan.scan_buffer(),
    };
    let mut checkers: Vec<_> = (0..plan.threads).map(checker).collect();
    let mut sequence = Sequence::default();
    feed.scan(&engine.monitor, &mut checkers, |_| true, |range| sequence.extend(range))?;
    feed.finish()
}

struct Checker {
    items: Items,
    strict: bool,
    kept_capacity: usize,
}

impl Collector for Checker {
    type Collected = Option<KeyRange>;

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        Target::Items(&mut self.items)
    }

    fn collect(&mut self, _: &Chunk) -> Result<Option<KeyRange>> {
        let range = KeyRange::of(&mut self.items, self.strict);
        self.items.reset(self.kept_capacity);
        Ok(range)
    }
}

/// The first and last keys of one chunk.
pub struct KeyRange {
    /// Whether equal neighbours are out of order too.
    strict: bool,
    first: Vec<u8>,
    /// Where the first record starts in the chunk.
    first_origin: u32,
    /// The last key, or the first record that is out of order.
    last: Result<Vec<u8>, ChunkError>,
}

impl KeyRange {
    /// `None` if there are no items. It uses up their origins.
    pub fn of(list: &mut Items, strict: bool) -> Option<Self> {
        let origins = list.origins.as_mut().expect("the order was to be verified").drain(..);
        let mut keys = items(&list.bytes).map(|(_, item)| item.key()).zip(origins);
        let (first, first_origin) = keys.next()?;
        let last = keys.try_fold(first, |previous, (key, origin)| {
            verify(previous, key, origin, strict)?;
            Ok(key)
        });
        Some(Self { strict, first: first.to_vec(), first_origin, last: last.map(<[u8]>::to_vec) })
    }
}

/// The end of the records verified so far.
#[derive(Default)]
pub struct Sequence {
    last_key: Option<Vec<u8>>,
}

impl Sequence {
    pub fn extend(&mut self, range: Option<KeyRange>) -> Result<(), ChunkError> {
        let Some(range) = range else { return Ok(()) };
        if let Some(previous) = &self.last_key {
            verify(previous, &range.first, range.first_origin, range.strict)?;
        }
        self.last_key = Some(range.last?);
        Ok(())
    }
}

#[inline]
fn verify(previous: &[u8], key: &[u8], origin: u32, strict: bool) -> Result<(), ChunkError> {
    let (cause, remedy) = match previous.cmp(key) {
        Ordering::Greater => (
            "out of order: this record belongs before the one above it",
            "put the file in order with tiersort sort",
        ),
        Ordering::Equal if strict => (
            "not unique: this record has the key of the one above it",
            "drop repeats with tiersort sort --unique",
        ),
        Ordering::Equal | Ordering::Less => return Ok(()),
    };
    let error = Error::new(ErrorKind::OutOfOrder, cause).note(remedy);
    Err(ChunkError::new(origin as usize..origin as usize, error))
}
