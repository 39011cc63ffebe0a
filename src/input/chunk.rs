//! Whole records, which any thread may scan.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::file::Mapping;
use crate::memory::{Buffer, Recycler};

pub struct Chunk {
    pub(super) bytes: Backing,
    pub(super) range: Range<usize>,
}

pub(super) enum Backing {
    Mapped(Arc<Mapping>),
    Read(Buffer, Arc<Recycler>),
}

impl Chunk {
    /// Gives the memory back. Chunks are released in input order.
    pub fn release(self) {
        match self.bytes {
            Backing::Mapped(mapping) => mapping.release_to(self.range.end),
            Backing::Read(buffer, recycler) => recycler.give(buffer),
        }
    }
}

impl Deref for Chunk {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.bytes {
            Backing::Mapped(mapping) => &mapping.bytes()[self.range.clone()],
            Backing::Read(buffer, _) => &buffer[self.range.clone()],
        }
    }
}
