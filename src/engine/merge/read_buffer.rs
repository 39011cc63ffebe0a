//! What a merge has read of one source.

use std::ops::Range;

use crate::error::Result;
use crate::memory::KIB;
use crate::record::{Item, Items};

/// A sorted sequence of items.
///
/// A merge calls [`Self::read`] from any thread, on several sources at once, until it gives
/// anything but [`SourceState::Open`]. The error of the earliest source ends the job.
pub trait SortedSource: Send {
    /// Appends about `wanted` more bytes, which may end inside an item. Noting where the items
    /// start is optional.
    fn read(&mut self, wanted: usize, list: &mut Items) -> Result<SourceState>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceState {
    Open,
    Ended,
    /// It has read nothing, because the sources no longer fit in memory together.
    OverBudget,
}

/// An item's key, source and index: this sorts as the output must.
pub type MergeKey<'a> = (&'a [u8], usize, usize);

pub struct ReadBuffer {
    /// The source's number.
    pub source: usize,
    pub state: SourceState,
    /// How many of the items have been merged.
    pub merged: usize,
    /// Its `starts` lists only the items that have been read whole.
    list: Items,
    /// Where the last of them ends.
    end: usize,
}

impl ReadBuffer {
    pub fn new(source: usize) -> Self {
        Self { source, state: SourceState::Open, merged: 0, list: Items::with_origins(), end: 0 }
    }

    /// The indices of the whole items that have yet to be merged.
    pub fn unmerged(&self) -> Range<usize> {
        self.merged..self.list.starts.len()
    }

    pub fn offset(&self, index: usize) -> usize {
        self.list.starts.get(index).map_or(self.end, |&start| start as usize)
    }

    pub fn starts(&self, items: Range<usize>) -> &[u32] {
        &self.list.starts[items]
    }

    pub fn bytes(&self, items: Range<usize>) -> &[u8] {
        &self.list.bytes[self.offset(items.start)..self.offset(items.end)]
    }

    pub fn key(&self, index: usize) -> MergeKey<'_> {
        (Item::first(&self.list.bytes[self.offset(index)..]).key(), self.source, index)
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
        while self.state == SourceState::Open
            && (self.end == 0 || self.list.bytes.len() < size * 3 / 4)
        {
            let wanted = size.saturating_sub(self.list.bytes.len()).max(size.div_ceil(4));
            self.state = source.read(wanted, &mut self.list)?;
            self.index();
        }
        Ok(())
    }

    /// Finds where the new whole items start, unless the source has noted that.
    fn index(&mut self) {
        let Items { bytes, starts, .. } = &mut self.list;
        let end_of = |&start: &u32| start as usize + Item::first(&bytes[start as usize..]).size();
        self.end = starts.last().map_or(0, end_of);
        while let Some(item) = Item::header(&bytes[self.end..])
            && self.end + item.size() <= bytes.len()
        {
            starts.push(self.end as u32);
            self.end += item.size();
        }
    }

    fn drop_merged(&mut self, size: usize) {
        let spent = self.offset(self.merged);
        let Items { bytes, starts, .. } = &mut self.list;
        if bytes.capacity() > 4 * size.max(KIB) {
            let swollen = std::mem::take(bytes);
            bytes.extend(&swollen[spent..]);
        } else {
            bytes.drop_front(spent);
        }
        starts.drain(..self.merged);
        for start in starts {
            *start -= spent as u32;
        }
        self.merged = 0;
        self.end -= spent;
    }
}
