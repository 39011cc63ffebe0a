//! The items that are in memory at one time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::buckets::BucketSorter;
use super::distribute::{Distributed, StoredChunk};
use super::references::{KeptChunk, KeptChunks};
use crate::engine::feed::Collector;
use crate::engine::merge::runs::Runs;
use crate::engine::select::Cutoffs;
use crate::engine::store::{Arena, SealedArenas, Store};
use crate::engine::writer::{Consumer, SortedOutput};
use crate::engine::{Engine, Feed};
use crate::error::Result;
use crate::input::Chunk;
use crate::parallel;
use crate::record::{Items, MAX_REFERENCED_LEN, Referrer, Target, items};

pub struct Batch<'a> {
    engine: &'a Engine,
    pub store: Store,
    workers: Vec<Worker>,
    /// In input order.
    chunks: Vec<StoredChunk>,
    /// The chunks that the items refer to.
    referenced: Vec<KeptChunk>,
    /// How many chunks have been given a number to be referred to by. `None` if few records will be kept, so that keeping
    /// their chunks would be a waste.
    numbered: Option<AtomicUsize>,
    cutoffs: Cutoffs,
    sorter: BucketSorter<'a>,
}

/// What one thread keeps from chunk to chunk.
struct Worker {
    scanned: Items,
    /// The scanned items that the cutoffs admit.
    kept: Items,
    arena: Arena,
    /// For copies of whole chunks.
    chunk_arena: Arena,
}

impl Worker {
    fn store_kept(&mut self, store: &Store) -> Result<StoredChunk> {
        let chunk = StoredChunk::new(&self.kept, 0, &mut self.arena, store);
        self.kept.reset(store.plan().slab);
        chunk
    }
}

impl<'a> Batch<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let plan = engine.budget.plan;
        let worker = |id| Worker {
            scanned: Items::default(),
            kept: Items::default(),
            arena: Arena::new(id),
            chunk_arena: Arena::new(id),
        };
        Self {
            engine,
            store: Store::new(&engine.budget, plan.threads),
            workers: (0..plan.threads).map(worker).collect(),
            chunks: Vec::new(),
            referenced: Vec::new(),
            numbered: (!engine.selection.is_limited()).then(|| AtomicUsize::new(0)),
            cutoffs: Cutoffs::default(),
            sorter: BucketSorter::new(engine),
        }
    }

    pub fn size(&self) -> usize {
        self.store.used()
    }

    pub fn largest_item(&self) -> usize {
        self.store.largest_item()
    }

    /// Scans until the store is full or has `max_size` bytes. True at the end of the input.
    pub fn fill(&mut self, feed: &mut Feed, max_size: Option<usize>) -> Result<bool> {
        let Self { engine, store, cutoffs, chunks, referenced, numbered, workers, .. } = self;
        let numbered = numbered.as_ref();
        let mut fillers: Vec<_> = workers
            .iter_mut()
            .map(|worker| Filler { worker, store, cutoffs, numbered, number: 0 })
            .collect();
        let has_space =
            |more| store.has_space(more) && max_size.is_none_or(|max| store.used() < max);
        let commit = |(chunk, kept): (StoredChunk, Option<_>)| {
            referenced.extend(kept);
            if !chunk.is_empty() {
                chunks.push(chunk);
            }
            Ok(None)
        };
        feed.scan(&engine.monitor, &mut fillers, has_space, commit)
    }

    /// Like [`Self::fill`], with the items that `rewrite` makes of those that are scanned.
    pub fn fill_rewritten<R: Send>(
        &mut self,
        feed: &mut Feed,
        new_list: fn() -> Items,
        rewrite: Rewrite<R>,
        mut keep: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<bool> {
        let Self { engine, store, chunks, workers, .. } = self;
        let rewriter = |worker| Rewriter { worker, store, scanned: new_list(), rewrite };
        let mut rewriters: Vec<_> = workers.iter_mut().map(rewriter).collect();
        let commit = |(chunk, result): (StoredChunk, R)| {
            chunks.extend(Some(chunk).filter(|chunk| !chunk.is_empty()));
            keep(result).map(|()| None)
        };
        feed.scan(&engine.monitor, &mut rewriters, |more| store.has_space(more), commit)
    }

    /// Has `add` take the items of each source.
    pub fn add<S: Send>(
        &mut self,
        sources: Vec<S>,
        add: impl Fn(S, &Store, &mut Adder) -> Result<()> + Sync,
    ) -> Result<()> {
        let Self { store, workers, chunks, .. } = self;
        let work = |worker: &mut Worker, source| {
            let mut adder = Adder { worker, store, chunks: Vec::new() };
            add(source, store, &mut adder)?;
            adder.store_kept().map(|()| adder.chunks)
        };
        let commit = |added: Result<Vec<_>>| added.map(|added| chunks.extend(added));
        parallel::ordered(workers, usize::MAX, sources.into_iter(), work, commit)
    }

    /// Sorts the items into `output`, and leaves the batch empty.
    pub fn drain(&mut self, output: &mut SortedOutput) -> Result<()> {
        // Scanning and sorting take turns in the working space.
        for worker in &mut self.workers {
            worker.scanned = Items::default();
            worker.kept = Items::default();
        }
        let buckets = self.distribute()?;
        let sealed =
            SealedArenas::new(self.workers.iter_mut().map(|worker| &mut worker.chunk_arena));
        let kept = KeptChunks::new(&sealed, std::mem::take(&mut self.referenced));
        drop(sealed);
        self.sorter.run(&buckets, kept.records(buckets.total_items()).as_ref(), output)?;
        self.sorter = BucketSorter::new(self.engine);
        buckets.recycle(&self.store);
        if let Some(numbered) = &mut self.numbered {
            *numbered.get_mut() = 0;
        }
        kept.release(&self.store)
    }

    pub fn spill(&mut self, runs: &mut Runs) -> Result<()> {
        // A run holds the records themselves.
        let longest = |chunk: &KeptChunk| chunk.prefix.len() + MAX_REFERENCED_LEN;
        let referenced = self.referenced.iter().map(longest).max().unwrap_or(0);
        let largest_item = self.largest_item() + referenced;
        runs.add(|run| {
            self.drain(&mut SortedOutput::new(self.engine, run))?;
            Ok(largest_item)
        })
    }

    /// Replaces the items with those that the selection keeps. Being first in the batch, these
    /// still come before later records with the same key.
    pub fn compact(&mut self) -> Result<()> {
        let buckets = self.distribute()?;
        let mut compactor =
            Adder { worker: &mut self.workers[0], store: &self.store, chunks: Vec::new() };
        let mut output = SortedOutput::new(self.engine, &mut compactor);
        self.sorter.run(&buckets, None, &mut output)?;
        self.cutoffs = output.selector.cutoffs;
        self.chunks = compactor.chunks;
        buckets.recycle(&self.store);
        Ok(())
    }

    fn distribute(&mut self) -> Result<Distributed> {
        let sealed = SealedArenas::new(self.workers.iter_mut().map(|worker| &mut worker.arena));
        let chunks = std::mem::take(&mut self.chunks);
        let distributed = Distributed::new(sealed, chunks, &self.store, &self.engine.monitor);
        self.store.reset_usage();
        distributed
    }
}

/// Moves one thread's items into the store.
struct Filler<'a> {
    worker: &'a mut Worker,
    store: &'a Store,
    cutoffs: &'a Cutoffs,
    numbered: Option<&'a AtomicUsize>,
    /// The number of the chunk that is being scanned.
    number: usize,
}

impl Collector for Filler<'_> {
    type Collected = (StoredChunk, Option<KeptChunk>);

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        if let Some(numbered) = self.numbered {
            self.number = numbered.fetch_add(1, Relaxed);
            self.worker.scanned.referrer = Referrer::new(self.number);
        }
        Target::Items(&mut self.worker.scanned)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<Self::Collected> {
        let Worker { scanned, kept, arena, chunk_arena } = self.worker;
        let kept_capacity = self.store.plan().scan_buffer();
        if self.cutoffs.is_empty() {
            let mut referenced = None;
            let mut referenced_len = 0;
            if scanned.refers {
                let prefix = &scanned.prefix;
                referenced =
                    Some(KeptChunk::new(chunk, self.number, prefix, chunk_arena, self.store)?);
                referenced_len = chunk.len() + prefix.len() * scanned.starts.len();
            }
            let stored = StoredChunk::new(scanned, referenced_len, arena, self.store)?;
            scanned.reset(kept_capacity);
            return Ok((stored, referenced));
        }
        for (_, item) in items(&scanned.bytes) {
            if self.cutoffs.admit(item.key()) {
                kept.push(item);
            }
        }
        scanned.reset(kept_capacity);
        Ok((self.worker.store_kept(self.store)?, None))
    }
}

/// Appends to the last list what the sort is to have in place of a chunk's items.
type Rewrite<'a, R> = &'a (dyn Fn(&Chunk, &Items, &mut Items) -> R + Sync);

struct Rewriter<'a, R> {
    worker: &'a mut Worker,
    store: &'a Store,
    scanned: Items,
    rewrite: Rewrite<'a, R>,
}

impl<R: Send> Collector for Rewriter<'_, R> {
    type Collected = (StoredChunk, R);

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        Target::Items(&mut self.scanned)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<Self::Collected> {
        let result = (self.rewrite)(chunk, &self.scanned, &mut self.worker.kept);
        self.scanned.reset(self.store.plan().scan_buffer());
        Ok((self.worker.store_kept(self.store)?, result))
    }
}

/// Puts items in the store that come from no scan.
pub struct Adder<'a> {
    worker: &'a mut Worker,
    store: &'a Store,
    chunks: Vec<StoredChunk>,
}

impl Adder<'_> {
    /// `push` appends an item to the list.
    #[inline]
    pub fn add(&mut self, push: impl FnOnce(&mut Items)) -> Result<()> {
        push(&mut self.worker.kept);
        if self.worker.kept.bytes.len() < self.store.plan().chunk {
            Ok(())
        } else {
            self.store_kept()
        }
    }

    fn store_kept(&mut self) -> Result<()> {
        if !self.worker.kept.bytes.is_empty() {
            self.chunks.push(self.worker.store_kept(self.store)?);
        }
        Ok(())
    }
}

impl Consumer for Adder<'_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        items(sorted).try_for_each(|(_, item)| self.add(|list| list.push(item)))?;
        self.store_kept()
    }
}
