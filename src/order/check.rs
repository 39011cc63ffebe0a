//! Verifying an order: each chunk by itself in parallel, and the seams between chunks in turn.

use std::cmp::Ordering;

use super::feed::Worker;
use super::{Engine, Feed};
use crate::error::{Error, ErrorKind, Result};
use crate::record::{Fault, Harvest, items};

pub fn check(engine: &Engine, feed: &mut Feed) -> Result<()> {
    let mut workers = feed.workers(0, drop);
    for Worker { harvest, .. } in &mut workers {
        (harvest.wants_payloads, harvest.origins) = (false, Some(Vec::new()));
    }
    let strict = engine.selection.unique;
    let mut sequence = Sequence::default();
    feed.scan(
        &mut workers,
        |_| true,
        |(), harvest| Ok(Stretch::of(harvest, strict)),
        |stretch| sequence.extend(stretch),
    )?;
    feed.finish()
}

/// What matters of one chunk's keys.
pub struct Stretch {
    /// Whether equal neighbours are out of order too.
    strict: bool,
    /// The first key, and where its record starts.
    first: (Vec<u8>, u32),
    /// The last key, or the first record that is out of order.
    last: Result<Vec<u8>, Fault>,
}

impl Stretch {
    /// `None` if there are no items. It uses up the harvest's origins.
    pub fn of(harvest: &mut Harvest, strict: bool) -> Option<Self> {
        let origins = harvest.origins.as_mut().expect("the order was to be verified").drain(..);
        let mut keys = items(&harvest.items.bytes).map(|(_, item)| item.key()).zip(origins);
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
    pub fn extend(&mut self, stretch: Option<Stretch>) -> Result<(), Fault> {
        let Some(Stretch { strict, first: (first, origin), last }) = stretch else { return Ok(()) };
        if let Some(previous) = &self.last_key {
            verify(previous, &first, origin, strict)?;
        }
        self.last_key = Some(last?);
        Ok(())
    }
}

#[inline]
fn verify(previous: &[u8], key: &[u8], origin: u32, strict: bool) -> Result<(), Fault> {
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
    Err(Fault::new(origin as usize..origin as usize, error))
}
