//! A number with a unit, as sizes and durations are written, counted in some very small unit.

use std::marker::PhantomData;

use super::decimal::Decimal;
use super::key_type::{Encoded, KeyError, KeyType, refusal};
use super::number::{self, Number, in_ascii};
use crate::error::Error;
use crate::format::Value;
use crate::memory::Buffer;
use crate::time::TimeShape;

/// No amount is longer, so a huge cell is refused without being decoded.
const MAX_LEN: usize = 256;

/// What an amount measures: a size or a duration.
pub trait Quantity {
    /// For messages, as in "is not a size".
    const NOUN: &str;
    const EXAMPLES: &str;

    /// The count that `value` stands for. Call it through [`Self::parse`].
    fn count(value: &[u8], mark: Decimal) -> Option<i128>;

    fn parse(value: &[u8], mark: Decimal) -> Option<i128> {
        if value.len() > MAX_LEN { None } else { Self::count(value, mark) }
    }

    /// Under either decimal mark.
    fn fits(value: &[u8]) -> bool {
        Decimal::either(|mark| Self::parse(value, mark).is_some())
    }

    /// Whether `value` has a decimal point, although it could be read with a decimal comma too.
    fn favours_point(_value: &[u8]) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct AmountKey<Q> {
    pub mark: Decimal,
    quantity: PhantomData<Q>,
}

impl<Q> AmountKey<Q> {
    pub fn new(mark: Decimal) -> Self {
        Self { mark, quantity: PhantomData }
    }
}

impl<Q: Quantity> KeyType for AmountKey<Q> {
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        let count = Q::parse(value.text.bytes(), number::mark_of(value, self.mark));
        write_count(count.ok_or(KeyError::Malformed)?, key);
        Ok(TimeShape::NONE)
    }

    fn key_len_at_most(&self, _: &[u8]) -> usize {
        1 + size_of::<i128>()
    }

    fn accepts(&self, value: &[u8]) -> bool {
        Q::parse(value, self.mark).is_some()
    }

    fn recognises(&self, value: &[u8]) -> bool {
        Q::fits(value)
    }

    fn decimal_shown_by(&self, value: &[u8]) -> Option<Decimal> {
        if Q::favours_point(value) {
            return Some(Decimal::Point);
        }
        Decimal::only(|mark| Q::parse(value, mark).is_some())
    }

    fn explain(&self, _: KeyError, value: &[u8], subject: &str) -> Error {
        if Q::fits(value) {
            return self.mark.mismatch(subject, Q::NOUN);
        }
        refusal(subject, Q::NOUN, Q::EXAMPLES)
    }

    fn may_be_of_other_type(&self, value: &[u8]) -> bool {
        !Q::fits(value)
    }
}

/// Parts `1.5 GB` into `1.5 ` and `GB`.
pub fn split_unit(text: &str) -> (&str, &str) {
    let number = text.trim_end_matches(char::is_alphabetic);
    (number, &text[number.len()..])
}

/// `number` times `unit`, without the fraction that is left. Floats would round large counts.
pub fn count(number: &[u8], mark: Decimal, unit: u128) -> Option<i128> {
    let text = in_ascii(number);
    // `12%` and `$5M` are numbers, but not of this unit.
    if text.iter().any(|byte| matches!(byte, b'$' | b'%')) {
        return None;
    }
    let number = Number::parse(&text, mark).filter(|number| !number.infinite)?;
    let digit_count = number.digits().count() as i128;
    let whole_count = number.whole_digits().clamp(0, digit_count);

    let mut whole = 0u128;
    for digit in number.digits().take(whole_count as usize) {
        whole = whole.checked_mul(10)?.checked_add(digit.into())?;
    }
    // Long multiplication from the last digit, keeping only the carry.
    let mut fraction = 0;
    for digit in number.digits().rev().take((digit_count - whole_count) as usize) {
        fraction = (u128::from(digit) * unit + fraction) / 10;
    }
    let mut count = whole.checked_mul(unit)?.checked_add(fraction)?;

    // An exponent may have moved the mark past either end of the digits.
    let zeros = number.whole_digits() - whole_count;
    let power = u32::try_from(zeros.abs()).ok().and_then(|zeros| 10u128.checked_pow(zeros));
    if zeros < 0 {
        count = power.map_or(0, |power| count / power);
    } else if count > 0 {
        count = count.checked_mul(power?)?;
    }
    let count = i128::try_from(count).ok()?;
    Some(if number.negative { -count } else { count })
}

/// A byte for the sign and the length, then the count in that many bytes of two's complement.
fn write_count(count: i128, key: &mut Buffer) {
    let magnitude = if count < 0 { !count } else { count };
    let len = size_of::<i128>() - magnitude.leading_zeros() as usize / 8;
    key.push(if count < 0 { 0x7f - len as u8 } else { 0x80 + len as u8 });
    key.extend(&count.to_be_bytes()[size_of::<i128>() - len..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponents_and_long_fractions_are_exact() {
        let count = |text: &str| count(text.as_bytes(), Decimal::Point, 1024);
        assert_eq!(count("9007199254740993"), Some(9_007_199_254_740_993 * 1024));
        assert_eq!(count("0.0009765625"), Some(1));
        assert_eq!(count("0.00097656249999999999999999999999999999999999999"), Some(0));
        assert_eq!(count("-1.5e3"), Some(-1500 * 1024));
        assert_eq!(count("25e-4"), Some(2));
        assert_eq!([count("1e-99999999999"), count("0e99999999999")], [Some(0); 2]);
        assert_eq!([count("1e36"), count("1e99999999999"), count("inf")], [None; 3]);
    }
}
