//! Items that wait in the order of their arrival: the first in spare memory, the rest on disk.

use std::collections::VecDeque;

use super::Engine;
use super::merge::read_buffer::{ReadBuffer, SortedSource, SourceState};
use super::sort::Sorter;
use super::store::spill::{Extent, SpillWriter};
use crate::error::Result;
use crate::memory::Budget;
use crate::record::Items;

pub struct Spool {
    budget: Budget,
    in_memory: VecDeque<Vec<u8>>,
    spill: SpillWriter,
    has_spilled: bool,
}

impl Spool {
    pub fn new(engine: &Engine) -> Self {
        Self {
            budget: engine.budget.clone(),
            in_memory: VecDeque::new(),
            spill: engine.spill.writer(),
            has_spilled: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.in_memory.is_empty() && !self.has_spilled
    }

    /// Takes whole items, which come in `pieces`.
    pub fn push(&mut self, pieces: &[&[u8]]) -> Result<()> {
        let len: usize = pieces.iter().map(|piece| piece.len()).sum();
        if len == 0 {
            return Ok(());
        }
        self.has_spilled =
            self.has_spilled || !self.budget.try_spare(len + 2 * size_of::<Vec<u8>>());
        if self.has_spilled {
            return self.spill.append(pieces);
        }
        self.in_memory.push_back(pieces.concat());
        Ok(())
    }

    /// Gives all the items to `sorter`, and settles it.
    pub fn sort_into(self, sorter: &mut Sorter, engine: &Engine) -> Result<()> {
        let mut reader = self.into_reader()?;
        while let some @ [_, ..] = reader.unread()? {
            engine.monitor.check()?;
            sorter.add(some)?;
            reader.buffer.merged = reader.buffer.unmerged().end;
        }
        sorter.settle()
    }

    pub fn into_reader(mut self) -> Result<SpoolReader> {
        Ok(SpoolReader {
            rest: Rest(self.in_memory, self.spill.end_extent()?),
            buffer: ReadBuffer::new(0),
            size: self.budget.plan.merge_buffer,
        })
    }
}

pub struct SpoolReader {
    rest: Rest,
    buffer: ReadBuffer,
    size: usize,
}

impl SpoolReader {
    /// The next whole items; none only at the end.
    #[inline]
    pub fn unread(&mut self) -> Result<&[u8]> {
        if self.buffer.unmerged().is_empty() {
            self.buffer.refill(&mut self.rest, self.size)?;
        }
        Ok(self.buffer.bytes(self.buffer.unmerged()))
    }

    #[inline]
    pub fn skip_one(&mut self) {
        self.buffer.merged += 1;
    }
}

struct Rest(VecDeque<Vec<u8>>, Extent);

impl SortedSource for Rest {
    fn read(&mut self, wanted: usize, list: &mut Items) -> Result<SourceState> {
        let Some(items) = self.0.pop_front() else { return self.1.read(wanted, list) };
        list.bytes.extend(&items);
        Ok(SourceState::Open)
    }
}
