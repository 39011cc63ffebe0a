//! Which bytes of a block are quoted or escaped, one bit a byte.
//!
//! The fields are what one block passes on to the next, each in the lowest bit or in all of them.

use crate::cpu::Vectors;

/// The bytes after those of `bits`. `carried` takes the bit that leaves the block.
#[inline(always)]
fn following(bits: u64, carried: &mut u64) -> u64 {
    bits << 1 | std::mem::replace(carried, bits >> 63)
}

pub struct Quotes {
    inside: u64,
    after_edge: u64,
    after_close: u64,
    after_close_cr: u64,
    /// Not zero if the next block needs a step even without quotes of its own.
    pub pending: u64,
}

impl Quotes {
    #[inline(always)]
    pub fn at_row_start() -> Self {
        Self { inside: 0, after_edge: 1, after_close: 0, after_close_cr: 0, pending: 0 }
    }

    /// Passes a block that needs no step. `edges` are its separators and line feeds.
    #[inline(always)]
    pub fn skip(&mut self, edges: u64) {
        self.after_edge = edges >> 63;
    }

    /// The bytes of a block that are inside quotes, and those that show irregular quoting.
    #[inline(always)]
    pub fn step(
        &mut self,
        quotes: u64,
        edges: u64,
        line_feeds: u64,
        returns: u64,
        vectors: impl Vectors,
    ) -> (u64, u64) {
        let inside = vectors.parity(quotes) ^ self.inside;
        self.inside = (inside as i64 >> 63) as u64;
        // A doubled quote is a closer and an opener side by side.
        let after_edge = following(edges | quotes, &mut self.after_edge);
        let after_close = following(quotes & !inside, &mut self.after_close);
        let after_close_cr = following(after_close & returns, &mut self.after_close_cr);
        self.pending = self.inside | self.after_close | self.after_close_cr;
        let stray_openers = quotes & inside & !after_edge;
        let trailing_text =
            after_close & !(edges | quotes | returns) | after_close_cr & !line_feeds;
        (inside, stray_openers | trailing_text)
    }
}

pub struct Escapes {
    escape: u8,
    after_escape: u64,
    after_escaped_cr: u64,
}

impl Escapes {
    #[inline(always)]
    pub fn new(escape: u8) -> Self {
        Self { escape, after_escape: 0, after_escaped_cr: 0 }
    }

    /// The bytes of `block` that an escape makes literal.
    #[inline(always)]
    pub fn step(&mut self, block: &[u8; 64], line_feeds: u64, vectors: impl Vectors) -> u64 {
        let mut candidates = vectors.positions(block, [self.escape]) & !self.after_escape;
        if candidates | self.after_escape | self.after_escaped_cr == 0 {
            return 0;
        }
        let mut escapes = 0;
        while candidates != 0 {
            let first = candidates & candidates.wrapping_neg();
            escapes |= first;
            candidates &= !(first | first << 1);
        }
        let escaped = following(escapes, &mut self.after_escape);
        let escaped_crs = escaped & vectors.positions(block, [b'\r']);
        escaped | following(escaped_crs, &mut self.after_escaped_cr) & line_feeds
    }
}
