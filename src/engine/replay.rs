//! Writing some of the records that wait in input order, by a list of their positions.

use super::groups::Position;
use super::sort::Sorter;
use super::spool::{Spool, SpoolReader};
use super::writer::Consumer;
use super::{Engine, RecordWriter};
use crate::error::Result;
use crate::record::{Item, append_to_vec, items};

/// Positions in any order. They wait in a spool, since whatever lists them still fills the store.
pub struct Positions<'a> {
    engine: &'a Engine,
    spool: Spool,
    latest: Vec<u8>,
    pub len: u64,
}

impl<'a> Positions<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, spool: Spool::new(engine), latest: Vec::new(), len: 0 }
    }

    pub fn push(&mut self, position: Position) -> Result<()> {
        self.len += 1;
        append_to_vec(&position.to_be_bytes(), b"", &mut self.latest);
        if self.latest.len() < self.engine.budget.plan.chunk {
            return Ok(());
        }
        self.spool.push(std::mem::take(&mut self.latest))
    }

    pub fn sorted(mut self) -> Result<Sorter<'a>> {
        let mut sorter = Sorter::new(self.engine);
        self.spool.push(self.latest)?;
        self.spool.sort_into(&mut sorter, self.engine).map(|()| sorter)
    }
}

/// Writes the `waiting` records that are `listed`, or else the others. Their keys are their positions.
pub fn replay(
    waiting: Spool,
    listed: Sorter,
    keeps_listed: bool,
    limit: u64,
    records: &mut RecordWriter,
) -> Result<()> {
    let mut replay = Replay { waiting: waiting.into_reader()?, keeps_listed, limit, records };
    listed.write_to(&mut replay)?;
    replay.pass(Position::MAX)
}

/// Takes the listed positions in order, and writes the records that are to be kept.
struct Replay<'r, 'w> {
    waiting: SpoolReader,
    keeps_listed: bool,
    limit: u64,
    records: &'r mut RecordWriter<'w>,
}

impl Replay<'_, '_> {
    /// Writes or drops the records up to the one at the `listed` position.
    fn pass(&mut self, listed: Position) -> Result<()> {
        while self.records.written < self.limit
            && let Some(item) = Item::header(self.waiting.unread()?)
        {
            let is_listed = item.key_word(0) == listed;
            if is_listed == self.keeps_listed {
                self.records.write_one(&[item.payload().bytes()])?;
            }
            self.waiting.skip_one();
            if is_listed {
                break;
            }
        }
        Ok(())
    }
}

impl Consumer for Replay<'_, '_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        items(sorted).try_for_each(|(_, listed)| self.pass(listed.key_word(0)))
    }
}
