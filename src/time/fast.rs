//! The fast path: `2024-03-05`, alone or with `T10:00:00`, a fraction, and `Z` or `+02:00`.

use super::Instant;

pub fn parse(text: &[u8]) -> Option<Instant> {
    let (&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2], rest) = text.split_first_chunk()? else {
        return None;
    };
    let year = 100 * pair(y1, y2, 99)? + pair(y3, y4, 99)?;
    let midnight = 86_400 * days_since_1970(year, pair(m1, m2, 12)?, pair(d1, d2, 31)?)?;
    let (clock, mut rest) = match *rest {
        [] => return Some(Instant::from_secs(midnight)),
        [b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] => {
            (3600 * pair(h1, h2, 23)? + 60 * pair(m1, m2, 59)? + pair(s1, s2, 59)?, rest)
        }
        _ => return None,
    };
    let mut nanoseconds = 0;
    if let [b'.', fraction @ ..] = rest {
        let len = fraction.iter().take(9).take_while(|it| it.is_ascii_digit()).count();
        let value = fraction[..len].iter().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0'));
        (nanoseconds, rest) =
            ((len > 0).then(|| value * 10i32.pow(9 - len as u32))?, &fraction[len..]);
    }
    let offset = match *rest {
        [] | [b'Z'] => 0,
        [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => {
            (3600 * pair(h1, h2, 23)? + 60 * pair(m1, m2, 59)?) * if sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    Some(Instant::new(midnight + i64::from(clock - offset), nanoseconds))
}

#[inline(always)]
fn pair(tens: u8, ones: u8, most: i32) -> Option<i32> {
    let [tens, ones] = [tens, ones].map(|digit| i32::from(digit.wrapping_sub(b'0')));
    Some(10 * tens + ones).filter(|&value| ones < 10 && value <= most)
}

#[inline(always)]
fn days_since_1970(year: i32, month: i32, day: i32) -> Option<i64> {
    const BEFORE_MONTH: [i32; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    const YEAR_0_TO_1970: i32 = 719_528;
    let is_leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0));
    let before = |month: i32| BEFORE_MONTH[month as usize - 1] + i32::from(is_leap & (month > 2));
    if month == 0 || day == 0 || day > before(month + 1) - before(month) {
        return None;
    }
    let earlier_leap_days = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    Some((365 * year + earlier_leap_days + before(month) + day - 1 - YEAR_0_TO_1970).into())
}
