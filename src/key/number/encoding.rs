//! The bytes of a number's key.
//!
//! A positive number `0.d1d2d3... * 10^e` is a byte for `e` (or a mark and sixteen bytes), then the
//! digits in pairs without trailing zeros. A pair is stored doubled, plus one if another follows.
//! A negative number is its opposite with every bit inverted.

use super::parse::{Number, in_ascii};
use crate::key::decimal::Decimal;
use crate::key::encoding::invert;
use crate::memory::Buffer;

pub const ZERO: u8 = 0x80;
const TINY: u8 = 0x81;
pub const EXPONENT_0: u8 = 0xbe;
const SHORT_EXPONENTS: std::ops::RangeInclusive<i128> = -60..=61;
const HUGE: u8 = 0xfc;
const INFINITE: u8 = 0xfd;

/// The plain twin of `short_key`. Appends the key of `value`, or returns false if it is not a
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

/// The length of the key that `key` starts with.
pub fn key_len(key: &[u8]) -> usize {
    let flip = if key[0] < ZERO { u8::MAX } else { 0 };
    let pairs = match key[0] ^ flip {
        ZERO | INFINITE => return 1,
        TINY | HUGE => 1 + size_of::<i128>(),
        _ => 1,
    };
    pairs + key[pairs..].iter().take_while(|&&pair| (pair ^ flip) & 1 == 1).count() + 1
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
