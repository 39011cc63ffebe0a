//! What an `Encoder` needs of a key type, and the errors that a value can give.

use super::decimal::Decimal;
use crate::error::Error;
use crate::format::Value;
use crate::memory::Buffer;
use crate::time::TimeShape;

/// Why a value does not fit its key.
#[derive(Clone, Copy, Debug)]
pub enum KeyError {
    Tier(LookupError),
    Malformed,
}

/// Why a value has no tier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupError {
    Unlisted,
    /// It has stray bytes, which may stand for a listed value that is not ASCII.
    Undecoded,
    /// It is like both of these values, which are in different tiers.
    Ambiguous(u32, u32),
}

/// What a date's text said of its zone and year, which is nothing for any other type.
pub type Encoded = Result<TimeShape, KeyError>;

/// One way to order values. Only the `Encoder` calls it, from any thread, and sees to missing
/// values itself.
pub trait KeyType {
    /// Appends the key of `value`; called once a record. An error makes the record invalid, unless
    /// the value is a missing one, and the caller drops whatever was appended.
    ///
    /// In a type that has missing values no key starts with 0 or 255, which stand for those.
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded;

    /// Called in place of [`Self::encode`] for a descending key.
    #[inline(always)]
    fn encode_descending(&self, value: Value, key: &mut Buffer) -> Encoded {
        let start = key.len();
        let shape = self.encode(value, key)?;
        invert(&mut key[start..]);
        Ok(shape)
    }

    /// The most bytes that [`Self::encode`] appends, and not many more for ordinary values. It is
    /// asked only of huge records, so it may take its time.
    fn key_len_at_most(&self, value: &[u8]) -> usize;

    /// Whether [`Self::encode`] would succeed. Detection asks it of sampled values.
    fn accepts(&self, value: &[u8]) -> bool;

    /// Whether a sampled `value` is evidence that it was read from the right column.
    fn recognises(&self, value: &[u8]) -> bool {
        self.accepts(value)
    }

    /// The decimal mark that a sampled `value` must have, in a type that has one.
    fn decimal_shown_by(&self, _value: &[u8]) -> Option<Decimal> {
        None
    }

    /// The message for a `value` that [`Self::encode`] refused with `error`. It starts with
    /// `subject`, such as `"12K" in column "used"`.
    fn explain(&self, error: KeyError, value: &[u8], subject: &str) -> Error;
}

/// Says that `subject` is not `noun`, such as "a number".
pub fn refusal(subject: &str, noun: &str, remedy: &'static str) -> Error {
    Error::bad_input(format!("{subject} is not {noun}")).note(remedy)
}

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
