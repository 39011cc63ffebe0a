//! The parts that found no memory, and the positions that are listed in them.

use std::collections::VecDeque;
use std::ops::Range;

use super::part::{Part, State};
use crate::engine::groups::{Position, position_parts};
use crate::engine::sort::Sorter;
use crate::engine::spool::{Spool, SpoolReader};
use crate::engine::writer::Consumer;
use crate::engine::{Engine, RecordWriter};
use crate::error::Result;
use crate::input::{RereadChunk, Rereading};
use crate::record::{Item, append_to_vec, items};

/// For each mapped file that parts refer to, the number of the first such chunk, and that chunk.
type Files = VecDeque<(u64, RereadChunk)>;

pub struct Spooled<'a> {
    engine: &'a Engine,
    parts: Spool,
    files: Files,
    /// They wait in a spool too, since whatever lists them still fills the store.
    listed: Spool,
    listed_lately: Vec<u8>,
}

impl<'a> Spooled<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let [parts, listed] = [Spool::new(engine), Spool::new(engine)];
        Self { engine, parts, files: Files::new(), listed, listed_lately: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn push(&mut self, part: &Part) -> Result<()> {
        if let Some(chunk) = &part.chunk
            && !self.files.back().is_some_and(|(_, last)| chunk.has_file_of(last))
        {
            self.files.push_back((part.chunk_number, chunk.clone()));
        }
        let (head, copies) = part.to_item();
        self.parts.push(&[&head, copies])
    }

    pub fn list(&mut self, positions: Range<Position>) -> Result<()> {
        let len = ((positions.end - positions.start) as u32).to_le_bytes();
        append_to_vec(&positions.start.to_be_bytes(), &len, &mut self.listed_lately);
        if self.listed_lately.len() >= self.engine.budget.plan.chunk {
            self.listed.push(&[&self.listed_lately])?;
            self.listed_lately.clear();
        }
        Ok(())
    }

    pub fn sort(mut self) -> Result<Sorted<'a>> {
        let mut listed = Sorter::new(self.engine);
        self.listed.push(&[&self.listed_lately])?;
        self.listed.sort_into(&mut listed, self.engine)?;
        Ok(Sorted { parts: self.parts.into_reader()?, files: self.files, listed })
    }
}

/// The same, with the positions ready to come out in order.
pub struct Sorted<'a> {
    parts: SpoolReader,
    files: Files,
    listed: Sorter<'a>,
}

impl Sorted<'_> {
    /// Writes the records in the `kept` state, until `records` has `limit`.
    pub fn write_to(self, kept: State, limit: u64, records: &mut RecordWriter) -> Result<()> {
        let Self { parts, files, listed: sorter } = self;
        let (listed, rereading) = Default::default();
        let mut replay = Replay { parts, files, rereading, chunk: 0, listed, kept, limit, records };
        sorter.write_to(&mut replay)?;
        replay.move_to(u64::MAX)?;
        replay.rereading.end_file()
    }
}

/// Takes the listed positions in order, and writes each part once all of its own have come.
struct Replay<'r, 'w> {
    parts: SpoolReader,
    files: Files,
    rereading: Rereading,
    /// The number of the latest position's chunk, and the numbers of the records listed in it.
    chunk: u64,
    listed: Vec<Range<usize>>,
    kept: State,
    limit: u64,
    records: &'r mut RecordWriter<'w>,
}

impl Replay<'_, '_> {
    /// Writes the parts before that of `chunk`.
    fn move_to(&mut self, chunk: u64) -> Result<()> {
        while self.records.written < self.limit
            && let Some(item) = Item::header(self.parts.unread()?)
            && let number = item.key_word(0)
            && number < chunk
        {
            if self.files.get(1).is_some_and(|(first, _)| *first == number) {
                self.files.pop_front();
            }
            let part = Part::from_item(item, self.files.front().map(|(_, file)| file));
            if number == self.chunk {
                self.listed.iter().for_each(|numbers| part.list(numbers.clone()));
            }
            let count = (self.limit - self.records.written).min(part.count(self.kept) as u64);
            part.for_each_run(self.kept, count as usize, |run| self.records.write_text(run))?;
            self.records.written += count;
            part.chunk.iter().try_for_each(|chunk| self.rereading.release(chunk))?;
            self.parts.skip_one();
        }
        self.chunk = chunk;
        self.listed.clear();
        Ok(())
    }
}

impl Consumer for Replay<'_, '_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        for (_, item) in items(sorted) {
            let (chunk, first) = position_parts(item.key_word(0));
            if chunk != self.chunk {
                self.move_to(chunk)?;
            }
            self.listed.push(first..first + u32::from_le_bytes(item.payload().load()) as usize);
        }
        Ok(())
    }
}
