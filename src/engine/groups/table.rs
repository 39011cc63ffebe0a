//! The table of groups, split by hash into shards so that all threads fill it at once.
//!
//! Chunks arrive in any order. Each record brings its position, so the table ends up the same.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use foldhash::quality::RandomState;

use super::grouping::{Group, Grouping, Position, position};
use super::scanned::Scanned;
use super::shard::{KeyPlace, Shard, Tag};
use crate::engine::store::Store;
use crate::error::Result;
use crate::input::PinnedChunk;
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
/// Shorter lines are not worth keeping their file resident for.
const MIN_PINNED_LEN: usize = 16;

pub struct Table {
    grouping: Grouping,
    /// Seeded at random, so that no input can make the searches long.
    hasher: RandomState,
    shards: Vec<Mutex<Shard>>,
    records: AtomicUsize,
    groups: AtomicUsize,
    is_full: AtomicBool,
    /// It is never set again: what lies between pinned chunks would stay resident too.
    may_pin: AtomicBool,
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
            may_pin: AtomicBool::new(!grouping.keeps_payloads()),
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

    /// Whether most records would be repeats by the end, if their keys are evenly drawn and
    /// `share_read` of the input has been read.
    pub fn will_pay(&self, share_read: f64) -> bool {
        let [records, groups] = [&self.records, &self.groups].map(|count| count.load(Relaxed));
        records.saturating_sub(groups) as f64 >= share_read * records as f64
    }

    pub fn is_too_small_to_judge(&self, store: &Store) -> bool {
        self.groups.load(Relaxed) < TRIAL && store.used() < TRIAL_BYTES
    }

    pub fn add(&self, scanned: Scanned, scratch: &mut ChunkGroups, store: &Store) -> Result<()> {
        store.note(scanned.items.outliers);
        let pinned = self.pin(scanned, store);
        self.deal(scanned, scratch);
        let ChunkGroups { by_shard, chosen, .. } = scratch;
        chosen.clear();
        // A shard that is busy is left for the second round.
        for waits in [false, true] {
            for (shard, pending) in self.shards.iter().zip(&mut *by_shard) {
                if !pending.is_empty()
                    && let Some(mut shard) =
                        if waits { Some(lock(shard)) } else { shard.try_lock().ok() }
                {
                    self.add_to(&mut shard, pending, scanned, pinned.as_ref(), chosen, store)?;
                    pending.clear();
                }
            }
        }
        self.records.fetch_add(scanned.len() as usize, Relaxed);
        Ok(())
    }

    /// Lines that are their own keys can stay in their mapped file. That pays while most are new,
    /// and if the file is unlikely to be spilled, for which its keys are copied after all.
    fn pin(&self, scanned: Scanned, store: &Store) -> Option<Arc<PinnedChunk>> {
        let Scanned { chunk, .. } = scanned;
        let file_len = chunk.mapped_file_len()?;
        // A small table is not worth it, and at first all keys are new.
        let is_small = store.used() < store.plan().slab;
        if !self.may_pin.load(Relaxed) || is_small || file_len > store.plan().store / 3 {
            return None;
        }
        let count = scanned.len();
        let has_own_keys = count > 0 && scanned.item(count / 2).is_own_key();
        let are_most_new = 2 * self.groups.load(Relaxed) > self.records.load(Relaxed);
        if has_own_keys && are_most_new && chunk.len() >= MIN_PINNED_LEN * count as usize {
            return store.pin(chunk).map(Arc::new);
        }
        self.may_pin.store(false, Relaxed);
        None
    }

    fn deal(&self, scanned: Scanned, scratch: &mut ChunkGroups) {
        let ChunkGroups { by_shard, recent, .. } = scratch;
        let grouping = self.grouping;
        by_shard.resize(self.shards.len(), Vec::new());
        for record in 0..scanned.len() {
            let new = group_of(record, 1, scanned);
            let shared = grouping.shared(new.item);
            let hash = shared.hash(&self.hasher);
            let (shard, tag) = shard_and_tag(hash, self.shards.len());
            let list = &mut by_shard[shard];
            let recent = &mut recent[(hash >> 16) as usize % RECENT];
            if recent.0 == tag
                && let Some(pending) = list.get_mut(recent.1 as usize)
                && let old = pending.group(scanned)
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
        scanned: Scanned,
        pinned: Option<&Arc<PinnedChunk>>,
        chosen: &mut Vec<u32>,
        store: &Store,
    ) -> Result<()> {
        let Shard { len: groups_before, bytes: bytes_before, .. } = *shard;
        if let Some(pinned) = pinned {
            shard.keep_chunk(scanned.chunk.number, pinned.clone());
        }
        // A slot is asked for first, then the entry that it names, and then both are used.
        for turn in 0..pending.len() + AHEAD {
            if let Some(pending) = pending.get(turn) {
                shard.prefetch_slot(pending.tag);
            }
            if let Some(pending) = pending.get(turn.wrapping_sub(AHEAD / 2)) {
                shard.prefetch_entry(pending.tag, pending.key_len as usize);
            }
            let Some(pending) = pending.get(turn.wrapping_sub(AHEAD)) else { continue };
            let group = pending.group(scanned);
            let place = pinned.filter(|_| group.item.is_own_key()).and_then(|_| {
                KeyPlace::new(scanned.place(pending.record)?.start, group.item.key_len())
            });
            if shard.add(pending.tag, group, place, store)? {
                chosen.push(pending.record);
            }
        }
        self.groups.fetch_add(shard.len - groups_before, Relaxed);
        store.charge(shard.bytes - bytes_before);
        if shard.is_full() {
            self.is_full.store(true, Relaxed);
        }
        Ok(())
    }

    pub fn into_lookup(self) -> Lookup {
        Lookup { grouping: self.grouping, hasher: self.hasher.clone(), shards: self.into_shards() }
    }

    pub fn into_shards(self) -> Vec<Shard> {
        let unlock = |shard: Mutex<_>| shard.into_inner().expect("a panic has ended the job");
        self.shards.into_iter().map(unlock).collect()
    }
}

/// A table that is complete, so that all threads can search it without locks.
pub struct Lookup {
    grouping: Grouping,
    hasher: RandomState,
    shards: Vec<Shard>,
}

impl Lookup {
    /// Gives `take`, for each of the items in turn, the position of its group if there is one.
    #[inline(always)]
    pub fn find_each(&self, items: &Items, mut take: impl FnMut(Option<Position>)) {
        let item = |start: u32| Item::first(&items.bytes.padded()[start as usize..]);
        let mut places = [(0, 0); AHEAD];
        for starts in items.starts.chunks(AHEAD) {
            for (found, &start) in places.iter_mut().zip(starts) {
                let hash = self.grouping.shared(item(start)).hash(&self.hasher);
                *found = shard_and_tag(hash, self.shards.len());
                self.shards[found.0].prefetch_slot(found.1);
            }
            for &(shard, tag) in &places[..starts.len()] {
                self.shards[shard].prefetch_entry(tag, 0);
            }
            for (&(shard, tag), &start) in places.iter().zip(starts) {
                take(self.shards[shard].find(tag, item(start)));
            }
        }
    }
}

/// The shard and the tag of a group with this hash.
#[inline(always)]
fn shard_and_tag(hash: u64, shard_count: usize) -> (usize, Tag) {
    ((usize::from(hash as u16) * shard_count) >> 16, (hash >> 32) as Tag | 1)
}

impl Pending {
    #[inline(always)]
    fn group(self, scanned: Scanned<'_>) -> Group<'_> {
        group_of(self.record, self.count, scanned)
    }
}

#[inline(always)]
fn group_of(record: u32, count: u32, scanned: Scanned<'_>) -> Group<'_> {
    let position = position(scanned.chunk.number, record);
    Group { count: count.into(), position, item: scanned.item(record) }
}
