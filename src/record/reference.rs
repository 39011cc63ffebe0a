//! A payload that says where its record stands, in place of a copy of it.
//!
//! ```text
//! bits:  length 15 | offset in its chunk 18 | number of the chunk 23 | mark 8
//! ```
//!
//! A table's record ends in a line end, so no copy ends in the mark. Records that have no
//! reference, being long or lacking their line end, can thus stand among those that do.

use std::ops::Range;

const LEN_BITS: u32 = 15;
const OFFSET_BITS: u32 = 18;
const CHUNK_BITS: u32 = 23;
const MARK: u8 = 0xff;

pub const REFERENCE_LEN: usize = 8;
pub const MAX_REFERENCED_LEN: usize = (1 << LEN_BITS) - 1;

/// Makes the references into one chunk.
#[derive(Clone, Copy)]
pub struct Referrer(u64);

impl Referrer {
    /// `None` for a number past the last.
    pub fn new(chunk: usize) -> Option<Self> {
        let bits = u64::from(MARK) << 56 | (chunk as u64) << (LEN_BITS + OFFSET_BITS);
        (chunk < 1 << CHUNK_BITS).then_some(Self(bits))
    }

    /// `None` if the record has to be copied.
    #[inline(always)]
    pub fn to(self, record: Range<usize>) -> Option<[u8; REFERENCE_LEN]> {
        let len = record.end - record.start;
        let bits = self.0 | (record.start as u64) << LEN_BITS | len as u64;
        (len <= MAX_REFERENCED_LEN && record.start < 1 << OFFSET_BITS).then(|| bits.to_le_bytes())
    }
}

/// The number of the chunk and the record's place in it, if `payload` is a reference.
#[inline(always)]
pub fn referenced(payload: &[u8]) -> Option<(usize, Range<usize>)> {
    let bytes @ [.., MARK] = <[u8; REFERENCE_LEN]>::try_from(payload).ok()? else { return None };
    let field =
        |shift: u32, bits: u32| (u64::from_le_bytes(bytes) >> shift) as usize & ((1 << bits) - 1);
    let start = field(LEN_BITS, OFFSET_BITS);
    Some((field(LEN_BITS + OFFSET_BITS, CHUNK_BITS), start..start + field(0, LEN_BITS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_fields_read_back_and_larger_ones_are_refused() {
        let (chunk, start) = ((1 << CHUNK_BITS) - 1, (1 << OFFSET_BITS) - 1);
        let referrer = Referrer::new(chunk).unwrap();
        let record = start..start + MAX_REFERENCED_LEN;
        assert_eq!(referenced(&referrer.to(record.clone()).unwrap()), Some((chunk, record)));
        assert!(referrer.to(start + 1..start + 2).is_none());
        assert!(referrer.to(0..MAX_REFERENCED_LEN + 1).is_none());
        assert!(Referrer::new(chunk + 1).is_none());
        assert_eq!(referenced(b"\xff\xff\xff\xff\xff\xff\xff\n"), None);
    }
}
