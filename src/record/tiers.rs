//! How a record's key tells its tier.

/// The tiers that the first key lists. A tier's rank is its place in the output, from 0.
#[derive(Clone, Copy)]
pub struct Tiering {
    pub count: usize,
    /// Whether the tier is the whole key, so that nothing needs comparing.
    pub decides: bool,
}

impl Tiering {
    /// Keys begin with the rank, big-endian, in this many bytes.
    #[inline(always)]
    fn width(count: usize) -> usize {
        (count.saturating_sub(1).max(1).ilog2() / 8 + 1) as usize
    }

    /// The key of `rank` among `count` tiers, padded, and its length.
    #[inline(always)]
    pub fn key(rank: usize, count: usize) -> ([u8; 4], usize) {
        let width = Self::width(count);
        (((rank as u32) << (32 - 8 * width)).to_be_bytes(), width)
    }

    #[inline]
    pub fn key_len(self) -> usize {
        Self::width(self.count)
    }

    #[inline]
    pub fn rank(self, key: &[u8]) -> usize {
        key[..self.key_len()].iter().fold(0, |rank, &byte| rank << 8 | usize::from(byte))
    }
}
