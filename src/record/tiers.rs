//! How a record's key tells its tier.

use crate::memory::{Buffer, Span};

/// The tiers that the first key lists. A tier's rank is its place in the output, from 0.
#[derive(Clone, Copy)]
pub struct Tiering {
    pub count: usize,
    /// Whether the tier is the whole key, so that nothing needs comparing.
    pub decides: bool,
}

/// Keys begin with the rank, big-endian, in as few bytes as the number of tiers allows.
#[derive(Clone, Copy)]
pub struct RankEncoder {
    len: u32,
    shift: u32,
}

impl RankEncoder {
    #[inline(always)]
    pub fn new(tier_count: usize) -> Self {
        let len = tier_count.saturating_sub(1).max(1).ilog2() / 8 + 1;
        Self { len, shift: 32 - 8 * len }
    }

    /// The key of `rank`, padded, and its length.
    #[inline(always)]
    pub fn key(self, rank: usize) -> ([u8; 4], usize) {
        (((rank as u32) << self.shift).to_be_bytes(), self.len as usize)
    }
}

impl Tiering {
    #[inline]
    pub fn key_len(self) -> usize {
        RankEncoder::new(self.count).len as usize
    }

    #[inline]
    pub fn rank(self, key: &[u8]) -> usize {
        key[..self.key_len()].iter().fold(0, |rank, &byte| rank << 8 | usize::from(byte))
    }
}

/// The keys in `key` that make its group. It has to end in their length, as a big-endian `u32`.
#[inline]
pub fn group_key(key: &[u8]) -> &[u8] {
    &key[..u32::from_be_bytes(*key.last_chunk().expect("the key ends in a length")) as usize]
}

/// What names a folder or the file of a record that is split. One for each key of its group stands
/// before the record in its payload, unless the keys tell their values.
pub struct GroupName<'a> {
    /// Where that key ends, in the record's joined keys.
    pub key_end: usize,
    /// The key's value, or the rank of its listed tier as a little-endian `u32`.
    pub value: &'a [u8],
}

impl<'a> GroupName<'a> {
    /// Of a longer value, only so much travels with its records.
    pub const MAX_LEN: usize = u16::MAX as usize;
    const HEAD: usize = 6;

    /// `write_value` appends at most [`Self::MAX_LEN`] bytes, and gives where its key ends.
    #[inline(always)]
    pub fn append(out: &mut Buffer, write_value: impl FnOnce(&mut Buffer) -> u32) {
        let start = out.len();
        out.extend_first([0; 8], Self::HEAD);
        let key_end = write_value(out);
        let len = (out.len() - start - Self::HEAD) as u64;
        let head = (len << 32 | u64::from(key_end)).to_le_bytes();
        out[start..][..Self::HEAD].copy_from_slice(&head[..Self::HEAD]);
    }

    /// Takes the name at the start of `payload` off it.
    #[inline(always)]
    pub fn take(payload: &mut Span<'a>) -> Self {
        let [a, b, c, d, low, high] = payload.load();
        let end = Self::HEAD + usize::from(u16::from_le_bytes([low, high]));
        let value = &payload.bytes()[Self::HEAD..end];
        *payload = payload.part(end..payload.len());
        Self { key_end: u32::from_le_bytes([a, b, c, d]) as usize, value }
    }
}
