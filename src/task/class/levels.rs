//! Reading the levels of a class on the fast path, a block of 64 bytes at a time.
//!
//! Only levels with a gap after them are found. If their lengths add up to that of the class,
//! nothing else stands in it.

use crate::cpu::Vectors;
use crate::key::class::{LEVELS, Scale};
use crate::memory::array_at;
use crate::task::separators::PackedWord;

pub const SCALE: Scale = Scale::new(LEVELS.len());

/// How much of a block is searched for gaps. It is not all 64 bytes, because a level takes two bits
/// of a mask: that of its gap, and the one below it.
pub const STRETCH: usize = 63;
/// How much before a block a level may take.
const BEFORE: usize = 8;
/// What may follow a level.
const GAPS: [u8; 2] = *b" -";

/// A block, and the bytes before it.
type Block = [u8; BEFORE + 64];

/// The levels that end in one stretch: eleven at most.
pub struct Levels {
    /// Two bits each from the top down, last level first, as `Scale::group` takes them: the level
    /// XOR that of `middle`, so that missing levels are zeros.
    pub packed: u64,
    pub count: u32,
}

impl Levels {
    /// The levels that end in the [`STRETCH`] bytes before `end`, of a class that begins at `start`.
    #[inline(always)]
    pub fn before(chunk: &[u8], start: usize, end: usize, vectors: impl Vectors) -> Option<Self> {
        let block = array_at(chunk, end.wrapping_sub(size_of::<Block>()))?;
        let len = end.checked_sub(start).filter(|&len| len > 0)?;
        let inside = u64::MAX << (64 - len.min(STRETCH));
        match vectors.bit_picker() {
            Some(pick) => Some(Self::at_once(block, inside, pick, vectors)),
            None => Self::gap_by_gap(block, inside, vectors),
        }
    }

    /// Finds all levels with `pext`. It never branches on their number, which is unpredictable.
    #[inline(always)]
    fn at_once(
        block: &Block,
        inside: u64,
        pick: impl Fn(u64, u64) -> u64,
        vectors: impl Vectors,
    ) -> Self {
        let upper = gaps_after(LEVELS[0], block, vectors);
        let middle = gaps_after(LEVELS[1], block, vectors);
        let lower = gaps_after(LEVELS[2], block, vectors);
        let gaps = (upper | middle | lower) & inside;
        let count = gaps.count_ones();
        let pairs = lower | (upper | lower) >> 1;
        Self { packed: pick(pairs, gaps | gaps >> 1).rotate_right(2 * count), count }
    }

    /// Matches the level before each gap as one machine word.
    #[inline(always)]
    fn gap_by_gap(block: &Block, inside: u64, vectors: impl Vectors) -> Option<Self> {
        let mut gaps = vectors.positions(block.last_chunk()?, GAPS) & inside;
        let count = gaps.count_ones();
        let mut packed = 0;
        let mut mismatch = 0;
        while gaps != 0 {
            let last_bytes = block[gaps.trailing_zeros() as usize..].first_chunk()?;
            let slot = usize::from(last_bytes[5]);
            let word = PackedWord { bytes: CANDIDATES.bytes[slot], mask: CANDIDATES.masks[slot] };
            mismatch |= word.mismatch(u64::from_le_bytes(*last_bytes));
            packed = packed >> 2 | CANDIDATES.packed[slot];
            gaps &= gaps - 1;
        }
        (mismatch == 0).then_some(Self { packed, count })
    }

    /// The bytes that the levels take with their gaps: seven for `middle`, and six for `upper` and
    /// `lower`, whose low bit is set.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (7 * self.count - (self.packed & 0x5555_5555_5555_5555).count_ones()) as usize
    }
}

/// Bit `i` is set where the block has a gap at `i`, and `level` in any letter case before it.
#[inline(always)]
fn gaps_after(level: &str, block: &Block, vectors: impl Vectors) -> u64 {
    // A loop over a whole block, with no early exit, compiles to vector code.
    let mut found = [0; 64];
    for (i, found) in found.iter_mut().enumerate() {
        let gap = BEFORE + i;
        let mut fits = (block[gap] == GAPS[0]) | (block[gap] == GAPS[1]);
        for (at, &letter) in level.as_bytes().iter().enumerate() {
            fits &= block[gap - level.len() + at] | 0x20 == letter;
        }
        *found = if fits { 0xff } else { 0 };
    }
    vectors.positions(&found, [0xff])
}

/// The only level that can stand before a gap, by its third letter from the end: `p`, `d` or `w`.
/// The fields are apart so that one index reaches them all.
struct Candidates {
    bytes: [u64; 256],
    masks: [u64; 256],
    /// As [`Levels::packed`] has it.
    packed: [u64; 256],
}

const CANDIDATES: Candidates = {
    // An empty mask leaves the 1 standing, so other slots match nothing.
    let mut table = Candidates { bytes: [1; 256], masks: [0; 256], packed: [0; 256] };
    let mut at = 0;
    while at < 2 * LEVELS.len() {
        let level = at / 2;
        let case_bit = at % 2 * 0x20;
        let name = LEVELS[level].as_bytes();
        let word = PackedWord::new(name);
        let slot = name[name.len() - 3] as usize ^ case_bit;
        table.bytes[slot] = word.bytes;
        table.masks[slot] = word.mask;
        table.packed[slot] = (level as u64 ^ 1) << 62;
        at += 1;
    }
    table
};
