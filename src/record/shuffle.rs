//! The keys that put records in a random order.
//!
//! Users rely on a seed to give the same order in every release and on every machine, so none of
//! this arithmetic may change.

use super::Items;

/// Every key of a shuffle starts with a hash of this length.
pub const HASH_LEN: usize = size_of::<u64>();

/// The odd number nearest to 2^64 over the golden ratio.
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// What decides a record's place, with the seed.
#[derive(Clone, Copy, PartialEq)]
pub enum Shuffle {
    /// The scanner leaves the hash blank, since only the engine knows how many records went before.
    ByPosition(u64),
    /// The keys follow their hash, and keep apart those that share one.
    ByKeys(u64),
}

/// The finalizer of SplitMix64. No two numbers give the same result.
#[inline(always)]
fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

/// Fills in the blank hashes of `items`, which follow so many `earlier` records.
pub fn hash_positions(items: &mut Items, earlier: u64, seed: u64) {
    let mut state = mix(seed).wrapping_add(earlier.wrapping_mul(STEP));
    items.overwrite_keys(|| {
        state = state.wrapping_add(STEP);
        mix(state).to_be_bytes()
    });
}

/// Hashes the values of one record's keys.
pub struct ValueHasher(u64);

impl ValueHasher {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// Takes more of the present value. How that is cut into pieces makes no difference.
    #[inline]
    pub fn write(&mut self, piece: &[u8]) {
        for &byte in piece {
            self.0 = (self.0.rotate_left(8) ^ u64::from(byte)).wrapping_add(1).wrapping_mul(STEP);
        }
    }

    pub fn end_value(&mut self) {
        self.0 = mix(self.0.wrapping_add(STEP));
    }

    pub fn finish(self) -> [u8; HASH_LEN] {
        self.0.to_be_bytes()
    }
}
