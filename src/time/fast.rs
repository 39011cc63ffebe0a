//! The fast path for text that is a time and nothing else: `2024-03-05`, alone or with
//! `T10:00:00`, a fraction, and `Z` or `+02:00`.

use super::cursor::{Cursor, pair, pairs};
use super::parsed::ParsedTime;

#[inline(always)]
pub fn parse(text: &[u8]) -> Option<ParsedTime> {
    let (&date, rest) = text.split_first_chunk()?;
    let date = year_first(date, b"0000-00-")?;
    let [b'T' | b' ', rest @ ..] = rest else {
        return rest.is_empty().then_some(date);
    };
    let (&clock, rest) = rest.split_first_chunk()?;
    let [hour, minute, second] = clock_numbers(clock)?;
    let mut cursor = Cursor(rest);
    let mut nanosecond = 0;
    if let [b'.' | b',', b'0'..=b'9', ..] = rest {
        cursor = Cursor(&rest[1..]);
        nanosecond = cursor.nanoseconds();
    }
    let offset = match *cursor.0 {
        [] => None,
        [b'Z'] => Some(0),
        [sign, h1, h2, b':', m1, m2] => Some(offset([sign, h1, h2, m1, m2])?),
        _ => return None,
    };
    Some(date.at(hour, minute, second, nanosecond)?.with_offset(offset))
}

/// `2024-03-05`, with the marks of `shape`.
#[inline(always)]
pub fn year_first([head @ .., d1, d2]: [u8; 10], shape: &[u8; 8]) -> Option<ParsedTime> {
    let pair_at = pairs(head, shape)?;
    ParsedTime::on(Some(100 * pair_at(0) + pair_at(2)), pair_at(5), pair(d1, d2)?)
}

/// The numbers of `10:00:02`, which may be out of range.
#[inline(always)]
pub fn clock_numbers(text: [u8; 8]) -> Option<[i32; 3]> {
    let pair_at = pairs(text, b"00:00:00")?;
    Some([pair_at(0), pair_at(3), pair_at(6)])
}

/// `+0100`, in seconds.
#[inline(always)]
pub fn offset([sign, h1, h2, m1, m2]: [u8; 5]) -> Option<i32> {
    let hours = pair(h1, h2).filter(|&hours| hours < 24)?;
    let minutes = pair(m1, m2).filter(|&minutes| minutes < 60)?;
    Some(Cursor(&[sign]).sign()? * (3600 * hours + 60 * minutes))
}

/// Panics if the fast path takes `text` and gives another time. Returns whether it took it.
#[cfg(any(test, fuzzing))]
pub fn compare_twins(text: &[u8]) -> bool {
    let fast = parse(text);
    assert!(fast.is_none() || fast == super::whole::parse_plain(text), "{}", text.escape_ascii());
    fast.is_some()
}

#[cfg(test)]
mod tests {
    use super::compare_twins;

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(13);
        let mut taken = 0;
        for _ in 0..30_000 {
            let year = if rng.bool() { rng.u16(..10_000) } else { 100 * rng.u16(..100) };
            let mut text = format!("{year:04}-{:02}-{:02}", rng.u8(..14), rng.u8(..33));
            if rng.u8(..5) > 0 {
                text += &format!("T{:02}:{:02}:{:02}", rng.u8(..25), rng.u8(..61), rng.u8(..62));
                text += &".0123456789"[..rng.usize(..12) * rng.usize(..2)];
                text += ["", "Z", "+05:30", "-23:59", "-00:00"][rng.usize(..5)];
            }
            let mut text = text.into_bytes();
            if let Some(byte) = text.get_mut(rng.usize(..100)) {
                *byte = b"09/:- .,Z"[rng.usize(..9)];
            }
            taken += usize::from(compare_twins(&text));
        }
        assert!(taken > 10_000);
    }
}
