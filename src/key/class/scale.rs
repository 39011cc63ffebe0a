//! Nested levels, such as `upper middle`, as bytes that sort from the highest class down.
//!
//! Levels are numbered from the highest, 0, and taken from the last backwards. Every class goes on
//! for ever with the central level, which a finite key has to imitate. So levels are packed into
//! 24-bit groups, padded with the central level, and each group ends in two bits that say how the
//! levels after it compare with the padding: higher, the same, or lower. A group followed by
//! nothing but padding is the last, so no key is the start of another.

use std::hint::select_unpredictable;

use crate::memory::Buffer;

pub const GROUP_BYTES: usize = 3;
pub const LEVEL_BITS: u32 = 22;

const REST_HIGHER: u32 = 0;
const REST_CENTRAL: u32 = 1;
const REST_LOWER: u32 = 2;

/// The packing for some odd number of levels.
#[derive(Clone, Copy)]
pub struct Scale {
    bits: u32,
    per_group: u32,
    /// A group of nothing but the central level.
    padding: u32,
}

impl Scale {
    pub const MAX_LEVELS: usize = 255;

    pub const fn new(levels: usize) -> Self {
        let bits = (levels | 1).ilog2() + 1;
        let per_group = LEVEL_BITS / bits;
        let mut padding = 0;
        let mut filled = 0;
        while filled < per_group {
            padding = (padding << bits) | (levels as u32 / 2);
            filled += 1;
        }
        Self { bits, per_group, padding }
    }

    /// Appends the key of `levels`, which come last level first.
    pub fn encode(self, mut levels: impl Iterator<Item = u32>, key: &mut Buffer) {
        let start = key.len();
        let central = self.padding & ((1 << self.bits) - 1);
        loop {
            let mut group = 0;
            let mut count = 0;
            for level in levels.by_ref().take(self.per_group as usize) {
                count += 1;
                group |= (level ^ central) << ((self.per_group - count) * self.bits);
            }
            key.extend_first(self.group(group), GROUP_BYTES);
            if count < self.per_group {
                return self.link_groups(key, start);
            }
        }
    }

    /// A group as it stands if it is the last. Each level is given as its difference in bits from
    /// the central one, so that zeros are padding.
    #[inline(always)]
    pub fn group(self, differences: u32) -> [u8; 4] {
        (((differences ^ self.padding) << 2 | REST_CENTRAL) << 8).to_be_bytes()
    }

    /// Drops trailing groups of padding, and has each of the others say what follows it.
    #[inline(always)]
    pub fn link_groups(self, key: &mut Buffer, start: usize) {
        let mut rest = REST_CENTRAL;
        let mut needless = 0;
        let groups = key[start..].as_chunks_mut::<GROUP_BYTES>().0;
        for [high, middle, low] in groups.iter_mut().rev() {
            let levels = (u32::from(*high) << 16 | u32::from(*middle) << 8 | u32::from(*low)) >> 2;
            *low = *low & !3 | rest as u8;
            let side = if levels < self.padding { REST_HIGHER } else { REST_LOWER };
            rest = select_unpredictable(levels == self.padding, rest, side);
            needless += usize::from(rest == REST_CENTRAL);
        }
        let kept = (groups.len() - needless).max(1);
        key.truncate(start + kept * GROUP_BYTES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_like_padded_levels() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut buffer = Buffer::new();
        for _ in 0..10_000 {
            let count = [1, 3, 3, 3, 5, 7, 9, 255][rng.usize(..8)];
            let central = count / 2;
            let mut class = || -> Vec<u32> {
                let level = |rng: &mut fastrand::Rng| {
                    if rng.u8(..12) == 0 { rng.u32(..count) } else { central }
                };
                (0..rng.usize(..40)).map(|_| level(&mut rng)).collect()
            };
            let (a, b) = (class(), class());
            let padded = |levels: &[u32]| [levels, &[central; 40][levels.len()..]].concat();
            let [key_a, key_b] = [&a, &b].map(|levels| {
                buffer.clear();
                Scale::new(count as usize).encode(levels.iter().copied(), &mut buffer);
                buffer.to_vec()
            });
            assert_eq!(key_a.cmp(&key_b), padded(&a).cmp(&padded(&b)), "{a:?} {b:?}");
            assert!(key_a == key_b || !key_a.starts_with(&key_b));
        }
    }
}
