//! Where records wait in memory: slabs, filled by one thread each and then reused.
//!
//! The [`Store`] counts what is held against the budget. Each thread appends to an [`Arena`] of its
//! own. Once that is sealed, a [`SlabRef`] reads its bytes and keeps their slab alive. What does not fit
//! goes to the files of `spill`.

pub mod spill;

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result};
use crate::input::{Chunk, PinnedChunk};
use crate::memory::{Budget, Buffer, MIB, Plan, Recycler};
use crate::record::Outliers;

/// Below this a job stays on small pages, and so stays small.
const SMALL_JOB: usize = 4 * MIB;
/// Each arena would take a huge page at once, so with many arenas a job is small for longer.
const SMALL_ARENA: usize = MIB / 2;

pub struct Store {
    budget: Budget,
    spare: Recycler,
    small_job: usize,
    /// Bytes stored since the last `reset_usage`, and the ends of slabs that they left unused.
    used: AtomicUsize,
    largest_item: AtomicUsize,
    long_key_bytes: AtomicUsize,
}

impl Store {
    pub fn new(budget: &Budget, arena_count: usize) -> Self {
        Self {
            budget: budget.clone(),
            spare: Recycler::new(budget.plan.slab),
            small_job: SMALL_JOB.max(arena_count * SMALL_ARENA),
            used: AtomicUsize::new(0),
            largest_item: AtomicUsize::new(0),
            long_key_bytes: AtomicUsize::new(0),
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.budget.plan
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn largest_item(&self) -> usize {
        self.largest_item.load(Relaxed)
    }

    /// Counts memory that is held outside the slabs.
    pub fn charge(&self, bytes: usize) {
        self.used.fetch_add(bytes, Relaxed);
    }

    /// Keeps `chunk` resident in its mapped file, and counts it, if [`can_pin`].
    pub fn pin(&self, chunk: &Chunk) -> Option<PinnedChunk> {
        if !can_pin(chunk, self.plan()) {
            return None;
        }
        self.charge(chunk.len());
        chunk.pin()
    }

    pub fn note(&self, outliers: Outliers) {
        self.largest_item.fetch_max(outliers.largest_item, Relaxed);
        self.long_key_bytes.fetch_add(outliers.long_key_bytes, Relaxed);
    }

    /// Whether `more` bytes fit. They always fit an empty store, so that a job can go on. Spare
    /// slabs that no longer fit are freed.
    pub fn has_space(&self, more: usize) -> bool {
        // Sorting copies an item, a selection keeps a key, and any long key may become a splitter.
        let sorting = 2 * self.largest_item() + self.long_key_bytes.load(Relaxed);
        let left = self.budget.store().checked_sub(self.used() + sorting + more);
        self.spare.keep(left.unwrap_or(0) / self.budget.plan.slab + 1);
        left.is_some() || self.used() == 0
    }

    /// Starts counting afresh, because what is stored is on its way out.
    pub fn reset_usage(&self) {
        for count in [&self.used, &self.largest_item, &self.long_key_bytes] {
            count.store(0, Relaxed);
        }
    }

    fn is_large(&self) -> bool {
        self.used() > self.small_job
    }

    fn slab_for(&self, len: usize, huge_pages: bool) -> Result<Buffer> {
        let usual = self.budget.plan.slab;
        if len <= usual
            && let Some(slab) = self.spare.take()
        {
            return Ok(slab);
        }
        // Make way for an outsize slab.
        for _ in 0..len.div_ceil(usual) {
            drop(self.spare.take());
        }
        self.fresh(len.max(usual), huge_pages)
    }

    /// A buffer of `len` zeros, for the caller to charge.
    pub fn zeroed(&self, len: usize) -> Result<Buffer> {
        let mut buffer = self.fresh(len, true)?;
        buffer.advance(len);
        Ok(buffer)
    }

    fn fresh(&self, capacity: usize, huge_pages: bool) -> Result<Buffer> {
        Buffer::slab(capacity, huge_pages).map_err(|error| {
            Error::new(ErrorKind::System, format!("the system refused memory: {error}"))
                .note("lower --memory, so that the job spills instead")
        })
    }

    /// Keeps a slab for the next use.
    pub fn recycle(&self, slab: Buffer) {
        if slab.capacity() == self.plan().slab {
            self.spare.give(slab);
        }
    }
}

/// A process may have only so many mappings, so a small file's records are copied.
pub fn can_pin(chunk: &Chunk, plan: &Plan) -> bool {
    chunk.mapped_file_len().is_some_and(|len| len >= 4 * plan.slab)
}

/// Slabs that one thread fills in turn.
pub struct Arena {
    id: u32,
    pub slabs: Vec<Buffer>,
    /// How much of the open buffer has been adopted.
    adopted: usize,
    is_past_small_pages: bool,
}

/// Where some stored bytes are.
pub struct SlabRange {
    arena: u32,
    slab: u32,
    bytes: Range<u32>,
}

impl SlabRange {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }
}

impl Arena {
    /// Arenas that are sealed together are numbered from 0.
    pub fn new(id: usize) -> Self {
        Self { id: id as u32, slabs: Vec::new(), adopted: 0, is_past_small_pages: false }
    }

    pub fn is_empty(&self) -> bool {
        self.slabs.is_empty()
    }

    /// Space for `len` bytes, which the caller fills.
    pub fn allocate(&mut self, store: &Store, len: usize) -> Result<(SlabRange, &mut [u8])> {
        store.charge(len);
        let (slab, start) = self.append(store, len, store.is_large())?;
        let bytes = start as u32..(start + len) as u32;
        Ok((SlabRange { arena: self.id, slab: slab as u32, bytes }, &mut self.slabs[slab][start..]))
    }

    /// Like [`Self::allocate`], for a caller that charges the store itself. Gives the slab's
    /// number, and the offset in it.
    #[inline]
    pub fn append(
        &mut self,
        store: &Store,
        len: usize,
        huge_pages: bool,
    ) -> Result<(usize, usize)> {
        let spare = self.slabs.last().map(|slab| slab.capacity() - slab.len());
        if spare.is_none_or(|spare| spare < len) {
            store.charge(spare.unwrap_or(0));
            self.slabs.push(store.slab_for(len, huge_pages)?);
        }
        let index = self.slabs.len() - 1;
        let slab = &mut self.slabs[index];
        slab.advance(len);
        Ok((index, slab.len() - len))
    }

    /// Takes in what was appended to `open` since the last call, without copying it. When less than
    /// `min_free` is left, the arena keeps the buffer and puts a slab in its stead. The range is good
    /// only once that has happened, or [`Self::close`] has been called.
    pub fn adopt(
        &mut self,
        store: &Store,
        open: &mut Buffer,
        min_free: usize,
    ) -> Result<SlabRange> {
        let bytes = self.adopted as u32..open.len() as u32;
        let range = SlabRange { arena: self.id, slab: self.slabs.len() as u32, bytes };
        store.used.fetch_add(open.len() - self.adopted, Relaxed);
        self.adopted = open.len();
        let spare = open.capacity() - open.len();
        // The first buffer is a plain one, and so is a slab that a huge record made grow.
        let is_slab = open.capacity() == store.budget.plan.slab;
        let is_outgrown = !self.is_past_small_pages && store.is_large();
        if spare < min_free || !is_slab || is_outgrown {
            // Only on huge pages is an unused end resident.
            if is_slab && !is_outgrown {
                store.used.fetch_add(spare, Relaxed);
            }
            self.is_past_small_pages |= is_outgrown;
            self.close(std::mem::replace(open, store.slab_for(0, store.is_large())?));
        }
        Ok(range)
    }

    /// Keeps the buffer that [`Self::adopt`] has been given.
    pub fn close(&mut self, open: Buffer) {
        self.slabs.push(open);
        self.adopted = 0;
    }
}

/// The slabs of some arenas, full and read-only.
pub struct SealedArenas(Vec<Vec<Arc<Buffer>>>);

impl SealedArenas {
    /// Leaves the arenas empty.
    pub fn new<'a>(arenas: impl Iterator<Item = &'a mut Arena>) -> Self {
        Self(arenas.map(|arena| arena.slabs.drain(..).map(Arc::new).collect()).collect())
    }

    pub fn get(&self, range: SlabRange) -> SlabRef {
        let slab = self.0[range.arena as usize][range.slab as usize].clone();
        SlabRef { slab, range: range.bytes }
    }
}

/// Stored bytes that keep their slab alive, so that it is free as soon as the last of them is done.
pub struct SlabRef {
    slab: Arc<Buffer>,
    range: Range<u32>,
}

impl SlabRef {
    /// The bytes and whatever follows them.
    pub fn padded(&self) -> &[u8] {
        &self.slab.padded()[self.range.start as usize..]
    }

    /// Like dropping it, but the slab is kept for the next use.
    pub fn recycle(self, store: &Store) {
        if let Some(slab) = Arc::into_inner(self.slab) {
            store.recycle(slab);
        }
    }
}

impl Deref for SlabRef {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.padded()[..self.range.len()]
    }
}
