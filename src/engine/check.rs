//! Verifying an order: each chunk by itself in parallel, and the seams between chunks in turn.

use std::cmp::Ordering;

use super::{Engine, Feed};
use crate::engine::feed::Collector;
use crate::error::{Error, ErrorKind, Result};
use crate::record::{ChunkError, Items, Target, items};

pub fn check(engine: &Engine, feed: &mut Feed) -> Result<()> {
    let checker = |_| Checker {
        items: Items::with_origins(),
        strict: engine.selection.unique,
        keep: 8 * engine.budget.plan.chunk,
    };
    let mut checkers: Vec<_> = (0..engine.budget.plan.threads).map(checker).collect();
    let mut sequence = Sequence::default();
    feed.scan(&mut checkers, |_| true, |stretch| sequence.extend(stretch))?;
    feed.finish()
}

struct Checker {
    items: Items,
    strict: bool,
    /// How much room the items keep between chunks.
    keep: usize,
}

impl Collector for Checker {
    type Collected = Option<Stretch>;

    fn target(&mut self) -> Target<'_> {
        Target::Items(&mut self.items)
    }

    fn collect(&mut self) -> Result<Option<Stretch>> {
        let stretch = Stretch::of(&mut self.items, self.strict);
        self.items.reset(self.keep);
        Ok(stretch)
    }
}

/// What matters of one chunk's keys.
pub struct Stretch {
    /// Whether equal neighbours are out of order too.
    strict: bool,
    /// The first key, and where its record starts.
    first: (Vec<u8>, u32),
    /// The last key, or the first record that is out of order.
    last: Result<Vec<u8>, ChunkError>,
}

impl Stretch {
    /// `None` if there are no items. It uses up their origins.
    pub fn of(list: &mut Items, strict: bool) -> Option<Self> {
        let origins = list.origins.as_mut().expect("the order was to be verified").drain(..);
        let mut keys = items(&list.bytes).map(|(_, item)| item.key()).zip(origins);
        let (first, origin) = keys.next()?;
        let last = keys.try_fold(first, |previous, (key, origin)| {
            verify(previous, key, origin, strict).map(|()| key)
        });
        Some(Self { strict, first: (first.to_vec(), origin), last: last.map(<[u8]>::to_vec) })
    }
}

/// The end of the records verified so far.
#[derive(Default)]
pub struct Sequence {
    last_key: Option<Vec<u8>>,
}

impl Sequence {
    pub fn extend(&mut self, stretch: Option<Stretch>) -> Result<(), ChunkError> {
        let Some(Stretch { strict, first: (first, origin), last }) = stretch else { return Ok(()) };
        if let Some(previous) = &self.last_key {
            verify(previous, &first, origin, strict)?;
        }
        self.last_key = Some(last?);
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
        _ => return Ok(()),
    };
    let error = Error::new(ErrorKind::OutOfOrder, cause).note(remedy);
    Err(ChunkError::new(origin as usize..origin as usize, error))
}
