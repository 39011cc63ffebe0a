//! The ways that people write a number.

use std::borrow::Cow;

use crate::format::text::trim;
use crate::key::decimal::Decimal;

/// Replaces the signs, spaces and full-width digits of other scripts with their ASCII counterparts.
pub fn in_ascii(value: &[u8]) -> Cow<'_, [u8]> {
    if value.is_ascii() {
        return value.into();
    }
    let counterpart = |c: char| match c {
        '\u{a0}' | '\u{2009}' | '\u{202f}' => b' ',
        '\u{2212}' | '－' => b'-',
        '０'..='９' | '．' | '，' | '％' => (u32::from(c) - 0xfee0) as u8,
        '\u{2019}' => b'\'',
        '¢'..='¥' | '֏' | '฿' | '\u{20a0}'..='\u{20cf}' | '＄' | '￠' | '￡' | '￥' | '￦' => {
            b'$'
        }
        _ if c.is_ascii() => c as u8,
        _ => b'?',
    };
    let Ok(text) = str::from_utf8(value) else { return value.into() };
    text.chars().map(counterpart).collect()
}

#[derive(Default)]
pub struct Number<'a> {
    pub negative: bool,
    pub infinite: bool,
    /// With any separators between its groups.
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i128,
}

impl<'a> Number<'a> {
    /// `text` has been through [`in_ascii`].
    pub fn parse(text: &'a [u8], mark: Decimal) -> Option<Self> {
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

    /// Every digit, from the first of the whole part to the last of the fraction.
    pub fn digits(&self) -> impl DoubleEndedIterator<Item = u8> + Clone {
        let whole = self.whole.iter().filter(|byte| byte.is_ascii_digit());
        whole.chain(self.fraction).map(|digit| digit - b'0')
    }

    /// How many of the digits stand before the decimal mark, once the exponent has moved it.
    pub fn whole_digits(&self) -> i128 {
        self.whole.iter().filter(|byte| byte.is_ascii_digit()).count() as i128 + self.exponent
    }
}

/// Takes off one sign and one currency or percent sign, whichever is outermost.
fn strip_sign_and_unit(text: &[u8]) -> (bool, &[u8]) {
    let text = trim(text);
    if let Some(signed) = strip_unit(text) {
        return strip_sign(signed);
    }
    let (negative, unsigned) = strip_sign(text);
    (negative, strip_unit(unsigned).unwrap_or(unsigned))
}

fn strip_unit(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'$' | b'%', rest @ ..] | [rest @ .., b'$' | b'%'] => Some(trim(rest)),
        _ => None,
    }
}

/// Accounts write a negative amount as `(30.00)` or `30.00-`.
fn strip_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        [b'(', rest @ .., b')'] | [rest @ .., b'-'] => (true, trim(rest)),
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
    let in_groups_of = |len| {
        first.len() <= len && groups.clone().all(|group| group.len() == len && are_digits(group))
    };
    [other_mark, b' ', b'\''].contains(&separator)
        && matches!(first, [b'1'..=b'9', ..])
        && last.len() == 3
        && are_digits(last)
        && (in_groups_of(3) || (separator == b',' && in_groups_of(2)))
}
