//! The fast path: up to two literals and a match in one step, with no branch on which there are.
//!
//! In a table or a log, literals and matches follow each other in no order that a processor could
//! predict, and the usual decoders spend half their time on that.

use std::hint::select_unpredictable;

use super::huffman::{
    Bits, Codes, DISTANCE_TABLE, END_OF_BLOCK, LITERAL_TABLE, distance_of, length_of,
};
use super::window::{FULL, Window, copy_match};
use crate::memory::array_at;

/// What some bits stand for. The default is for those that are left to the plain path.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Step {
    /// How many it takes, up to its distance.
    bits: u8,
    literal_count: u8,
    /// The first is the low byte.
    literals: u16,
    /// That of its match, or zero.
    len: u16,
    /// All ones if it has a match.
    mask: u16,
}

#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Distance {
    /// Those of its word and of the number that is added.
    bits: u8,
    word_bits: u8,
    least: u16,
}

/// A block's codes, by the next bits of the stream.
pub struct Steps {
    steps: [Step; LITERAL_TABLE],
    distances: [Distance; DISTANCE_TABLE],
}

impl Steps {
    pub fn new() -> Self {
        Self { steps: [Step::default(); _], distances: [Distance::default(); _] }
    }

    pub fn set(&mut self, codes: &Codes) {
        for (bits, step) in self.steps.iter_mut().enumerate() {
            *step = Step::new(bits, codes);
        }
        for (bits, distance) in self.distances.iter_mut().enumerate() {
            *distance = Distance::new(bits, codes).unwrap_or_default();
        }
    }

    /// Stops before a step that it declines, near the end of `input`, or when `window` is full.
    #[inline(always)]
    pub fn run(&self, input: &mut Bits, window: &mut Window) {
        let bytes = input.bytes;
        let text = &mut *window.bytes;
        let mut len = window.len;
        // The bits in hand are `count` of `word`, and those from the byte at `next` on follow.
        let mut word = input.peek();
        let mut count = 56 - input.at % 8;
        let mut next = input.at / 8 + 7;
        while len < FULL
            && let Some(&more) = array_at(bytes, next)
        {
            // A step takes at most 32 bits, so enough are left to look up the next before a refill.
            let step = &self.steps[word as usize % LITERAL_TABLE];
            word |= u64::from_le_bytes(more) << count;
            next += (63 - count) / 8;
            count |= 56;

            let rest = word >> step.bits;
            let found = self.distances[rest as usize % DISTANCE_TABLE];
            let distance_bits = found.bits & step.mask as u8;
            let added = (rest & ((1 << found.bits) - 1)) >> found.word_bits;
            let distance = usize::from(found.least) + added as usize;
            let at = len + usize::from(step.literal_count);
            // Without a match it copies nothing, from the start of the window.
            let distance = select_unpredictable(step.mask == 0, at, distance);
            if distance.wrapping_sub(1) >= at || step.bits == 0 {
                break;
            }
            text[len..len + 2].copy_from_slice(&step.literals.to_le_bytes());
            copy_match(text, at, distance, step.len.into());
            len = at + usize::from(step.len);
            word = rest >> distance_bits;
            count -= usize::from(step.bits) + usize::from(distance_bits);
        }
        input.at = 8 * next - count;
        window.len = len;
    }
}

impl Step {
    /// As many whole symbols as `bits` hold, up to the first length.
    fn new(bits: usize, codes: &Codes) -> Self {
        let mut step = Self::default();
        while let Some((symbol, word_bits)) = codes.literals.look_up(bits >> step.bits) {
            let end = usize::from(step.bits) + word_bits;
            let fits = |end: usize| 1 << end <= LITERAL_TABLE;
            if symbol < END_OF_BLOCK && step.literal_count < 2 && fits(end) {
                step.literals |= (symbol as u16) << (8 * step.literal_count);
                step.literal_count += 1;
                step.bits = end as u8;
                continue;
            }
            if let Some((least, extra)) = length_of(symbol).filter(|(_, extra)| fits(end + extra)) {
                step.len = (least + (bits >> end & ((1 << extra) - 1))) as u16;
                step.mask = u16::MAX;
                step.bits = (end + extra) as u8;
            }
            break;
        }
        step
    }
}

impl Distance {
    fn new(bits: usize, codes: &Codes) -> Option<Self> {
        let (symbol, word_bits) = codes.distances.look_up(bits)?;
        let (least, extra) = distance_of(symbol)?;
        Some(Self {
            bits: (word_bits + extra) as u8,
            word_bits: word_bits as u8,
            least: least as u16,
        })
    }
}
