//! The ways to write a date, each read from the front of some text.

use jiff::civil::{self, ISOWeekDate, Weekday};

use super::cursor::{Cursor, value_of};
use super::parsed::ParsedTime;

/// Where numbers might as well be a process and a thread, only these count as years.
const LIKELY_YEARS: std::ops::Range<i32> = 1900..2100;

/// Something in the shape of a date.
#[derive(Clone, Copy)]
pub struct Date {
    /// `None` if it is ambiguous, or not in the calendar.
    pub start: Option<ParsedTime>,
    pub has_year: bool,
}

impl Date {
    pub fn new(year: Option<i32>, month: i32, day: i32) -> Self {
        Self { start: ParsedTime::on(year, month, day), has_year: year.is_some() }
    }

    pub fn unread(has_year: bool) -> Self {
        Self { start: None, has_year }
    }
}

/// `2024-03-05`, `2024/3/5` or `2024 Mar 5`.
pub fn year_first(cursor: &mut Cursor, is_cell: bool) -> Option<Date> {
    cursor.skip_weekday();
    let year = cursor.number(4..=4)?;
    // Colons part a date only as in `2024:03:05-10:00:00`.
    let has_colons = matches!(cursor.0, [b':', _, _, b':', _, _, b'-' | b' ', _, _, b':', ..]);
    let separator = cursor.0.first().copied().filter(|byte| b"-/._ ".contains(byte) || has_colons);
    cursor.skip(separator.as_slice());
    if let Some(month) = cursor.attempt(Cursor::month) {
        return Some(Date::new(Some(year), month, cursor.number(1..=2)?));
    }
    let month = cursor.number(1..=2)?;
    let is_spaced = matches!(separator?, b' ' | b'_');
    if cursor.skip(separator.as_slice()) == 0 || (is_spaced && !is_likely(year, is_cell)) {
        return None;
    }
    Some(Date::new(Some(year), month, cursor.number(1..=2)?))
}

/// `2024-W10-2`, `2024-W10` or `2024-065`.
pub fn counted(cursor: &mut Cursor, is_cell: bool) -> Option<Date> {
    cursor.skip_weekday();
    let year = cursor.number(4..=4).filter(|&year| is_likely(year, is_cell))? as i16;
    let separator = cursor.one_of(b"-/. ")?;
    let date = if cursor.eat("W") {
        let week = cursor.number(2..=2)? as i8;
        let day = cursor.attempt(|cursor| cursor.one_of(b"-").and(cursor.number(1..=1)));
        let day = Weekday::from_monday_one_offset(day.unwrap_or(1) as i8);
        day.and_then(|day| ISOWeekDate::new(year, week, day)).map(ISOWeekDate::date)
    } else {
        let day = cursor.number(3..=3).filter(|_| separator == b'-')?;
        civil::date(year, 1, 1).with().day_of_year(day as i16).build()
    };
    Some(Date { start: date.ok().map(ParsedTime::on_date), has_year: true })
}

/// `2024-03` or `2024-Mar`, which stands for its first day.
pub fn month_alone(cursor: &mut Cursor, is_cell: bool) -> Option<Date> {
    let year = cursor.number(4..=4).filter(|&year| is_likely(year, is_cell))?;
    cursor.one_of(b"-")?;
    let month = cursor.attempt(Cursor::month).or_else(|| cursor.number(1..=2))?;
    (!cursor.0.starts_with(b"-")).then(|| Date::new(Some(year), month, 1))
}

fn is_likely(year: i32, is_cell: bool) -> bool {
    is_cell || LIKELY_YEARS.contains(&year)
}

/// Eight digits may be anything, so they must be a date of our times.
pub fn compact(cursor: &mut Cursor) -> Option<Date> {
    let (digits, rest) = cursor.0.split_first_chunk::<8>()?;
    let number = Cursor(digits).number(8..=8)?;
    let year = Some(number / 10_000).filter(|year| (1970..2100).contains(year))?;
    cursor.0 = rest;
    Some(Date::new(Some(year), number / 100 % 100, number % 100))
        .filter(|date| date.start.is_some())
}

/// `5 Mar`, as its month and day.
pub fn day_and_month(cursor: &mut Cursor) -> Option<(i32, i32)> {
    cursor.skip_weekday();
    let day = cursor.day()?;
    Some((cursor.month()?, day))
}

/// `Mar 5`
pub fn month_and_day(cursor: &mut Cursor) -> Option<(i32, i32)> {
    cursor.skip_weekday();
    Some((cursor.month()?, cursor.day()?))
}

pub fn day_first(cursor: &mut Cursor) -> Option<Date> {
    let (month, day) = day_and_month(cursor)?;
    Some(Date::new(Some(cursor.number(4..=4)?), month, day))
}

pub fn month_first(cursor: &mut Cursor) -> Option<Date> {
    let (month, day) = month_and_day(cursor)?;
    Some(Date::new(Some(cursor.number(4..=4)?), month, day))
}

/// Any of the usual dates with a year of four digits.
pub fn usual(cursor: &mut Cursor, is_cell: bool) -> Option<Date> {
    (cursor.attempt(|cursor| year_first(cursor, is_cell)))
        .or_else(|| cursor.attempt(day_first))
        .or_else(|| cursor.attempt(month_first))
}

/// `E0305 ` or `E20240305 `
pub fn glog(cursor: &mut Cursor) -> Option<Date> {
    cursor.one_of(b"IWEFDV")?;
    let digits = cursor.digits();
    let year = match digits.len() {
        4 => None,
        8 => Some(value_of(&digits[..4]) as i32),
        _ => return None,
    };
    cursor.one_of(b" ")?;
    let number = value_of(&digits[digits.len() - 4..]) as i32;
    Some(Date::new(year, number / 100, number % 100))
}

/// `03-05 `. The milliseconds after it tell it from the many who write the day first.
pub fn android(cursor: &mut Cursor) -> Option<Date> {
    let [_, _, b'-', _, _, b' ', _, _, b':', _, _, b':', _, _, b'.', ..] = cursor.0 else {
        return None;
    };
    let month = cursor.number(2..=2)?;
    cursor.eat("-");
    let day = cursor.number(2..=2)?;
    cursor.eat(" ");
    Some(Date::new(None, month, day))
}

/// `081109`, `09112008` or `0305/`: digits that can be a date in some order.
pub fn run_together(cursor: &mut Cursor) -> Option<Date> {
    let digits = cursor.digits();
    let short = match (digits.len(), cursor.0.first()?) {
        (6, b' ' | b'-' | b'_' | b'T') | (4, b'/') => digits,
        (8, _) if (1970..2100).contains(&value_of(&digits[4..])) => &digits[..4],
        _ => return None,
    };
    let pairs = || short.chunks(2).map(value_of);
    let fits = pairs().filter(|&pair| pair > 31).count() <= 1 && pairs().any(|pair| pair <= 12);
    fits.then(|| Date::unread(digits.len() > 4))
}

/// What can only be a date if a time of day follows, such as one in another language. With
/// `has_year`, one that ends in a year if it does not start with one.
pub fn foreign(cursor: &mut Cursor, has_year: bool) -> Option<Date> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    cursor.skip_weekday();
    let first = cursor.digits();
    match (first.len(), cursor.0) {
        // `March 2024`, as at the end of `the 5th of March 2024`
        (0, _) if has_year && Cursor(cursor.0).month().is_some() => {
            cursor.month();
        }
        // `2024065`
        (7, _) if LIKELY_YEARS.contains(&(value_of(&first[..4]) as i32)) => {
            return (1..=366).contains(&value_of(&first[4..])).then(|| Date::unread(true));
        }
        // `août 19`
        (0, _) => {
            let name = cursor.take(is_letter);
            if !(3..=5).contains(&name.len()) || name.iter().all(u8::is_ascii_uppercase) {
                return None;
            }
            cursor.eat(".");
            (1..=2).contains(&cursor.skip(b" ")).then_some(())?;
            cursor.number(1..=2)?;
        }
        // `19 août`, or the `3` of `3/2024`
        (1..=2, &[separator @ (b'-' | b'/' | b'.' | b' '), ..]) => {
            cursor.skip(&[separator, b' ']);
            cursor.eat("de ");
            if !(3..=12).contains(&cursor.take(is_letter).len()) {
                let year = cursor.number(4..=4).filter(|_| separator != b' ')?;
                return LIKELY_YEARS.contains(&year).then(|| Date::unread(true));
            }
        }
        // `2024年3月5日`, `2024. 3. 5.` or `2024.065`
        (4, [b'.' | b'/' | b'-' | b'_' | 0x80..=0xff, ..]) => {
            let is_mark = |byte: &u8| b"./-_".contains(byte) || !byte.is_ascii();
            let part = |cursor: &mut Cursor| {
                (!cursor.take(is_mark).is_empty()).then_some(())?;
                cursor.eat(" ");
                cursor.number(1..=3).filter(|_| !cursor.0.starts_with(b":"))
            };
            cursor.attempt(part).filter(|_| LIKELY_YEARS.contains(&(value_of(first) as i32)))?;
            cursor.attempt(part);
            cursor.take(|&byte| byte == b'.' || !byte.is_ascii());
            return Some(Date::unread(true));
        }
        _ => return None,
    }
    if has_year {
        cursor.skip(b"-/., ");
        cursor.eat("de ");
        cursor.number(2..=4).filter(|&year| !first.is_empty() || LIKELY_YEARS.contains(&year))?;
    }
    Some(Date::unread(has_year))
}
