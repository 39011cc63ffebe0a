//! The fast path for decimals of up to 15 bytes, with no branch on their shape, which differs from
//! one value to the next.

use super::encoding::EXPONENT_0;
use crate::cpu::Vectors;
use crate::key::decimal::Decimal;

const MAX_LEN: usize = 15;

/// Where the digits stand, by whether they are in groups of three and by the place of the mark.
const ORDERS: [[[u8; 16]; MAX_LEN + 2]; 2] = {
    let mut orders = [[[0; 16]; MAX_LEN + 2]; 2];
    let mut case = 0;
    while case < 2 * (MAX_LEN + 2) {
        let (is_grouped, mark) = (case % 2 == 1, case / 2);
        let (mut digit, mut place) = (0, 0);
        while digit < 16 {
            let is_separator = is_grouped && place < mark && (mark - place) % 4 == 0;
            if place != mark && !is_separator {
                orders[case % 2][mark][digit] = place as u8;
                digit += 1;
            }
            place += 1;
        }
        case += 1;
    }
    orders
};

/// Takes the first `len` of `bytes` if they are digits with no leading zero.
#[inline(always)]
pub fn integer(
    bytes: Option<&[u8; 64]>,
    len: usize,
    descending: bool,
    key: &mut [u8; 16],
    pair_digits: impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>,
) -> Option<usize> {
    let bytes = *bytes?.first_chunk()?;
    if len > MAX_LEN {
        return None;
    }
    let pairs = pair_digits(bytes, ORDERS[0][MAX_LEN + 1], len as u8)?;
    // A look at the first byte itself would make the compiler load them all one by one.
    if (pairs as u8) < 10 {
        return None;
    }
    Some(write(EXPONENT_0 + len as u8, pairs, descending, key))
}

/// Takes the first `len` of `bytes` if they are digits, not all zeros, with or without a minus,
/// groups of three and a decimal mark.
#[inline(always)]
pub fn decimal(
    bytes: Option<&[u8; 64]>,
    len: usize,
    mark: Decimal,
    descending: bool,
    key: &mut [u8; 16],
    vectors: impl Vectors,
) -> Option<usize> {
    let pair_digits = vectors.digit_pairer()?;
    let bytes = bytes?;
    vectors.apart(
        #[inline(always)]
        move || {
            if len > MAX_LEN {
                return None;
            }
            // Bit N of each mask is for byte N.
            let end = 1u32 << len;
            let find = |byte| vectors.positions(bytes, [byte]) as u32 & (end - 1);
            let (marks, separators) = (find(mark.byte()), find(mark.other().byte()));
            let minus = u32::from(bytes[0] == b'-');
            let mark_at = (marks | end).trailing_zeros();
            let first = (!(minus | find(b'0') | marks)).trailing_zeros();
            let before_groups = 0x1111 << (mark_at % 4) & ((1 << mark_at) - 1) & !minus;
            let is_grouped = separators != 0;
            let is_regular =
                (separators == before_groups) & (first == minus) & (separators >> first & 1 == 0);
            if (is_grouped & !is_regular) | (marks.count_ones() > 1) | (first as usize >= len) {
                return None;
            }

            // Where zeros follow the mark, it has been left behind.
            let whole_len = mark_at.wrapping_sub(first);
            let order = ORDERS[usize::from(is_grouped)][(whole_len as usize).min(MAX_LEN + 1)];
            let text = *bytes[first as usize..].first_chunk()?;
            let pairs = pair_digits(text, order, len as u8 - first as u8)?;
            let exponent = whole_len.wrapping_add(u32::from(first > mark_at)) as u8;
            let exponent = EXPONENT_0.wrapping_add(exponent) - separators.count_ones() as u8;
            Some(write(exponent, pairs, (minus == 1) != descending, key))
        },
    )
}

/// Gives the key's length.
#[inline(always)]
fn write(exponent: u8, pairs: u64, is_inverted: bool, key: &mut [u8; 16]) -> usize {
    let last_pair = (pairs | 1).ilog2() / 8;
    let more_follow = (u64::MAX / 0xff) & ((1 << (8 * last_pair)) - 1);
    let flip = if is_inverted { u64::MAX } else { 0 };
    key[0] = exponent ^ flip as u8;
    key[1..9].copy_from_slice(&((2 * pairs + more_follow) ^ flip).to_le_bytes());
    last_pair as usize + 2
}
