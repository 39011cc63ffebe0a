//! Whole records, which any thread may scan.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::file::Mapping;
use crate::error::Result;
use crate::memory::{Buffer, Recycler};

pub struct Chunk {
    pub(super) bytes: Backing,
    pub(super) range: Range<usize>,
}

pub(super) enum Backing {
    Mapped(Arc<Mapping>),
    Read(Buffer, Arc<Recycler>),
}

/// A chunk of a mapped file, which stays resident until this is dropped.
pub struct PinnedChunk {
    mapping: Arc<Mapping>,
    range: Range<usize>,
}

impl PinnedChunk {
    pub fn bytes(&self) -> &[u8] {
        &self.mapping.bytes()[self.range.clone()]
    }

    pub fn is_of_same_file(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mapping, &other.mapping)
    }

    pub fn check_unchanged(&self) -> Result<()> {
        self.mapping.check_unchanged()
    }
}

impl Drop for PinnedChunk {
    fn drop(&mut self) {
        self.mapping.unpin();
    }
}

impl Chunk {
    /// `None` unless it is part of a mapped file of at least `least_file` bytes.
    pub fn pin(&self, least_file: usize) -> Option<PinnedChunk> {
        let Backing::Mapped(mapping) = &self.bytes else { return None };
        if mapping.bytes().len() < least_file {
            return None;
        }
        mapping.pin(self.range.end);
        Some(PinnedChunk { mapping: mapping.clone(), range: self.range.clone() })
    }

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
