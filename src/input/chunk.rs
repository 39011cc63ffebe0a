//! Whole records, which any thread may scan.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::file::Mapping;
use crate::error::Result;
use crate::memory::{Buffer, Recycler};

pub struct Chunk {
    /// Its place among the chunks of the job.
    pub number: u64,
    /// How many bytes the chunks before it have taken from its file.
    pub offset: u64,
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

    /// Fails if the file of one of `chunks`, which are in input order, has changed.
    pub fn check_unchanged<'a>(chunks: impl Iterator<Item = &'a Self>) -> Result<()> {
        let mut mappings: Vec<_> = chunks.map(|chunk| &chunk.mapping).collect();
        mappings.dedup_by(|a, b| Arc::ptr_eq(a, b));
        mappings.iter().try_for_each(|mapping| mapping.check_unchanged())
    }
}

impl Drop for PinnedChunk {
    fn drop(&mut self) {
        self.mapping.unpin();
    }
}

/// A chunk of a mapped file that is to be read a second time, and takes no memory until then.
#[derive(Clone)]
pub struct RereadChunk {
    mapping: Arc<Mapping>,
    range: Range<usize>,
}

impl RereadChunk {
    pub fn bytes(&self) -> &[u8] {
        &self.mapping.bytes()[self.range.clone()]
    }

    /// Where it stands in its file.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Another chunk of the same file.
    pub fn with_range(&self, range: Range<usize>) -> Self {
        Self { mapping: self.mapping.clone(), range }
    }

    pub fn has_file_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mapping, &other.mapping)
    }

    pub fn follows(&self, other: &Self) -> bool {
        self.has_file_of(other) && self.range.start == other.range.end
    }
}

/// The second pass through some mapped files.
#[derive(Default)]
pub struct Rereading(Option<Arc<Mapping>>);

impl Rereading {
    /// Gives back the memory of `chunk` and of those before it. Call it in input order.
    pub fn release(&mut self, chunk: &RereadChunk) -> Result<()> {
        if !self.0.as_ref().is_some_and(|mapping| Arc::ptr_eq(mapping, &chunk.mapping)) {
            self.end_file()?;
            self.0.insert(chunk.mapping.clone()).rewind();
        }
        chunk.mapping.release_to(chunk.range.end);
        Ok(())
    }

    /// Fails if the last file has changed since its first pass.
    pub fn end_file(&mut self) -> Result<()> {
        let Some(mapping) = self.0.take() else { return Ok(()) };
        mapping.release_to(mapping.bytes().len());
        mapping.check_unchanged()
    }
}

impl Chunk {
    /// The length of its file, if that is mapped.
    pub fn mapped_file_len(&self) -> Option<usize> {
        let Backing::Mapped(mapping) = &self.bytes else { return None };
        Some(mapping.bytes().len())
    }

    /// Whether it may stay resident after its release, because other chunks of its file are pinned.
    pub fn is_held_by_pins(&self) -> bool {
        matches!(&self.bytes, Backing::Mapped(mapping) if mapping.is_pinned())
    }

    /// `None` unless it is part of a mapped file.
    pub fn pin(&self) -> Option<PinnedChunk> {
        let Backing::Mapped(mapping) = &self.bytes else { return None };
        mapping.pin(self.range.end);
        Some(PinnedChunk { mapping: mapping.clone(), range: self.range.clone() })
    }

    /// `None` unless it is part of a mapped file.
    pub fn to_reread(&self) -> Option<RereadChunk> {
        let Backing::Mapped(mapping) = &self.bytes else { return None };
        Some(RereadChunk { mapping: mapping.clone(), range: self.range.clone() })
    }

    /// Leaves out all but `part` of it.
    pub fn narrow(&mut self, part: Range<usize>) {
        self.offset += part.start as u64;
        self.range = self.range.start + part.start..self.range.start + part.end;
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
