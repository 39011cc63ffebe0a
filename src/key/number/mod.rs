//! Exact decimal numbers, as people write them.

mod currency;
mod encoding;
mod parse;
mod short;
#[cfg(test)]
mod tests;
mod vector;

pub use encoding::{encode, key_len};
pub(super) use parse::{Number, in_ascii};
use short::short_key;
pub use short::{ShortNumber, WriteNumber};

use super::decimal::Decimal;
use super::ip;
use super::key_type::{Encoded, KeyError, KeyType, refusal};
use crate::cpu::Portable;
use crate::error::Error;
use crate::format::{Value, ValueKind};
use crate::memory::Buffer;
use crate::time::TimeShape;

#[derive(Clone)]
pub(super) struct NumberKey(pub Decimal);

impl NumberKey {
    #[inline(always)]
    fn write(&self, value: Value, descending: bool, key: &mut Buffer) -> Encoded {
        let mark = mark_of(value, self.0);
        if let Some(len) = short_key(value.text, mark, descending, key.fixed_room(), Portable) {
            key.advance(len);
        } else if !as_amount(value.text.bytes(), |text| encode(text, mark, descending, key)) {
            return Err(KeyError::Malformed);
        }
        Ok(TimeShape::NONE)
    }
}

impl KeyType for NumberKey {
    #[inline(always)]
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        self.write(value, false, key)
    }

    #[inline(always)]
    fn encode_descending(&self, value: Value, key: &mut Buffer) -> Encoded {
        self.write(value, true, key)
    }

    fn key_len_at_most(&self, value: &[u8]) -> usize {
        1 + size_of::<i128>() + value.len().div_ceil(2)
    }

    fn accepts(&self, value: &[u8]) -> bool {
        is_amount(value, self.0)
    }

    /// The mark is settled later, from these values.
    fn recognises(&self, value: &[u8]) -> bool {
        is_any_amount(value)
    }

    fn decimal_shown_by(&self, value: &[u8]) -> Option<Decimal> {
        Decimal::only(|mark| is_amount(value, mark))
    }

    fn explain(&self, _: KeyError, value: &[u8], subject: &str) -> Error {
        // `192.168.100.200` passes for groups of three.
        if !is_amount(value, self.0.other()) || ip::is_address(value) {
            return refusal(subject, "a number", "numbers look like -12, 1,234.5 or 2e-3");
        }
        self.0.mismatch(subject, "a number")
    }
}

impl Decimal {
    /// The mark that `value` must have, if it is a number under only one.
    pub(crate) fn shown_by(value: &[u8]) -> Option<Self> {
        Self::only(|mark| is_number(value, mark))
    }
}

/// The decimal mark of `value`, in a key whose mark is `usual`.
#[inline(always)]
pub fn mark_of(value: Value, usual: Decimal) -> Decimal {
    match value.kind {
        ValueKind::JsonNumber => Decimal::Point,
        ValueKind::Text | ValueKind::Time(_) => usual,
    }
}

/// Gives `read` the `value`, and if that fails, the value without its currency.
#[inline(never)]
pub(super) fn as_amount(value: &[u8], mut read: impl FnMut(&[u8]) -> bool) -> bool {
    read(value) || currency::bare_amount(value).is_some_and(|bare| read(&bare))
}

/// Under either decimal mark.
pub(super) fn is_any_amount(value: &[u8]) -> bool {
    Decimal::either(|mark| is_amount(value, mark))
}

/// Whether `:num` takes `value`. It takes more than [`is_number`], which has to tell numbers from text.
fn is_amount(value: &[u8], mark: Decimal) -> bool {
    as_amount(value, |text| is_number(text, mark))
}

pub fn is_number(value: &[u8], mark: Decimal) -> bool {
    Number::parse(&in_ascii(value), mark).is_some()
}

/// Under either decimal mark.
pub fn is_any_number(value: &[u8]) -> bool {
    Decimal::either(|mark| is_number(value, mark))
}

/// Panics if the fast path takes `text[..len]` and gives another key than the plain one.
#[cfg(any(test, feature = "testing"))]
pub fn compare_twins(text: &[u8], len: usize) {
    use crate::cpu::{Cpu, Kernel, Vectors};
    use crate::memory::Span;

    struct Fast<'a>(Span<'a>, Decimal, bool);

    impl Kernel for Fast<'_> {
        type Output = Option<Vec<u8>>;

        fn run(self, vectors: impl Vectors) -> Self::Output {
            let mut key = [0; 16];
            let len = short_key(self.0, self.1, self.2, &mut key, vectors)?;
            Some(key[..len].to_vec())
        }
    }

    let padded = [text, &b"1.,".repeat(30)].concat();
    for (descending, mark) in
        [(false, Decimal::Point), (true, Decimal::Point), (true, Decimal::Comma)]
    {
        let mut plain = Buffer::new();
        let valid = encode(&text[..len], mark, descending, &mut plain);
        for bytes in [text, &padded] {
            if let Some(fast) = Cpu::default().run(Fast(Span::new(bytes, 0..len), mark, descending))
            {
                assert!(valid && fast == *plain, "{}", text[..len].escape_ascii());
                // A spelling must not depend on the processor.
                let span = Span::new(bytes, 0..len);
                assert!(short_key(span, mark, descending, &mut [0; 16], Portable).is_some());
            }
        }
    }
}
