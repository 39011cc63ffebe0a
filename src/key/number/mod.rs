//! Exact decimal numbers, as people write them.
//!
//! A positive number `0.d1d2d3... * 10^e` is a byte for `e` (or a mark and sixteen bytes), then the
//! digits in pairs without trailing zeros. A pair is stored doubled, plus one if another follows.
//! A negative number is its opposite with every bit inverted.

mod fast;
mod mark;
mod parse;
#[cfg(test)]
mod tests;
mod vector;

pub use fast::short_key;
pub use mark::Decimal;
pub(super) use parse::{Number, in_ascii};

use super::key_type::{Encoded, KeyError, KeyType, invert};
use super::{ip, remedy};
use crate::cpu::Portable;
use crate::error::Error;
use crate::format::{Value, ValueKind};
use crate::memory::Buffer;
use crate::time::TimeFacts;

const ZERO: u8 = 0x80;
const TINY: u8 = 0x81;
const EXPONENT_0: u8 = 0xbe;
const SHORT_EXPONENTS: std::ops::RangeInclusive<i128> = -60..=61;
const HUGE: u8 = 0xfc;
const INFINITE: u8 = 0xfd;

#[derive(Clone)]
pub(super) struct NumberKey(pub Decimal);

impl NumberKey {
    #[inline(always)]
    fn write(&self, value: Value, descending: bool, key: &mut Buffer) -> Encoded {
        let mark = mark_of(value, self.0);
        if let Some(len) = short_key(value.text, mark, descending, key.fixed_room(), Portable) {
            key.advance(len);
        } else if !encode(value.text.bytes(), mark, descending, key) {
            return Err(KeyError::Malformed);
        }
        Ok(TimeFacts::NONE)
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
        is_number(value, self.0)
    }

    /// The mark is settled later, from these values.
    fn recognises(&self, value: &[u8]) -> bool {
        is_any_number(value)
    }

    fn decimal_shown_by(&self, value: &[u8]) -> Option<Decimal> {
        Decimal::shown_by(value)
    }

    fn explain(&self, _: KeyError, value: &[u8], subject: &str) -> Error {
        // `192.168.100.200` passes for groups of three.
        if is_number(value, self.0.other()) && !ip::is_address(value) {
            return remedy::wrong_mark(subject, "a number", self.0);
        }
        let error =
            remedy::refusal(subject, "a number", value, "numbers look like -12, 1,234.5 or 2e-3");
        if is_numbered_name(value) && remedy::other_type(value).is_none() {
            return error.note("for text with digits, use :natural");
        }
        error
    }
}

/// Such as `chr10`. `:natural` would put a fraction, a sign or a unit in the wrong order.
fn is_numbered_name(value: &[u8]) -> bool {
    value.first().is_some_and(u8::is_ascii_alphabetic)
        && value.iter().any(u8::is_ascii_digit)
        && !value.iter().any(|byte| b"., ".contains(byte))
}

/// The decimal mark of `value`, in a key whose mark is `usual`.
#[inline(always)]
pub(super) fn mark_of(value: Value, usual: Decimal) -> Decimal {
    match value.kind {
        ValueKind::JsonNumber => Decimal::Point,
        ValueKind::Text | ValueKind::Time(_) => usual,
    }
}

pub fn is_number(value: &[u8], mark: Decimal) -> bool {
    Number::parse(&in_ascii(value), mark).is_some()
}

/// Under either decimal mark.
pub fn is_any_number(value: &[u8]) -> bool {
    Decimal::either(|mark| is_number(value, mark))
}

/// The plain twin of [`short_key`]. Appends the key of `value`, or returns false if it is not a
/// number.
pub fn encode(value: &[u8], mark: Decimal, descending: bool, key: &mut Buffer) -> bool {
    let value = in_ascii(value);
    let Some(number) = Number::parse(&value, mark) else { return false };
    let start = key.len();
    write_magnitude(&number, key);
    if number.negative != descending && key[start] != ZERO {
        invert(&mut key[start..]);
    }
    true
}

fn write_magnitude(number: &Number, key: &mut Buffer) {
    if number.infinite {
        return key.push(INFINITE);
    }
    let Some(leading_zeros) = number.digits().position(|digit| digit != 0) else {
        return key.push(ZERO);
    };
    let exponent = number.whole_digits() - leading_zeros as i128;
    if SHORT_EXPONENTS.contains(&exponent) {
        key.push(EXPONENT_0.wrapping_add(exponent as u8));
    } else {
        // The mark gives the sign, and two's complement sorts within one sign.
        key.push(if exponent < 0 { TINY } else { HUGE });
        key.extend(&exponent.to_be_bytes());
    }
    let mut digits = number.digits().skip(leading_zeros);
    let mut end = key.len();
    while let Some(tens) = digits.next() {
        let pair = 10 * tens + digits.next().unwrap_or(0);
        key.push(2 * pair + 1);
        if pair != 0 {
            end = key.len();
        }
    }
    key.truncate(end);
    key[end - 1] -= 1;
}

/// Panics if the fast path takes `text[..len]` and gives another key than the plain one.
#[cfg(any(test, fuzzing))]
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
            }
        }
    }
}
