//! Text that is a time and nothing else.

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;

use super::cursor::Cursor;
use super::grammar::{self, Found, Grammar, Style};
use super::parsed::{Detail, ParsedTime};

const NANOSECONDS: i128 = 1_000_000_000;

/// Unix time and a time of day alone are not among the spellings here.
#[inline(never)]
pub fn parse(grammar: &Grammar, text: &[u8]) -> Option<ParsedTime> {
    let text = grammar::without_second_date(text);
    parse_in_any_style(grammar, text).map(|(_, time)| time).or_else(|| rare_iso(text))
}

/// The styles that take all of `text` agree on its time, but for those that need an order.
#[inline(always)]
pub fn parse_in_any_style(grammar: &Grammar, text: &[u8]) -> Option<(Style, ParsedTime)> {
    let likely = match grammar.order {
        Some(_) => &[Style::BareDate, Style::Ambiguous],
        None => grammar.usual_style.as_slice(),
    };
    likely.iter().chain(&Style::ALL).find_map(|&style| {
        let found = grammar.read(style, text).filter(|_| style != Style::Epoch)?;
        let time = found.time.filter(|_| found.detail != Detail::Clock && is_whole(found, text))?;
        Some((style, time))
    })
}

/// Whether what `text` has after the time that was `found` says nothing more.
pub fn is_whole(found: Found, text: &[u8]) -> bool {
    let mut cursor = Cursor(&text[found.len..]);
    if found.detail == Detail::Day {
        cursor.skip(b" ,:T_");
    }
    // After an offset, Go and JavaScript name its zone, and Go may add a reading of another clock.
    if found.has_offset() && cursor.eat(" ") {
        if let [b'(', .., b')'] = cursor.0 {
            return true;
        }
        let name = cursor.take(u8::is_ascii_alphabetic).len();
        let is_named = (3..=5).contains(&name) || (name == 0 && cursor.offset().is_some());
        return is_named && (cursor.0.is_empty() || cursor.eat(" m="));
    }
    cursor.0.is_empty()
}

/// What else ISO 8601 and RFC 9557 allow, such as years of six digits and offsets with seconds.
fn rare_iso(text: &[u8]) -> Option<ParsedTime> {
    static ISO: DateTimeParser = DateTimeParser::new();
    let pieces = ISO.parse_pieces(text).ok()?;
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
            Mar 5, 2024 12 AM|2024-03-05 01:00 CET|2024-03-04 19:00 America/New_York|\
            2024-03-05 01:00:00 +0100 CET m=+0.25|2024-03-05T01:00[Europe/Paris]|20240305-00:0:0:0|\
            Tue Mar 05 2024 01:00:00 GMT+0100 (Central European Time)|2024-03-05-00.00.00|\
            2024-03-05, |12:00 AM, 5 March 2024";
        for text in days.split('|') {
            assert_eq!(read(text), Some(Instant::from_secs(1_709_596_800)), "{text}");
        }
        assert!(read("9999-12-31T23:59:59") > read("9999-12-31"));
    }

    #[test]
    fn spellings_with_two_meanings_or_none() {
        let texts = "03/04/2024|31.01.2024|5 Mar 24|2024-02-30|45356|2024|2024.5|Mar 5|10:00:00|\
            2024-03-05 10:00 CST|2024-03-05 10:00 +01:60|2024/03/05 10:00:61|\
            2024-03-05-05:00|2024-03-05 10:00+00 BC|2024/03/05 10:00:00.0000000001";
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
