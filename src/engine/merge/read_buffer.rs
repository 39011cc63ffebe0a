//! What a merge has read of one source.

use std::ops::Range;

use crate::error::Result;
use crate::memory::Buffer;
use crate::record::Item;

/// A sorted sequence of items.
///
/// A merge calls [`Self::read`] from any thread, on several sources at once, until it gives
/// anything but [`SourceState::Open`]. The error of the earliest source ends the job.
pub trait SortedSource: Send {
    /// Appends about `wanted` more bytes, which may end inside an item.
    fn read(&mut self, wanted: usize, bytes: &mut Buffer) -> Result<SourceState>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceState {
    Open,
    Ended,
    /// It has read nothing, because the sources no longer fit in memory together.
    NoRoom,
}

/// An item's key, source and index: this sorts as the output must.
pub type MergeKey<'a> = (&'a [u8], usize, usize);

pub struct ReadBuffer {
    /// The source's number.
    pub source: usize,
    pub state: SourceState,
    /// How many of the items have been merged.
    pub merged: usize,
    bytes: Buffer,
    /// Where each whole item starts, and where the last one ends.
    starts: Vec<u32>,
}

impl ReadBuffer {
    pub fn new(source: usize) -> Self {
        Self { source, state: SourceState::Open, merged: 0, bytes: Buffer::new(), starts: vec![0] }
    }

    /// The indices of the whole items that have yet to be merged.
    pub fn unmerged(&self) -> Range<usize> {
        self.merged..self.starts.len() - 1
    }

    pub fn offset(&self, index: usize) -> usize {
        self.starts[index] as usize
    }

    pub fn starts(&self, items: Range<usize>) -> &[u32] {
        &self.starts[items]
    }

    pub fn bytes(&self, items: Range<usize>) -> &[u8] {
        &self.bytes[self.offset(items.start)..self.offset(items.end)]
    }

    pub fn key(&self, index: usize) -> MergeKey<'_> {
        (Item::first(&self.bytes[self.offset(index)..]).key(), self.source, index)
    }

    pub fn first(&self) -> MergeKey<'_> {
        self.key(self.merged)
    }

    pub fn last(&self) -> MergeKey<'_> {
        self.key(self.unmerged().end - 1)
    }

    /// Tops a half-spent buffer up to `size` bytes and at least one item.
    pub fn refill(&mut self, source: &mut impl SortedSource, size: usize) -> Result<()> {
        if self.state != SourceState::Open || self.bytes(self.unmerged()).len() > size / 2 {
            return Ok(());
        }
        self.drop_merged(size);
        let mut end = self.offset(self.unmerged().end);
        while self.state == SourceState::Open && (end == 0 || self.bytes.len() < size * 3 / 4) {
            let wanted = size.saturating_sub(self.bytes.len()).max(size.div_ceil(4));
            self.state = source.read(wanted, &mut self.bytes)?;
            while let Some(item) = Item::header(&self.bytes[end..])
                && end + item.size() <= self.bytes.len()
            {
                end += item.size();
                self.starts.push(end as u32);
            }
        }
        Ok(())
    }

    fn drop_merged(&mut self, size: usize) {
        let spent = self.offset(self.merged);
        if self.bytes.capacity() > 4 * size {
            let swollen = std::mem::take(&mut self.bytes);
            self.bytes.extend(&swollen[spent..]);
        } else {
            self.bytes.drop_front(spent);
        }
        self.starts.drain(..self.merged);
        self.merged = 0;
        for start in &mut self.starts {
            *start -= spent as u32;
        }
    }
}
