//! Exact decimal numbers, as people write them.
//!
//! A positive number `0.d1d2d3... * 10^e` is a byte for `e` (or a mark and sixteen bytes), then the
//! digits in pairs without trailing zeros. A pair is stored doubled, plus one if another follows.
//! A negative number is its opposite with every bit inverted.

mod fast;

pub use fast::short_key;

use crate::format::text::{decode, trim};
use crate::memory::Buffer;

const ZERO: u8 = 0x80;
const TINY: u8 = 0x81;
const EXPONENT_0: u8 = 0xbe;
const SHORT_EXPONENTS: std::ops::RangeInclusive<i128> = -60..=61;
const HUGE: u8 = 0xfc;
const INFINITE: u8 = 0xfd;

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }

    fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }

    /// The mark that `value` must have, if it is a number under only one.
    pub(crate) fn shown_by(value: &[u8]) -> Option<Self> {
        let fits = |mark| is_number(value, mark);
        [Self::Point, Self::Comma].into_iter().find(|&mark| fits(mark) && !fits(mark.other()))
    }
}

pub fn is_number(value: &[u8], mark: Decimal) -> bool {
    Number::parse(&in_ascii(value), mark).is_some()
}

/// Appends the key of `value`, or returns false if it is not a number.
pub fn encode(value: &[u8], mark: Decimal, descending: bool, key: &mut Buffer) -> bool {
    let value = in_ascii(value);
    let Some(number) = Number::parse(&value, mark) else { return false };
    let start = key.len();
    number.write_magnitude(key);
    if number.negative != descending && key[start] != ZERO {
        key[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
    true
}

/// Replaces the signs and spaces of other scripts with their ASCII counterparts.
fn in_ascii(value: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    if value.is_ascii() {
        return value.into();
    }
    let counterpart = |c: char| match c {
        '\u{a0}' | '\u{2009}' | '\u{202f}' => b' ',
        '\u{2212}' => b'-',
        '\u{2019}' => b'\'',
        '¢'..='¥' | '֏' | '฿' | '\u{20a0}'..='\u{20cf}' | '＄' | '￠' | '￡' | '￥' | '￦' => {
            b'$'
        }
        _ if c.is_ascii() => c as u8,
        _ => b'?',
    };
    decode(value).chars().map(counterpart).collect::<Vec<_>>().into()
}

#[derive(Default)]
struct Number<'a> {
    negative: bool,
    infinite: bool,
    /// With any separators between its groups.
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i128,
}

impl<'a> Number<'a> {
    fn parse(text: &'a [u8], mark: Decimal) -> Option<Self> {
        let (negative, text) = strip_sign_and_unit(text);
        if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
            return Some(Self { negative, infinite: true, ..Self::default() });
        }
        let (text, exponent) = match text.iter().position(|&byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], parse_exponent(&text[at + 1..])?),
            None => (text, 0),
        };
        let (whole, fraction) = match text.iter().position(|&byte| byte == mark.byte()) {
            Some(at) => (&text[..at], &text[at + 1..]),
            None => (text, &b""[..]),
        };
        let valid = whole.len() + fraction.len() > 0
            && are_digits(fraction)
            && (are_digits(whole) || is_grouped(whole, mark.other().byte()));
        valid.then_some(Self { negative, infinite: false, whole, fraction, exponent })
    }

    fn write_magnitude(&self, key: &mut Buffer) {
        if self.infinite {
            return key.push(INFINITE);
        }
        let whole = self.whole.iter().filter(|byte| byte.is_ascii_digit());
        let digits = whole.clone().chain(self.fraction).map(|digit| digit - b'0');
        let Some(leading_zeros) = digits.clone().position(|digit| digit != 0) else {
            return key.push(ZERO);
        };
        let exponent = self.exponent + whole.count() as i128 - leading_zeros as i128;
        if SHORT_EXPONENTS.contains(&exponent) {
            key.push(EXPONENT_0.wrapping_add(exponent as u8));
        } else {
            // The mark gives the sign, and two's complement sorts within one sign.
            key.push(if exponent < 0 { TINY } else { HUGE });
            key.extend(&exponent.to_be_bytes());
        }
        let (mut digits, mut end) = (digits.skip(leading_zeros), key.len());
        while let Some(tens) = digits.next() {
            let pair = 10 * tens + digits.next().unwrap_or(0);
            key.push(2 * pair + 1);
            end = if pair == 0 { end } else { key.len() };
        }
        key.truncate(end);
        key[end - 1] -= 1;
    }
}

/// Takes off a sign and one currency or percent sign, in either order.
fn strip_sign_and_unit(text: &[u8]) -> (bool, &[u8]) {
    match trim(text) {
        [b'$' | b'%', rest @ ..] | [rest @ .., b'$' | b'%'] => strip_sign(trim(rest)),
        [sign @ (b'-' | b'+'), b'$' | b'%', rest @ ..] => (*sign == b'-', trim(rest)),
        text => strip_sign(text),
    }
}

fn strip_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Up to 10^37, which leaves room to add the place of the first digit.
fn parse_exponent(text: &[u8]) -> Option<i128> {
    let exponent: i128 = str::from_utf8(text).ok()?.parse().ok()?;
    (exponent.unsigned_abs() <= 10u128.pow(37)).then_some(exponent)
}

fn are_digits(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Whether `whole` is in groups of three, or in the Indian twos before the last three.
fn is_grouped(whole: &[u8], other_mark: u8) -> bool {
    let Some(&separator) = whole.iter().find(|byte| !byte.is_ascii_digit()) else { return false };
    let mut groups = whole.split(|&byte| byte == separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let in_groups_of =
        |len| first.len() <= len && groups.clone().all(|it| it.len() == len && are_digits(it));
    [other_mark, b' ', b'\''].contains(&separator)
        && matches!(first, [b'1'..=b'9', ..])
        && last.len() == 3
        && are_digits(last)
        && (in_groups_of(3) || (separator == b',' && in_groups_of(2)))
}

/// Panics if the fast path takes `text` and gives another key than the plain one.
#[cfg(any(test, fuzzing))]
pub fn compare_twins(text: &[u8], len: usize) {
    for (descending, mark) in
        [(false, Decimal::Point), (true, Decimal::Point), (true, Decimal::Comma)]
    {
        let mut plain = Buffer::new();
        let valid = encode(&text[..len], mark, descending, &mut plain);
        let (value, mut fast) = (crate::memory::Span::new(text, 0..len), [0; 16]);
        if let Some(fast_len) = short_key(value, mark, descending, &mut fast) {
            assert!(valid && fast[..fast_len] == *plain, "{}", text[..len].escape_ascii());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    fn key(text: &str, mark: Decimal, descending: bool) -> Option<Vec<u8>> {
        let mut key = Buffer::new();
        encode(text.as_bytes(), mark, descending, &mut key).then(|| key.to_vec())
    }

    #[test]
    fn keys_sort_like_their_numbers() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..10_000 {
            let mut number = || {
                let (mantissa, exponent) =
                    (rng.i128(-999_999..999_999) >> rng.u32(..22), rng.i32(-8..8));
                let point = rng.usize(..4);
                let digits = format!("{:05}", mantissa.abs());
                let (whole, fraction) = digits.split_at(digits.len() - point);
                let text =
                    format!("{}{whole}.{fraction}e{exponent}", if mantissa < 0 { "-" } else { "" });
                (mantissa * 10i128.pow((exponent + 12) as u32 - point as u32), text)
            };
            let ((a, text_a), (b, text_b)) = (number(), number());
            assert_eq!(
                key(&text_a, Point, false).cmp(&key(&text_b, Point, false)),
                a.cmp(&b),
                "{text_a} {text_b}"
            );
            assert_eq!(
                key(&text_a, Point, true).cmp(&key(&text_b, Point, true)),
                b.cmp(&a),
                "{text_a} {text_b}"
            );
        }
    }

    #[test]
    fn the_far_ends_are_exact() {
        let ascending = "-inf -1e99999999999999999999 -1e62 -1e60 -1e-400 0 1e-99999999999999999999 1e-62 1e-61 1e-60 \
            0.1 0.10000000000000000000000001 9007199254740992 9007199254740993 1e60 1e61 1e62 1e400 Infinity";
        let keys: Vec<_> =
            ascending.split(' ').map(|text| key(text, Point, false).unwrap()).collect();
        assert!(keys.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn spellings_of_one_number() {
        let point = [
            "-1,234.5",
            "-$1,234.50",
            "$-1234.5",
            "−1 234.5 €",
            "-1'234.5",
            "-1234.5%",
            "-12345E-1",
            "£ -1234.5",
        ];
        point.iter().for_each(|text| {
            assert_eq!(key(text, Point, false), key("-1234.5", Point, false), "{text}")
        });
        for text in ["1.234,5", "1\u{a0}234,5", "1\u{202f}234,50 €"] {
            assert_eq!(key(text, Comma, false), key("1234.5", Point, false), "{text}");
        }
        assert_eq!(key("12,34,567", Point, false), key("1234567", Point, false));
        assert_eq!(key("-0.0", Point, true), key("0", Point, true));
    }

    #[test]
    fn what_is_not_a_number() {
        for text in [
            "1,5",
            "1,2345",
            "0,125",
            "1.2.3",
            "1,234 567",
            "--1",
            "$1%",
            "1e",
            "e1",
            ".",
            "-",
            "0x10",
            "5 kg",
        ] {
            assert_eq!(key(text, Point, false), None, "{text}");
        }
    }

    #[test]
    fn some_values_show_their_mark() {
        let shown = ["1,5", "0.125", "1.234.567", "1,234", "1.234", "12"]
            .map(|it| Decimal::shown_by(it.as_bytes()));
        assert_eq!(shown, [Some(Comma), Some(Point), Some(Comma), None, None, None]);
    }

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..10_000 {
            let byte = |rng: &mut fastrand::Rng| {
                if rng.u8(..20) == 0 { rng.u8(..) } else { b"-.,0000123456789"[rng.usize(..16)] }
            };
            let text: Vec<u8> =
                (0..rng.usize(..28) >> rng.u8(..2)).map(|_| byte(&mut rng)).collect();
            compare_twins(&text, rng.usize(..=text.len()));
        }
    }
}
