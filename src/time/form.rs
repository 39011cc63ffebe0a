//! How a date in the usual numbers is written. With the instant, that tells its text from all others.

use super::cursor::{Cursor, pair, pairs};
use crate::memory::Span;

/// The second byte of a form, where no clock is told by it.
const DAY_ALONE: u8 = 0;
const DAY_AND_TEXT: u8 = 1;

pub struct Form<'a> {
    /// The first is not zero.
    pub bytes: [u8; 4],
    pub len: usize,
    /// The end of the text, if the bytes leave it open.
    pub rest: Option<Span<'a>>,
}

/// `text` has been read as a date.
#[inline(always)]
pub fn form_of(text: Span) -> Option<Form> {
    let (day, day_len) = day_form(text)?;
    let rest = text.part(day_len..text.len());
    let (second, offset, rest) = match clock_form(rest.bytes()) {
        Some((clock, offset)) => (clock, offset, None),
        None if day_len == text.len() => (DAY_ALONE, None, None),
        None => (DAY_AND_TEXT, None, Some(rest)),
    };
    let [hours, minutes] = offset.unwrap_or_default();
    Some(Form {
        bytes: [day, second, hours, minutes],
        len: if offset.is_some() { 4 } else { 2 },
        rest,
    })
}

/// The widths and the mark of `2024-03-05`, `5.3.2024` or `3/5/24`, and its length. There is no
/// branch on the widths, which differ from one date to the next.
#[inline(always)]
fn day_form(text: Span) -> Option<(u8, usize)> {
    // ISO's is so common that it has a branch, after which nothing waits for the length.
    if let Some((&[head @ .., tens, ones], [] | [b'T' | b' ', ..])) =
        text.bytes().split_first_chunk::<10>()
        && pairs(head, b"0000-00-").and(pair(tens, ones)).is_some()
    {
        return Some((day_byte([4, 2, 2], b'-'), 10));
    }
    let bytes: [u8; 16] = text.load();
    let mut ends = non_digits(bytes) | u32::MAX << text.len().min(bytes.len());
    let [first, second, len] = [(); 3].map(|()| {
        let end = ends.trailing_zeros() as usize;
        ends &= ends - 1;
        end
    });
    let (middle, last) = (second - first - 1, len - second - 1);
    let mark = bytes[first % 16];
    let is_short = |width: usize| width.wrapping_sub(1) < 2;
    let has_year_last = (last == 4) | ((last == 2) & (mark == b'/'));
    let is_usual = matches!(mark, b'-' | b'.' | b'/')
        & (bytes[second % 16] == mark)
        & is_short(middle)
        & (((first == 4) & is_short(last)) | (is_short(first) & has_year_last));
    is_usual.then_some((day_byte([first, middle, last], mark), len))
}

#[inline(always)]
fn day_byte([first, middle, last]: [usize; 3], mark: u8) -> u8 {
    0x80 | ((first / 2) << 5 | (middle / 2) << 4 | (last / 2) << 2) as u8 | mark & 3
}

/// Bit N is set if byte N is no digit.
#[inline(always)]
fn non_digits(bytes: [u8; 16]) -> u32 {
    const EACH: u64 = u64::MAX / 0xff;
    let of_word = |word: u64| {
        let digits = word ^ (0x30 * EACH);
        let others = (digits | ((digits & (0x7f * EACH)) + 0x76 * EACH)) & (0x80 * EACH);
        // The multiplication gathers the eight top bits in the top byte.
        (others.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    };
    let words = u128::from_le_bytes(bytes);
    of_word(words as u64) | of_word((words >> 64) as u64) << 8
}

/// The form of `T10:00:00.25Z` or ` 10:00`, and two bytes for any offset after it.
#[inline(always)]
fn clock_form(text: &[u8]) -> Option<(u8, Option<[u8; 2]>)> {
    let (&gap @ (b'T' | b' '), text) = text.split_first()? else { return None };
    let (clock, rest, mut precision) = match *text {
        [h1, h2, colon, m1, m2] => ([h1, h2, colon, m1, m2, b':', b'0', b'0'], &[][..], 0),
        _ => (*text.first_chunk()?, &text[8..], 1),
    };
    let pair_at = pairs(clock, b"00:00:00")?;
    // These stand for times that have other digits too.
    if pair_at(0) > 23 || pair_at(6) > 59 {
        return None;
    }
    let mut cursor = Cursor(rest);
    if let [b'.', digits @ ..] = rest {
        cursor = Cursor(digits);
        precision += Some(cursor.digits().len()).filter(|len| (1..=9).contains(len))? as u8;
    }
    let (zone, offset) = match *cursor.0 {
        [] => (1, None),
        [b'Z'] => (2, None),
        [sign @ (b'+' | b'-'), h1, h2, ref rest @ ..] => {
            let minutes = match *rest {
                [b':', m1, m2] => pair(m1, m2)?,
                [m1, m2] => 100 + pair(m1, m2)?,
                [] => 200,
                _ => return None,
            };
            (3, Some([pair(h1, h2)? as u8 | u8::from(sign == b'-') << 7, minutes as u8]))
        }
        _ => return None,
    };
    Some((zone << 5 | precision << 1 | u8::from(gap == b'T'), offset))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::time::TimeSettings;

    #[test]
    fn no_two_texts_have_one_instant_and_one_form() {
        let days = "2024-03-05|2024-3-5|2024-03-5|2024-3-05|2024/03/05|2024.03.05|2024-03-04|\
            5/3/2024|05/03/2024|05/3/24|5/03/24|5.3.2024|05-03-2024|4/3/2024";
        let clocks = "| 00:00|T00:00| 0:00| 00:00:00|T00:00:00| 24:00:00| 01:00:00| 23:59:59|\
            T23:59:59| 23:59:60| 12:00:00 AM| 00:00:00.0| 00:00:00,0| 00:00:00.000000000";
        let mut settings = TimeSettings::default();
        settings.settle([&b"25/03/2024"[..]].into_iter());
        let mut seen = BTreeMap::new();
        for day in days.split('|') {
            for clock in clocks.split('|') {
                for zone in ["", "Z", "z", "+00:00", "-00:00", "+01:00", "+0100", "+01", " UTC"] {
                    let text = format!("{day}{clock}{zone}");
                    let Some((instant, _)) = settings.read(text.as_bytes()) else { continue };
                    let padded = format!("{text}1/2:3");
                    let [alone, followed] = [&text, &padded].map(|bytes| {
                        let Form { bytes, len, rest } =
                            form_of(Span::new(bytes.as_bytes(), 0..text.len()))?;
                        Some((bytes[..len].to_vec(), rest.map(|rest| rest.bytes().to_vec())))
                    });
                    assert!(alone.is_some() && alone == followed, "{text}");
                    assert_eq!(seen.insert((instant, alone), text.clone()), None, "{text}");
                }
            }
        }
        assert!(seen.len() > 1000, "{}", seen.len());
    }
}
