//! Text that is a time and nothing else, in the spellings that have one meaning: the year has four
//! digits, and either comes first or goes with a month's name.

use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;

use super::cursor::{Cursor, hour_of_day};
use super::parsed::{ClockPart, DAY, ParsedTime};

const NANOSECONDS: i128 = 1_000_000_000;

#[inline(never)]
pub fn parse_plain(text: &[u8]) -> Option<ParsedTime> {
    static ISO: DateTimeParser = DateTimeParser::new();
    let Ok(pieces) = ISO.parse_pieces(text) else {
        let mut cursor = Cursor(text);
        return date_and_time(&mut cursor).filter(|_| cursor.0.is_empty());
    };
    let offset = pieces.to_numeric_offset().map(Offset::seconds);
    // Ignoring the name of a zone would be a misread.
    if offset.is_none() && pieces.time_zone_annotation().is_some() {
        return None;
    }
    // The pieces have such an offset rounded to a second.
    if offset.is_some() && ends_in_fraction(text) {
        let nanoseconds = ISO.parse_timestamp(text).ok()?.as_nanosecond();
        let seconds = nanoseconds.div_euclid(NANOSECONDS) as i64;
        return Some(ParsedTime::from_epoch(seconds, nanoseconds.rem_euclid(NANOSECONDS) as i32));
    }
    let date = ParsedTime::on_date(pieces.date());
    match pieces.time() {
        Some(time) => Some(date.at_time(time)?.with_offset(offset)),
        None => Some(date),
    }
}

/// What follows in brackets does not count.
fn ends_in_fraction(text: &[u8]) -> bool {
    let time = text.split(|&byte| byte == b'[').next().unwrap_or(text);
    matches!(time.iter().rfind(|byte| !byte.is_ascii_digit()), Some(b'.' | b','))
}

fn date_and_time(cursor: &mut Cursor) -> Option<ParsedTime> {
    cursor.skip_weekday();
    let date = (cursor.attempt(year_first))
        .or_else(|| cursor.attempt(day_first))
        .or_else(|| cursor.attempt(month_first));
    let Some(date) = date else { return year_last(cursor) };
    cursor.skip(b" ,:T_");
    if cursor.0.is_empty() {
        return Some(date);
    }
    // ISO 8601 calls the end of a day 24:00.
    let time = if cursor.eat_any(&["24:00:00", "24:00"]) {
        ParsedTime { second: DAY, clock: ClockPart::Local, ..date }
    } else {
        clock(cursor, date)?
    };
    Some(time.with_offset(cursor.attempt(offset)))
}

/// As `date` writes it, `Mar  5 10:00:00 UTC 2024`, or as syslog does, without the year.
fn year_last(cursor: &mut Cursor) -> Option<ParsedTime> {
    let month = cursor.month()?;
    let day = cursor.day()?;
    let time = clock(cursor, ParsedTime::NO_DATE)?.with_offset(cursor.attempt(offset));
    cursor.skip(b" ");
    let year = if cursor.0.is_empty() { None } else { Some(cursor.number(4..=4)?) };
    let date = ParsedTime::on(year, month, day)?;
    Some(ParsedTime { day: date.day, date: date.date, ..time })
}

fn year_first(cursor: &mut Cursor) -> Option<ParsedTime> {
    let year = cursor.number(4..=4)?;
    let separator = *cursor.0.first().filter(|byte| b"-/. ".contains(byte))?;
    cursor.skip(&[separator]);
    if cursor.eat("W") {
        let week = cursor.number(2..=2)?;
        let day = if cursor.eat("-") { cursor.number(1..=1)? } else { 1 };
        let day = Weekday::from_monday_one_offset(day as i8).ok()?;
        let date = ISOWeekDate::new(year as i16, week as i8, day).ok()?;
        return Some(ParsedTime::on_date(date.date()));
    }
    if separator == b'-'
        && let Some(day) = cursor.attempt(|cursor| cursor.number(3..=3))
    {
        let date = Date::new(year as i16, 1, 1).ok()?.with().day_of_year(day as i16).build();
        return Some(ParsedTime::on_date(date.ok()?));
    }
    let month = cursor.attempt(|cursor| cursor.number(1..=2)).or_else(|| cursor.month())?;
    let is_month_alone = cursor.0.is_empty() && separator == b'-';
    cursor.skip(&[separator]);
    ParsedTime::on(Some(year), month, if is_month_alone { 1 } else { cursor.number(1..=2)? })
}

fn day_first(cursor: &mut Cursor) -> Option<ParsedTime> {
    let day = cursor.day()?;
    let month = cursor.month()?;
    ParsedTime::on(Some(cursor.number(4..=4)?), month, day)
}

fn month_first(cursor: &mut Cursor) -> Option<ParsedTime> {
    let month = cursor.month()?;
    let day = cursor.day()?;
    ParsedTime::on(Some(cursor.number(4..=4)?), month, day)
}

fn clock(cursor: &mut Cursor, date: ParsedTime) -> Option<ParsedTime> {
    let mut hour = cursor.number(1..=2)?;
    let has_minutes = cursor.eat(":");
    let minute = if has_minutes { cursor.number(2..=2)? } else { 0 };
    let mut second = 0;
    let mut nanosecond = 0;
    if cursor.eat(":") {
        second = cursor.number(2..=2)?;
        if cursor.one_of(b".,").is_some() {
            nanosecond = cursor.nanoseconds();
            // Rounding would make different instants equal.
            if cursor.digits().iter().any(|&digit| digit != b'0') {
                return None;
            }
        }
    }
    cursor.skip(b" ");
    match cursor.meridiem() {
        Some(meridiem) => hour = hour_of_day(hour, meridiem)?,
        None if has_minutes => {}
        None => return None,
    }
    date.at(hour, minute, second, nanosecond)
}

/// In seconds east of UTC.
pub fn offset(cursor: &mut Cursor) -> Option<i32> {
    cursor.skip(b" ");
    let is_named = cursor.eat_any(&["Z", "UTC", "GMT"]);
    let Some(sign) = cursor.sign() else { return is_named.then_some(0) };
    let (hours, minutes) = match cursor.attempt(|cursor| cursor.number(4..=4)) {
        Some(both) => (both / 100, both % 100),
        None => (cursor.number(1..=2)?, if cursor.eat(":") { cursor.number(2..=2)? } else { 0 }),
    };
    (hours < 26 && minutes < 60).then_some(sign * (3600 * hours + 60 * minutes))
}

#[cfg(test)]
mod tests {
    use crate::time::{Instant, TimeSettings};

    fn read(text: &str) -> Option<Instant> {
        Some(TimeSettings::default().read(text.as_bytes())?.0)
    }

    #[test]
    fn spellings_with_one_meaning() {
        let days = "2024-03-05|20240305|2024/03/05|2024.3.5|2024-3-5|5 Mar 2024|05-MAR-2024|\
            5th March, 2024|Mar 5, 2024|March 5 2024|Tue, 5 Mar 2024|2024-W10-2|2024-065|\
            2024-03-04 19:00:00 -0500|2024/03/05 12:00 AM|Mon, 04 Mar 2024 23:00:00 -0100|\
            05/Mar/2024:05:30:00 +0530|2024-03-05 00:00:00,000 UTC|2024-03-05t00:00z|\
            2024-03-04T24:00:00Z|Tue Mar  5 00:00:00 UTC 2024|Mon Mar 4 23:00:00 -0100 2024|\
            Mar 5, 2024 12 AM";
        for text in days.split('|') {
            assert_eq!(read(text), Some(Instant::from_secs(1_709_596_800)), "{text}");
        }
        assert!(read("9999-12-31T23:59:59") > read("9999-12-31"));
    }

    #[test]
    fn spellings_with_two_meanings_or_none() {
        let texts = "03/04/2024|31.01.2024|5 Mar 24|2024-02-30|45356|2024|2024.5|Mar 5|10:00:00|\
            2024-03-05 10:00 EST|2024-03-05 10:00 +01:60|2024/03/05 10:00:61";
        for text in texts.split('|') {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_leap_second_is_second_59() {
        let texts = "2016-12-31T23:59:60Z|2016/12/31 23:59:60|31/Dec/2016:23:59:60 +0000|\
            Sat Dec 31 23:59:60 2016|Dec 31, 2016 11:59:60 PM";
        for text in texts.split('|') {
            assert_eq!(read(text), Some(Instant::from_secs(1_483_228_799)), "{text}");
        }
    }
}
