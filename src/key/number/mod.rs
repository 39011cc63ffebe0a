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
use crate::cpu::Portable;
use crate::format::{Value, ValueKind};
use crate::memory::Buffer;

/// Appends the key of `value`, or returns false if `:num` does not take it.
#[inline(always)]
pub(super) fn encode_value(
    value: Value,
    mark: Decimal,
    descending: bool,
    key: &mut Buffer,
) -> bool {
    let mark = mark_of(value, mark);
    let Some(len) = short_key(value.text, mark, descending, key.fixed_spare(), Portable) else {
        return as_amount(value.text.bytes(), |text| encode(text, mark, descending, key));
    };
    key.advance(len);
    true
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
pub(super) fn is_amount(value: &[u8], mark: Decimal) -> bool {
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
    let padded = [text, &b"1.,".repeat(30)].concat();
    for (descending, mark) in
        [(false, Decimal::Point), (true, Decimal::Point), (true, Decimal::Comma)]
    {
        let mut plain = Buffer::new();
        let valid = encode(&text[..len], mark, descending, &mut plain);
        let form = ShortNumber { mark, descending, is_spelled: false, is_undecoded: false };
        for bytes in [text, &padded] {
            let (span, mut fast) = (crate::memory::Span::new(bytes, 0..len), [0; 16]);
            if let Some(fast_len) =
                crate::cpu::Cpu::default().run(WriteNumber(form, span, &mut fast))
            {
                assert!(valid && fast[..fast_len] == *plain, "{}", text[..len].escape_ascii());
                // A spelling must not depend on the processor.
                assert!(form.write(span, &mut fast, Portable).is_some());
            }
        }
    }
}
