//! What the encodings of all types share.

use crate::time::TimeShape;

/// Why a value does not fit its key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyError {
    /// It is not of the key's type, or not listed.
    Malformed,
    /// It has stray bytes, which may stand for a listed value that is not ASCII.
    Undecoded,
    /// It is like both of these listed values, which are in different tiers.
    Ambiguous(u32, u32),
}

/// What a date's text said of its zone and year, which is nothing for any other type.
pub type Encoded = Result<TimeShape, KeyError>;

#[inline(always)]
pub fn invert(key: &mut [u8]) {
    for byte in key {
        *byte = !*byte;
    }
}

/// Under a key with no type, what follows the key of a value that fits its column.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// Equal values are equal, however they are written.
    Ignored,
    Compact,
    /// The text, so that it can be read back from the key.
    Whole,
}
