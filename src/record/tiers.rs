//! How a record's key tells its tier.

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

/// The first of the keys in `key`, which has to end in that one's length, as a big-endian `u32`.
#[inline]
pub fn first_key(key: &[u8]) -> &[u8] {
    &key[..u32::from_be_bytes(*key.last_chunk().expect("the key ends in a length")) as usize]
}
