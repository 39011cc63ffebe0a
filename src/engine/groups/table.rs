//! The table of groups, split by hash into shards so that all threads fill it at once.
//!
//! Chunks arrive in any order. Each record brings its position, so the table ends up the same.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use foldhash::quality::RandomState;

use super::grouping::{Group, Grouping, position};
use super::shard::{Shard, Tag};
use crate::engine::store::Store;
use crate::error::Result;
use crate::memory::MIB;
use crate::parallel::lock;
use crate::record::{Item, Items};

const MAX_SHARDS: usize = 64;
/// How many groups are fetched from memory side by side.
const AHEAD: usize = 32;
const RECENT: usize = 1024;
/// Whether the table is worth its cost is decided only past so many groups, or so many bytes.
const TRIAL: usize = 1 << 17;
const TRIAL_BYTES: usize = 32 * MIB;

pub struct Table {
    grouping: Grouping,
    /// Seeded at random, so that no input can make the searches long.
    hasher: RandomState,
    shards: Vec<Mutex<Shard>>,
    records: AtomicUsize,
    groups: AtomicUsize,
    is_full: AtomicBool,
}

/// One thread's view of the groups in one chunk.
pub struct ChunkGroups {
    by_shard: Vec<Vec<Pending>>,
    /// Where in its shard's list the group with a tag was put lately. This adds up the repeats of a common key
    /// before any lock is taken.
    recent: Box<[(Tag, u32); RECENT]>,
    /// The numbers of the records that came to stand for their groups, in no order.
    pub chosen: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Pending {
    tag: Tag,
    key_len: u32,
    count: u32,
    /// The number, in its chunk, of the record that stands for it.
    record: u32,
}

impl ChunkGroups {
    pub fn new() -> Self {
        Self { by_shard: Vec::new(), recent: Box::new([(0, 0); RECENT]), chosen: Vec::new() }
    }
}

impl Table {
    pub fn new(grouping: Grouping, store: &Store) -> Result<Self> {
        let shard_count = (2 * store.plan().threads).min(MAX_SHARDS);
        let shard = |_| Shard::new(grouping, store).map(Mutex::new);
        Ok(Self {
            grouping,
            hasher: RandomState::default(),
            shards: (0..shard_count).map(shard).collect::<Result<_>>()?,
            records: AtomicUsize::new(0),
            groups: AtomicUsize::new(0),
            is_full: AtomicBool::new(false),
        })
    }

    pub fn is_full(&self) -> bool {
        self.is_full.load(Relaxed)
    }

    /// Whether enough records have been repeats. A larger table is slower, and needs more of them:
    /// among evenly drawn keys, this holds for up to about a million.
    pub fn pays(&self) -> bool {
        let [records, groups] = [&self.records, &self.groups].map(|count| count.load(Relaxed));
        let wanted_share = (groups as f64 / (16 * TRIAL) as f64).min(0.5);
        records.saturating_sub(groups) as f64 >= wanted_share * records as f64
    }

    pub fn is_too_small_to_judge(&self, store: &Store) -> bool {
        self.groups.load(Relaxed) < TRIAL && store.used() < TRIAL_BYTES
    }

    /// Adds the items of the chunk with this number.
    pub fn add(
        &self,
        chunk: u64,
        items: &Items,
        scratch: &mut ChunkGroups,
        store: &Store,
    ) -> Result<()> {
        store.note(items.outliers);
        self.records.fetch_add(items.starts.len(), Relaxed);
        self.deal(chunk, items, scratch);
        let ChunkGroups { by_shard, chosen, .. } = scratch;
        chosen.clear();
        // A shard that is busy is left for the second round.
        for waits in [false, true] {
            for (shard, pending) in self.shards.iter().zip(&mut *by_shard) {
                if !pending.is_empty()
                    && let Some(mut shard) =
                        if waits { Some(lock(shard)) } else { shard.try_lock().ok() }
                {
                    self.add_to(&mut shard, pending, chunk, items, chosen, store)?;
                    pending.clear();
                }
            }
        }
        Ok(())
    }

    fn deal(&self, chunk: u64, items: &Items, scratch: &mut ChunkGroups) {
        let ChunkGroups { by_shard, recent, .. } = scratch;
        let grouping = self.grouping;
        by_shard.resize(self.shards.len(), Vec::new());
        for record in 0..items.starts.len() as u32 {
            let new = group_of(record, 1, chunk, items);
            let shared = grouping.shared(new.item);
            let hash = shared.hash(&self.hasher);
            let tag = (hash >> 32) as Tag | 1;
            let list = &mut by_shard[(usize::from(hash as u16) * self.shards.len()) >> 16];
            let recent = &mut recent[(hash >> 16) as usize % RECENT];
            if recent.0 == tag
                && let Some(pending) = list.get_mut(recent.1 as usize)
                && let old = pending.group(chunk, items)
                && grouping.shared(old.item) == shared
            {
                pending.count += 1;
                if grouping.replaces(&new, &old) {
                    pending.record = record;
                }
                continue;
            }
            *recent = (tag, list.len() as u32);
            list.push(Pending { tag, key_len: new.item.key_len() as u32, count: 1, record });
        }
    }

    fn add_to(
        &self,
        shard: &mut Shard,
        pending: &[Pending],
        chunk: u64,
        items: &Items,
        chosen: &mut Vec<u32>,
        store: &Store,
    ) -> Result<()> {
        let Shard { len: groups_before, bytes: bytes_before, .. } = *shard;
        for some in pending.chunks(AHEAD) {
            for pending in some {
                shard.prefetch_slot(pending.tag);
            }
            for pending in some {
                shard.prefetch_entry(pending.tag, pending.key_len as usize);
            }
            for pending in some {
                if shard.add(pending.tag, pending.group(chunk, items), store)? {
                    chosen.push(pending.record);
                }
            }
        }
        self.groups.fetch_add(shard.len - groups_before, Relaxed);
        store.charge(shard.bytes - bytes_before);
        if shard.is_full() {
            self.is_full.store(true, Relaxed);
        }
        Ok(())
    }

    pub fn into_shards(self) -> Vec<Shard> {
        let unlock = |shard: Mutex<_>| shard.into_inner().expect("a panic has ended the job");
        self.shards.into_iter().map(unlock).collect()
    }
}

impl Pending {
    #[inline(always)]
    fn group(self, chunk: u64, items: &Items) -> Group<'_> {
        group_of(self.record, self.count, chunk, items)
    }
}

#[inline(always)]
fn group_of(record: u32, count: u32, chunk: u64, items: &Items) -> Group<'_> {
    let item = Item::first(&items.bytes.padded()[items.starts[record as usize] as usize..]);
    Group { count: count.into(), position: position(chunk, record), item }
}
