//! Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their digits.

use super::cursor::{Cursor, leading_number, value_of};
use super::parsed::ParsedTime;
use crate::memory::Span;

/// Reads a number of 10, 13, 16 or 19 digits, and its fraction down to the nanosecond.
#[inline]
pub fn read(cursor: &mut Cursor) -> Option<ParsedTime> {
    let whole = cursor.digits();
    let mut fraction = &[][..];
    if let [b'.', b'0'..=b'9', ..] = cursor.0 {
        cursor.eat(".");
        fraction = cursor.digits();
    }
    match whole.len() {
        10 | 13 | 16 | 19 => {
            let (seconds, finer) = whole.split_at(10);
            let rest = Cursor(fraction).nanoseconds() / 10i32.pow(finer.len() as u32);
            let nanosecond = Cursor(finer).nanoseconds() + rest;
            Some(ParsedTime::from_epoch(value_of(seconds) as i64, nanosecond))
        }
        // Go and Java print a float of this size as `1.7096292035e+09`.
        1 if cursor.eat("e") => {
            cursor.eat("+");
            if !matches!(cursor.number(1..=2)?, 9 | 12 | 15 | 18) {
                return None;
            }
            let (coarse, finer) = fraction.split_at(fraction.len().min(9));
            let seconds = 1_000_000_000 * value_of(whole) as i64;
            let seconds = seconds + i64::from(Cursor(coarse).nanoseconds());
            Some(ParsedTime::from_epoch(seconds, Cursor(finer).nanoseconds()))
        }
        _ => None,
    }
}

#[inline]
pub fn parse(text: &[u8]) -> Option<ParsedTime> {
    let mut cursor = Cursor(text);
    read(&mut cursor).filter(|_| cursor.0.is_empty())
}

/// The fast twin of [`parse`], for whole seconds, milliseconds and microseconds.
#[inline(always)]
pub fn parse_fast(text: Span) -> Option<ParsedTime> {
    let (count, len) = leading_number(text);
    let (seconds, nanosecond) = match len {
        _ if len < text.len() => return None,
        10 => (count, 0),
        13 => (count / 1000, count % 1000 * 1_000_000),
        16 => (count / 1_000_000, count % 1_000_000 * 1000),
        _ => return None,
    };
    Some(ParsedTime::from_epoch(seconds as i64, nanosecond as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(20);
        for _ in 0..2000 {
            let text: String = (0..rng.usize(8..20)).map(|_| rng.digit(10)).collect();
            let expected = parse(text.as_bytes()).filter(|_| text.len() <= 16);
            assert_eq!(parse_fast(text.as_bytes().into()), expected, "{text}");
        }
    }

    #[test]
    fn the_digits_give_the_unit() {
        let texts = "1700000000.25025|1700000000250.25|1700000000250250|1700000000250250000|\
            1700000000250250000.9|1.70000000025025e+09|1.70000000025025E12";
        for text in texts.split('|') {
            let expected = ParsedTime::from_epoch(1_700_000_000, 250_250_000);
            assert_eq!(parse(text.as_bytes()), Some(expected), "{text}");
        }
        for text in ["170000000", "17000000000", "1700000000.", "-1700000000", "1.7e10", ""] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }
}
