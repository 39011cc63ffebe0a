//! The fast paths, for numbers with no exponent, and at most a usual sign of a unit.

use super::encoding::{EXPONENT_0, ZERO};
use super::vector;
use crate::cpu::{Kernel, Vectors};
use crate::key::decimal::Decimal;
use crate::memory::Span;

/// How a number is spelled, in one byte: its length, and these bits.
const GROUPED: u8 = 1 << 5;
const PADDED: u8 = 1 << 6;
const MINUS: u8 = 1 << 7;
/// No number is both, so these bits start a byte before that one, which tells what is around it.
const HAS_UNIT: u8 = GROUPED | PADDED;

/// The last is for brackets alone.
const UNITS: [&str; 7] = ["$", "%", "€", "£", "¥", "₹", ""];

/// Gives the bytes that the encoder of a number key gives, or declines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShortNumber {
    pub mark: Decimal,
    pub descending: bool,
    /// Whether the key ends in what tells the number's text from all others of its value.
    pub is_spelled: bool,
    /// Whether text is in another encoding than UTF-8.
    pub is_undecoded: bool,
}

impl ShortNumber {
    /// Writes the key of `text` to `out`, and gives its length. It never takes what is not a
    /// number.
    #[inline(always)]
    pub fn write(self, text: Span, out: &mut [u8; 16], vectors: impl Vectors) -> Option<usize> {
        let Self { mark, descending, is_spelled, is_undecoded } = self;
        let as_integer = match vectors.digit_pairer() {
            Some(pair) => vector::integer(text.within(), text.len(), descending, out, pair),
            None => integer(text.load(), text.len(), descending, out),
        };
        if let Some(len) = as_integer {
            out[len % 16] = text.len() as u8;
            return Some(len + usize::from(is_spelled));
        }
        let bytes = text.bytes();
        let first = bytes.get(usize::from(*bytes.first()? == b'-'))?;
        let mut around =
            Around { start: 0, len: text.len().try_into().ok()?, is_negated: false, unit: 0 };
        if !(first.is_ascii_digit() && bytes.last()?.is_ascii_digit()) {
            around = Around::of(bytes).filter(|_| !is_undecoded || bytes.is_ascii())?;
        }
        let Around { start, len, is_negated, unit } = around;
        let digits = text.part(start.into()..usize::from(start) + usize::from(len));
        let flips = descending != is_negated;
        let mut len = vector::decimal(digits.within(), digits.len(), mark, flips, out, vectors)
            .or_else(|| decimal(digits.bytes(), mark, flips, out))?;
        if is_spelled {
            out[len % 16] = unit;
            len += usize::from(unit != 0);
            out[len % 16] = spelling(digits, mark)?;
            len += 1;
        }
        Some(len)
    }
}

/// [`ShortNumber::write`], for a loop that is not compiled for vectors itself.
pub struct WriteNumber<'a>(pub ShortNumber, pub Span<'a>, pub &'a mut [u8; 16]);

impl Kernel for WriteNumber<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Option<usize> {
        self.0.write(self.1, self.2, vectors)
    }
}

/// The key alone, with no spelling.
#[inline(always)]
pub fn short_key(
    text: Span,
    mark: Decimal,
    descending: bool,
    out: &mut [u8; 16],
    vectors: impl Vectors,
) -> Option<usize> {
    ShortNumber { mark, descending, is_spelled: false, is_undecoded: false }
        .write(text, out, vectors)
}

/// What stands around the number in `$5`, `-5 €` or `($5)`. It fits one register.
#[derive(Clone, Copy)]
struct Around {
    /// Where the number may be.
    start: u8,
    len: u8,
    is_negated: bool,
    /// The byte that tells the rest in a spelling, or zero if there is none.
    unit: u8,
}

impl Around {
    #[inline(never)]
    fn of(text: &[u8]) -> Option<Self> {
        let (sign, start, inner) = match text {
            [b'-', inner @ ..] => (1, 1, inner),
            [b'(', inner @ .., b')'] => (2, 1, inner),
            inner => (0, 0, inner),
        };
        let (unit, place, start, digits) = UNITS.iter().zip(0u8..).find_map(|(name, unit)| {
            if let Some(digits) = inner.strip_prefix(name.as_bytes()) {
                return Some((unit, 0, start + name.len() as u8, digits));
            }
            match inner.strip_suffix(name.as_bytes())? {
                [digits @ .., b' '] => Some((unit, 1, start, digits)),
                digits => Some((unit, 2, start, digits)),
            }
        })?;
        if sign != 0 && digits.starts_with(b"-") {
            return None;
        }
        let form = 9 * unit + 3 * place + sign;
        let unit = HAS_UNIT | (form % 32) | (MINUS * (form / 32));
        Some(Self { start, len: digits.len().try_into().ok()?, is_negated: sign != 0, unit })
    }
}

/// Of text that [`decimal`] takes. The value tells the digits, and the length tells how many zeros
/// stand at one end. That is not enough for `.5` or `07.5`.
#[inline(always)]
fn spelling(text: Span, mark: Decimal) -> Option<u8> {
    let is_negative = text.bytes().first() == Some(&b'-');
    let unsigned = text.part(usize::from(is_negative)..text.len());
    let [first, a, b, c] = unsigned.load();
    let separator = mark.other().byte();
    let is_grouped =
        (unsigned.len() > 4) & ((a == separator) | (b == separator) | (c == separator));
    let is_padded = (first == b'0') & a.is_ascii_digit() & (unsigned.len() > 1);
    if first < b'0' || (is_padded && !unsigned.bytes().iter().all(u8::is_ascii_digit)) {
        return None;
    }
    let bit = |bit: u8, is_set: bool| bit * u8::from(is_set);
    Some(
        text.len() as u8
            | bit(GROUPED, is_grouped)
            | bit(PADDED, is_padded)
            | bit(MINUS, is_negative),
    )
}

/// Takes one to eight digits with no leading zero: the first `len` of `bytes`.
#[inline(always)]
fn integer(bytes: [u8; 8], len: usize, descending: bool, out: &mut [u8; 16]) -> Option<usize> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    if !(1..=8).contains(&len) {
        return None;
    }
    let digits = (u64::from_le_bytes(bytes) ^ (0x30 * EACH)) & u64::MAX >> (64 - 8 * len);
    if (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH) != 0 || digits as u8 == 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let pairs = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    let pairs = (pairs | pairs >> 16) & 0xffff_ffff;
    let last_pair = (pairs | 1).ilog2() / 8;
    let more_follow = EACH & ((1 << (8 * last_pair)) - 1);
    let key = (2 * pairs + more_follow) << 8 | (u64::from(EXPONENT_0) + len as u64);
    out[..8].copy_from_slice(&(if descending { !key } else { key }).to_le_bytes());
    Some(last_pair as usize + 2)
}

/// Takes up to 24 bytes of digits, with or without a minus, groups of three and a decimal mark.
#[inline(never)]
fn decimal(text: &[u8], mark: Decimal, descending: bool, key: &mut [u8; 16]) -> Option<usize> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if unsigned.len() > 24 {
        return None;
    }
    let mut digits = [0; 64];
    let mut count = 0;
    // Bit N of each says: digit N is not zero; a separator stands before it; the mark does.
    let mut nonzero = 0u32;
    let mut separators = 0u32;
    let mut marks = 0u32;
    for &byte in unsigned {
        let bit = 1 << count;
        if byte.is_ascii_digit() {
            digits[count] = byte - b'0';
            nonzero |= u32::from(byte != b'0') << count;
            count += 1;
        } else if marks != 0 || separators & bit != 0 {
            return None;
        } else if byte == mark.byte() {
            marks = bit;
        } else if byte == mark.other().byte() {
            separators |= bit;
        } else {
            return None;
        }
    }
    let whole = (marks | 1 << count).trailing_zeros();
    if separators != 0 && (separators != every_third_before(whole) || nonzero & 1 == 0) {
        return None;
    }
    let Some(last) = nonzero.checked_ilog2() else {
        key[0] = ZERO;
        return (count > 0).then_some(1);
    };
    let first = nonzero.trailing_zeros() as usize;
    let pairs = (last as usize - first) / 2 + 1;
    let flip = if (unsigned.len() < text.len()) != descending { 0xff } else { 0 };
    key[0] = (EXPONENT_0 + whole as u8 - first as u8) ^ flip;
    for (byte, [tens, ones]) in key[1..=pairs].iter_mut().zip(digits[first..].as_chunks().0) {
        *byte = (2 * (10 * tens + ones) + 1) ^ flip;
    }
    key[pairs] ^= 1;
    Some(1 + pairs)
}

/// Where the separators stand among `whole` digits: bits `whole - 3`, `whole - 6` and so on, but
/// never bit 0.
#[inline(always)]
fn every_third_before(whole: u32) -> u32 {
    const BEFORE_24: u32 = 0o1111_1111;
    (BEFORE_24 >> (24 - whole)) & !1
}
