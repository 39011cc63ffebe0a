//! Records that wait in input order until it is known which of them are wanted.
//!
//! A [`Backlog`] has a [`Part`] for each chunk. Then the positions of some records are *listed*, and
//! either those or the others are written. The first parts wait in spare memory, as `Parts`, where
//! listing a record sets a flag. The rest are `Spooled`, and their positions are sorted.

mod part;
mod parts;
mod spooled;

use std::ops::Range;

pub use part::Part;

use super::groups::Position;
use super::{Engine, RecordWriter};
use crate::error::Result;
use crate::record::Preamble;
use part::State;
use parts::Parts;
use spooled::Spooled;

pub struct Backlog<'a> {
    engine: &'a Engine,
    parts: Parts,
    spooled: Spooled<'a>,
    /// The part that was listed in last.
    latest: usize,
}

impl<'a> Backlog<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, parts: Parts::default(), spooled: Spooled::new(engine), latest: 0 }
    }

    /// Call it in input order.
    pub fn push(&mut self, part: Part) -> Result<()> {
        if part.is_empty() {
            Ok(())
        } else if self.spooled.is_empty() && self.engine.budget.try_spare(part.size()) {
            self.parts.push(part);
            Ok(())
        } else {
            self.spooled.push(&part)
        }
    }

    /// Lists some neighbours in one chunk.
    pub fn list(&mut self, positions: Range<Position>) -> Result<()> {
        match self.parts.list(positions.clone(), &mut self.latest) {
            true => Ok(()),
            false => self.spooled.list(positions),
        }
    }

    /// A way to list records that each thread can have a clone of, if all the parts are in memory.
    pub fn lister(&self) -> Option<impl FnMut(Position) + Clone + Send + Sync> {
        let (parts, mut latest) = (&self.parts, 0);
        let list = move |position| _ = parts.list(position..position + 1, &mut latest);
        self.spooled.is_empty().then_some(list)
    }

    /// Writes `preamble`, and at most `limit` records: the listed ones, or else the others.
    pub fn write_to(
        self,
        records: &mut RecordWriter,
        preamble: Preamble,
        keeps_listed: bool,
        limit: Option<u64>,
    ) -> Result<()> {
        let kept = if keeps_listed { State::Listed } else { State::Waiting };
        let limit = limit.unwrap_or(u64::MAX);
        // A full disk has to show before any output.
        let spooled = self.spooled.sort()?;
        records.has_counted = true;
        records.begin(preamble)?;
        self.parts.write_to(self.engine, kept, limit, records)?;
        spooled.write_to(kept, limit, records)
    }
}
