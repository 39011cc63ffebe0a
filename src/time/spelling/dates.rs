//! The plain reader of each style.

use super::clock::Clock;
use super::{Style, Suffixes};
use crate::time::cursor::{Cursor, value_of};
use crate::time::epoch;
use crate::time::parsed::ParsedTime;

/// As written: the calendar may lack it.
#[derive(Clone, Copy)]
struct Date {
    year: Option<i32>,
    month: i32,
    day: i32,
}

impl Date {
    fn at(self, clock: Clock) -> Option<ParsedTime> {
        clock.on(ParsedTime::on(self.year, self.month, self.day)?)
    }
}

/// Gives `None` if the text has another shape, and `Some(None)` if it has the shape but is no time.
pub fn read(style: Style, cursor: &mut Cursor, suffixes: Suffixes) -> Option<Option<ParsedTime>> {
    let clock = |cursor: &mut Cursor| Clock::read(cursor, b':', suffixes);
    let time = match style {
        Style::YearFirst => {
            let date = year_first(cursor)?;
            let is_joined = matches!(gap(cursor)?, b"-" | b"_" | b"T" | b" ");
            let dotted = |cursor: &mut Cursor| Clock::read(cursor, b'.', suffixes);
            date.at(cursor.attempt(clock).or_else(|| dotted(cursor).filter(|_| is_joined))?)
        }
        Style::Compact => {
            let date = compact(cursor)?;
            gap(cursor);
            date.at(cursor.attempt(clock).or_else(|| Clock::read_compact(cursor, suffixes))?)
        }
        Style::DayFirst => {
            let date = day_first(cursor)?;
            gap(cursor)?;
            date.at(clock(cursor)?)
        }
        Style::MonthFirst => {
            let date = month_first(cursor)?;
            gap(cursor)?;
            date.at(clock(cursor)?)
        }
        Style::YearLast => {
            let date = month_and_day(cursor)?;
            let clock = Clock::read(cursor, b':', Suffixes::ALL)?;
            cursor.skip(b" ");
            // A zone whose name has several meanings.
            cursor.take(u8::is_ascii_uppercase);
            cursor.skip(b" ");
            let year = cursor.number(4..=4).filter(|year| (1970..2100).contains(year))?;
            Date { year: Some(year), ..date }.at(clock)
        }
        Style::Syslog => month_and_day(cursor)?.at(clock(cursor)?),
        Style::DayAndMonth => day_and_month(cursor)?.at(clock(cursor)?),
        Style::Glog => glog(cursor)?.at(clock(cursor)?),
        Style::Android => android(cursor)?.at(clock(cursor)?),
        Style::Ambiguous => {
            ambiguous(cursor, suffixes)?;
            None
        }
        Style::TimeOfDay => {
            let time = clock(cursor)?.on(ParsedTime::NO_DATE)?;
            Some(ends_here(*cursor).then_some(time)?)
        }
        Style::DateAlone => {
            let date = (cursor.attempt(year_first))
                .or_else(|| cursor.attempt(day_first))
                .or_else(|| month_first(cursor))?;
            let time = ParsedTime::on(date.year, date.month, date.day)?;
            Some(ends_here(*cursor).then_some(time)?)
        }
        Style::Epoch => {
            // From 2001 to 2065. Other numbers of this length are seldom times.
            cursor.0.first().filter(|digit| matches!(digit, b'1' | b'2'))?;
            let time = epoch::read(cursor)?;
            Some(cursor.is_at_word_end().then_some(time)?)
        }
    };
    Some(time)
}

/// Whether what was read is not the start of a longer word, an address or a version.
fn ends_here(cursor: Cursor) -> bool {
    cursor.is_at_word_end() && !matches!(cursor.0, [b':' | b'.', b'0'..=b'9', ..])
}

/// What stands between a date and its time of day.
fn gap<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let start = cursor.0;
    if !cursor.eat_any(&[" at ", " time=", "\u{a0}"])
        && !(1..=4).contains(&cursor.skip(b" \tT_-:,;|@/[]\""))
    {
        return None;
    }
    Some(&start[..start.len() - cursor.0.len()])
}

fn year_first(cursor: &mut Cursor) -> Option<Date> {
    cursor.skip_weekday();
    let year = Some(cursor.number(4..=4)?);
    let separator = cursor.one_of(b"-/. ")?;
    if let Some(month) = cursor.attempt(Cursor::month) {
        return Some(Date { year, month, day: cursor.number(1..=2)? });
    }
    let month = cursor.number(1..=2).filter(|_| separator != b' ')?;
    cursor.one_of(&[separator])?;
    Some(Date { year, month, day: cursor.number(1..=2)? })
}

/// Eight digits may be anything, so they must be a date of our times.
fn compact(cursor: &mut Cursor) -> Option<Date> {
    let (digits, rest) = cursor.0.split_first_chunk::<8>()?;
    let number =
        Cursor(digits).number(8..=8).filter(|number| (1970..2100).contains(&(number / 10_000)))?;
    let date = Date { year: Some(number / 10_000), month: number / 100 % 100, day: number % 100 };
    ParsedTime::on(date.year, date.month, date.day)?;
    cursor.0 = rest;
    Some(date)
}

fn day_and_month(cursor: &mut Cursor) -> Option<Date> {
    cursor.skip_weekday();
    let day = cursor.day()?;
    Some(Date { year: None, month: cursor.month()?, day })
}

fn month_and_day(cursor: &mut Cursor) -> Option<Date> {
    cursor.skip_weekday();
    let month = cursor.month()?;
    Some(Date { year: None, month, day: cursor.day()? })
}

fn day_first(cursor: &mut Cursor) -> Option<Date> {
    let date = day_and_month(cursor)?;
    Some(Date { year: Some(cursor.number(4..=4)?), ..date })
}

fn month_first(cursor: &mut Cursor) -> Option<Date> {
    let date = month_and_day(cursor)?;
    Some(Date { year: Some(cursor.number(4..=4)?), ..date })
}

fn glog(cursor: &mut Cursor) -> Option<Date> {
    cursor.one_of(b"IWEFDV")?;
    let digits = cursor.digits();
    let year = match digits.len() {
        4 => None,
        8 => Some(value_of(&digits[..4]) as i32),
        _ => return None,
    };
    cursor.one_of(b" ")?;
    let number = value_of(&digits[digits.len() - 4..]) as i32;
    Some(Date { year, month: number / 100, day: number % 100 })
}

/// The milliseconds tell it from the many who write the day first.
fn android(cursor: &mut Cursor) -> Option<Date> {
    let [_, _, b'-', _, _, b' ', _, _, b':', _, _, b':', _, _, b'.', ..] = cursor.0 else {
        return None;
    };
    let month = cursor.number(2..=2)?;
    cursor.eat("-");
    let day = cursor.number(2..=2)?;
    cursor.eat(" ");
    Some(Date { year: None, month, day })
}

/// A time of day after what can only be a date. Reading the time of day alone would be a misread.
fn ambiguous(cursor: &mut Cursor, suffixes: Suffixes) -> Option<Clock> {
    let clock = |cursor: &mut Cursor| {
        gap(cursor)?;
        Clock::read(cursor, b':', suffixes).filter(|clock| clock.on(ParsedTime::NO_DATE).is_some())
    };
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    cursor.skip_weekday();
    let first = cursor.digits();
    match (first.len(), cursor.0) {
        // A month in another language, and the day.
        (0, _) => {
            let name = cursor.take(is_letter);
            if !(3..=5).contains(&name.len()) || name.iter().all(u8::is_ascii_uppercase) {
                return None;
            }
            cursor.eat(".");
            cursor.one_of(b" ")?;
            cursor.eat(" ");
            cursor.number(1..=2)?;
        }
        // `081109 203615`, or `0305/100002`.
        (6, [b' ' | b'-' | b'_' | b'T', ..]) | (4, [b'/', ..]) => {
            let pairs = || first.chunks(2).map(value_of);
            if pairs().filter(|&pair| pair > 31).count() > 1 || pairs().all(|pair| pair > 12) {
                return None;
            }
            return cursor.attempt(clock).or_else(|| {
                cursor.0 = &cursor.0[1..];
                Clock::read_compact(cursor, suffixes)
            });
        }
        // `2024年3月5日`
        (4, [0x80..=0xff, ..]) => {
            cursor.take(|byte| byte.is_ascii_digit() || !byte.is_ascii());
        }
        (1..=2, &[separator @ (b'-' | b'/' | b'.' | b' '), ..]) => {
            cursor.skip(&[separator, b' ']);
            if !(3..=12).contains(&cursor.take(is_letter).len()) {
                cursor.number(1..=2).filter(|_| separator != b' ')?;
            }
            if let Some(clock) = cursor.attempt(clock) {
                return Some(clock);
            }
            cursor.skip(&[separator, b'.', b' ']);
            cursor.number(2..=4)?;
        }
        _ => return None,
    }
    clock(cursor)
}
