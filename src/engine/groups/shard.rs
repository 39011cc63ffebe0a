//! One shard of the table, which one thread fills at a time: groups in slabs, and an index of them.
//!
//! ```text
//! entry: count 8 | position 8 | capacity 4 | item ...      slot: tag 32 bits | address 32
//!        count 8 | position 8 | place of the key in its pinned chunk 4
//! ```
//!
//! The index is ours, not a crate's, so that slots and entries can be fetched ahead of their turn.

use std::sync::Arc;

use foldhash::HashMap;

use super::grouping::{Group, Grouping, Position, position_parts};
use crate::cpu::{prefetch, prefetch_record};
use crate::engine::store::{Arena, Store};
use crate::error::Result;
use crate::input::PinnedChunk;
use crate::memory::Buffer;
use crate::record::{Item, SHORT_HEADER, key_header};

const ENTRY_HEADER: usize = 20;
/// Entries start at multiples of this, so that an address reaches all of the largest slab.
const ALIGN: usize = 4;
const OFFSET_BITS: u32 = 20;
/// Half of what an address can reach. The other half is for the chunks in flight.
const MAX_SLABS: usize = 1 << (31 - OFFSET_BITS);
const SLOT_LEN: usize = 8;
const MIN_SLOTS: usize = 16;
/// Up to this size an index is kept half empty, which makes most searches one step.
const MAX_SPARSE_SLOTS: usize = 1 << 16;

/// Bits of a group's hash. It is never 0, which marks a free slot.
pub type Tag = u32;

/// Where a key stands in its chunk: a mark that no capacity has, 18 bits of offset, 13 of length.
#[derive(Clone, Copy)]
pub struct KeyPlace(u32);

impl KeyPlace {
    const MARK: u32 = 1 << 31;
    const LEN_BITS: u32 = 13;

    #[inline(always)]
    pub fn new(start: usize, len: usize) -> Option<Self> {
        let fits = len < 1 << Self::LEN_BITS && start < (Self::MARK >> Self::LEN_BITS) as usize;
        fits.then_some(Self(Self::MARK | (start << Self::LEN_BITS | len) as u32))
    }

    #[inline(always)]
    fn key_in(self, chunk: &[u8]) -> &[u8] {
        let start = (self.0 & !Self::MARK) >> Self::LEN_BITS;
        &chunk[start as usize..][..self.0 as usize % (1 << Self::LEN_BITS)]
    }
}

/// By their numbers.
type PinnedChunks = HashMap<u64, Arc<PinnedChunk>>;

pub struct Shard {
    grouping: Grouping,
    arena: Arena,
    slots: Buffer,
    chunks: PinnedChunks,
    /// How many groups it has.
    pub len: usize,
    /// What the store has to be charged for.
    pub bytes: usize,
}

impl Shard {
    pub fn new(grouping: Grouping, store: &Store) -> Result<Self> {
        let mut slots = Buffer::new();
        slots.advance(MIN_SLOTS * SLOT_LEN);
        // Entries are read at random, which wants huge pages. A small table stays in this slab.
        let mut first_slab = store.zeroed(store.plan().slab / 32)?;
        first_slab.clear();
        let mut arena = Arena::new(0);
        arena.slabs.push(first_slab);
        Ok(Self { grouping, arena, slots, chunks: HashMap::default(), len: 0, bytes: 0 })
    }

    pub fn is_full(&self) -> bool {
        self.arena.slabs.len() >= MAX_SLABS
    }

    /// Call it before adding a key that has a place in `chunk`.
    pub fn keep_chunk(&mut self, number: u64, chunk: Arc<PinnedChunk>) {
        self.bytes += 4 * size_of::<(u64, Arc<PinnedChunk>)>();
        self.chunks.insert(number, chunk);
    }

    #[inline(always)]
    fn slots(&self) -> &[[u8; SLOT_LEN]] {
        self.slots.as_chunks().0
    }

    #[inline(always)]
    pub fn prefetch_slot(&self, tag: Tag) {
        let home = home(tag, self.slots().len());
        prefetch(self.slots(), home);
        // A search often runs on into the next cache line.
        prefetch(self.slots(), home + 4);
    }

    /// `len` is about how much of its item will be looked at.
    #[inline(always)]
    pub fn prefetch_entry(&self, tag: Tag, len: usize) {
        if let (_, Some(address)) = search(self.slots(), tag, |_| true) {
            let (slab, offset) = locate(address);
            let entry = &self.arena.slabs[slab].padded()[offset..];
            prefetch_record(&entry[..entry.len().min(ENTRY_HEADER + SHORT_HEADER + len)]);
        }
    }

    /// The position of the group that `item` belongs to.
    #[inline(always)]
    pub fn find(&self, tag: Tag, item: Item) -> Option<Position> {
        Some(self.entry(self.search(tag, item).1?).0.position)
    }

    /// The slot of the group of `item`, and its address; or else a free slot.
    #[inline(always)]
    fn search(&self, tag: Tag, item: Item) -> (usize, Option<u32>) {
        let shared = self.grouping.shared(item);
        search(
            self.slots(),
            tag,
            #[inline(always)]
            |address| self.grouping.shared(self.entry(address).0.item) == shared,
        )
    }

    #[inline(always)]
    fn entry(&self, address: u32) -> (Group<'_>, usize) {
        let (slab, offset) = locate(address);
        read_entry(&self.arena.slabs[slab].padded()[offset..], &self.chunks)
    }

    /// Adds `new` to its group, and says whether its record now represents the group.
    #[inline(always)]
    pub fn add(
        &mut self,
        tag: Tag,
        new: Group,
        place: Option<KeyPlace>,
        store: &Store,
    ) -> Result<bool> {
        let grouping = self.grouping;
        let (slot, address) = self.search(tag, new.item);
        let Some(address) = address else {
            self.len += 1;
            return self.append(slot, tag, new, place, 0, store).map(|()| true);
        };
        let (old, capacity) = self.entry(address);
        let replaces = grouping.replaces(&new, &old);
        let (count, counts_on) = (old.count + new.count, grouping.counts_past(old.count));
        let (slab, offset) = locate(address);
        let entry = &mut self.arena.slabs[slab][offset..];
        if !replaces {
            // Leaving the entry alone lets it stay in every core's cache.
            if counts_on {
                entry[..8].copy_from_slice(&count.to_le_bytes());
            }
        } else if stored_len(grouping, new.item) <= capacity {
            write_entry(grouping, Group { count, ..new }, capacity, entry);
        } else if let Some(place) = place.filter(|_| capacity == 0) {
            write_header(Group { count, ..new }, place.0, entry);
        } else {
            // A count of 0 marks it as replaced. Growing by half keeps such entries few.
            entry[..8].fill(0);
            self.append(slot, tag, Group { count, ..new }, place, capacity + capacity / 2, store)?;
        }
        Ok(replaces)
    }

    #[inline(always)]
    fn append(
        &mut self,
        slot: usize,
        tag: Tag,
        group: Group,
        place: Option<KeyPlace>,
        min_capacity: usize,
        store: &Store,
    ) -> Result<()> {
        let capacity =
            stored_len(self.grouping, group.item).max(min_capacity).next_multiple_of(ALIGN);
        // A large item is copied twice on its way to the sort. A key that has a place is paid for
        // too, since its chunk is still pinned when it goes there.
        let copies = if capacity > store.plan().chunk { 3 } else { 1 };
        self.bytes += ENTRY_HEADER + copies * capacity;
        let len = ENTRY_HEADER + if place.is_some() { 0 } else { capacity };
        let (slab, offset) = self.arena.append(store, len, true)?;
        let entry = &mut self.arena.slabs[slab][offset..];
        match place {
            Some(place) => write_header(group, place.0, entry),
            None => write_entry(self.grouping, group, capacity, entry),
        }
        let address = (slab << OFFSET_BITS | (offset / ALIGN)) as u64;
        self.slots.as_chunks_mut().0[slot] = (u64::from(tag) << 32 | address).to_ne_bytes();
        let tenths = if self.slots().len() < MAX_SPARSE_SLOTS { 5 } else { 7 };
        if 10 * self.len > tenths * self.slots().len() {
            self.grow(store)?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, store: &Store) -> Result<()> {
        // All the shards grow at about the same time, so the next doubling is paid for already.
        self.bytes += 2 * self.slots.len();
        let mut larger = store.zeroed(2 * self.slots.len())?;
        // A new page that is read before it is written faults twice, and stops every core.
        larger.fill(0);
        let slots = larger.as_chunks_mut().0;
        for &slot in self.slots().iter().filter(|&&slot| slot != [0; SLOT_LEN]) {
            let (free, _) = search(slots, (u64::from_ne_bytes(slot) >> 32) as Tag, |_| false);
            slots[free] = slot;
        }
        self.slots = larger;
        Ok(())
    }

    /// Gives each group to `take`, and each slab back to the store once it has been read.
    pub fn drain(self, store: &Store, mut take: impl FnMut(Group) -> Result<()>) -> Result<()> {
        drop(self.slots);
        for slab in self.arena.slabs {
            let mut offset = 0;
            while offset < slab.len() {
                let (group, capacity) = read_entry(&slab[offset..], &self.chunks);
                if group.count > 0 {
                    take(group)?;
                }
                offset += ENTRY_HEADER + capacity;
            }
            store.recycle(slab);
        }
        let mut chunks: Vec<_> = self.chunks.iter().collect();
        chunks.sort_unstable_by_key(|&(&number, _)| number);
        PinnedChunk::check_unchanged(chunks.into_iter().map(|(_, chunk)| &**chunk))
    }
}

#[inline(always)]
fn home(tag: Tag, slot_count: usize) -> usize {
    ((u64::from(tag) * slot_count as u64) >> 32) as usize
}

/// The slot with `tag` whose address `is_wanted`, and that address; or else a free slot.
#[inline(always)]
fn search(
    slots: &[[u8; SLOT_LEN]],
    tag: Tag,
    is_wanted: impl Fn(u32) -> bool,
) -> (usize, Option<u32>) {
    let mut at = home(tag, slots.len());
    loop {
        let slot = u64::from_ne_bytes(slots[at]);
        if slot == 0 {
            return (at, None);
        }
        if (slot >> 32) as Tag == tag && is_wanted(slot as u32) {
            return (at, Some(slot as u32));
        }
        at = (at + 1) & (slots.len() - 1);
    }
}

/// The slab, and the offset in it.
#[inline(always)]
fn locate(address: u32) -> (usize, usize) {
    ((address >> OFFSET_BITS) as usize, (address as usize & ((1 << OFFSET_BITS) - 1)) * ALIGN)
}

/// The group, and the capacity that the entry has for its item.
#[inline(always)]
fn read_entry<'a>(entry: &'a [u8], chunks: &'a PinnedChunks) -> (Group<'a>, usize) {
    let (count, rest) = entry.split_first_chunk().expect("entries are whole");
    let (position, rest) = rest.split_first_chunk().expect("entries are whole");
    let (capacity, item) = rest.split_first_chunk().expect("entries are whole");
    let [count, position] = [*count, *position].map(u64::from_le_bytes);
    let capacity = u32::from_le_bytes(*capacity);
    if capacity < KeyPlace::MARK {
        return (Group { count, position, item: Item::first(item) }, capacity as usize);
    }
    let key = key_at(KeyPlace(capacity), position, chunks);
    (Group { count, position, item: Item::of_key(key) }, 0)
}

#[inline(never)]
fn key_at(place: KeyPlace, position: u64, chunks: &PinnedChunks) -> &[u8] {
    place.key_in(chunks[&position_parts(position).0].bytes())
}

#[inline(always)]
fn stored_len(grouping: Grouping, item: Item) -> usize {
    if grouping.keeps_payload_of(item) {
        item.size()
    } else {
        key_header(item.key_len(), 0).1 + item.key_len()
    }
}

#[inline(always)]
fn write_header(group: Group, capacity_or_place: u32, entry: &mut [u8]) {
    let header = &mut entry[..ENTRY_HEADER];
    header[..8].copy_from_slice(&group.count.to_le_bytes());
    header[8..16].copy_from_slice(&group.position.to_le_bytes());
    header[16..].copy_from_slice(&capacity_or_place.to_le_bytes());
}

#[inline(always)]
fn write_entry(grouping: Grouping, group: Group, capacity: usize, entry: &mut [u8]) {
    write_header(group, capacity as u32, entry);
    let (item, stored) = (group.item, &mut entry[ENTRY_HEADER..]);
    if grouping.keeps_payload_of(item) {
        return stored[..item.size()].copy_from_slice(item.whole().bytes());
    }
    let (key_header, len) = key_header(item.key_len(), 0);
    stored[..len].copy_from_slice(&key_header[..len]);
    stored[len..][..item.key_len()].copy_from_slice(item.key());
}
