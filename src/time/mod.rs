//! Reading dates and times, in any spelling that has one meaning.

mod facts;
mod fast;
mod spelling;

pub use facts::TimeFacts;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;

use crate::error::{Error, Result, quoted};

/// Time since 1970 in UTC. jiff's `Timestamp` stops a day short of the common `9999-12-31`.
pub type Instant = SignedDuration;

/// A `strptime` pattern that is known to work.
#[derive(Clone, Debug)]
pub struct DateFormat {
    pattern: String,
    /// A pattern such as `%Y-%d-%m` gives standard dates another meaning.
    overrides_standard: bool,
}

impl DateFormat {
    pub fn new(pattern: &str) -> Result<Self> {
        let wrong = |cause: String| {
            Error::usage(format!("--date-format {} cannot be used: {cause}", quoted(pattern)))
                .note("write it like '%d/%m/%Y %H:%M:%S'")
        };
        let sample =
            jiff::civil::date(2001, 2, 3).at(4, 5, 6, 7).to_zoned_datetime(jiff::tz::TimeZone::UTC);
        let text = sample.and_then(|it| jiff::fmt::strtime::format(pattern, &it));
        let text = text.map_err(|error| wrong(error.to_string()))?;
        BrokenDownTime::parse(pattern, &text).map_err(|error| wrong(error.to_string()))?;
        let mut format = Self { pattern: pattern.into(), overrides_standard: false };
        let parsed = format.parse(text.as_bytes()).filter(|_| text != pattern);
        let parsed = parsed.ok_or_else(|| wrong("it does not give a date or a time".into()))?;
        format.overrides_standard = parse_standard(text.as_bytes()).is_some_and(|it| it != parsed);
        Ok(format)
    }

    /// Logs often leave out the year, or the whole date. What is left out is the same for all.
    fn parse(&self, text: &[u8]) -> Option<Instant> {
        let mut parts = BrokenDownTime::parse(&self.pattern, text).ok()?;
        if let Some(timestamp) = parts.timestamp() {
            return Some(timestamp.as_duration());
        }
        if parts.year().is_none() && parts.iso_week_year().is_none() {
            parts.set_year(Some(2000)).ok()?;
        }
        let weeks = [parts.iso_week(), parts.sunday_based_week(), parts.monday_based_week()];
        let date = if parts.day_of_year().is_some() || weeks.iter().any(Option::is_some) {
            parts.to_date().ok()?
        } else {
            Date::new(parts.year()?, parts.month().unwrap_or(1), parts.day().unwrap_or(1)).ok()?
        };
        // Zone names would need a database, and ignoring one would be a misread.
        let zoned = parts.iana_time_zone().is_some() && parts.offset().is_none();
        let time = parts.to_time().ok().filter(|_| !zoned)?;
        Some(instant(date.to_datetime(time), parts.offset()))
    }
}

pub fn parse(text: &[u8], format: Option<&DateFormat>) -> Option<Instant> {
    match format {
        Some(format) if format.overrides_standard => format.parse(text),
        Some(format) => format.parse(text).or_else(|| parse_standard(text)),
        None => parse_standard(text),
    }
}

fn instant(local: DateTime, offset: Option<Offset>) -> Instant {
    let since_1970 = local.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0));
    since_1970 - SignedDuration::from_secs(offset.map_or(0, Offset::seconds).into())
}

fn parse_standard(text: &[u8]) -> Option<Instant> {
    fast::parse(text).or_else(|| parse_plainly(text))
}

#[inline(never)]
fn parse_plainly(text: &[u8]) -> Option<Instant> {
    static ISO: DateTimeParser = DateTimeParser::new();
    let Ok(pieces) = ISO.parse_pieces(text) else {
        return spelling::parse(text).map(|(local, offset)| instant(local, Some(offset)));
    };
    let offset = pieces.to_numeric_offset();
    let zone_without_offset = offset.is_none() && pieces.time_zone_annotation().is_some();
    (!zone_without_offset)
        .then(|| instant(pieces.date().to_datetime(pieces.time().unwrap_or_default()), offset))
}

/// Panics if the fast path takes `text` and gives another instant. Returns whether it took it.
#[cfg(any(test, fuzzing))]
pub fn compare_twins(text: &[u8]) -> bool {
    let (fast, plain) = (fast::parse(text), parse_plainly(text));
    assert!(fast.is_none() || fast == plain, "{}", text.escape_ascii());
    fast.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<Instant> {
        parse(text.as_bytes(), None)
    }

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(13);
        let mut is_taken = |_: &usize| {
            let year = if rng.bool() { rng.u16(..10_000) } else { 100 * rng.u16(..100) };
            let mut text = format!("{year:04}-{:02}-{:02}", rng.u8(..14), rng.u8(..33));
            if rng.u8(..5) > 0 {
                text += &format!("T{:02}:{:02}:{:02}", rng.u8(..25), rng.u8(..61), rng.u8(..61));
                text += &".0123456789"[..rng.usize(..12) * rng.usize(..2)];
                text += ["", "Z", "+05:30", "-23:59", "-00:00"][rng.usize(..5)];
            }
            let mut text = text.into_bytes();
            if let Some(byte) = text.get_mut(rng.usize(..100)) {
                *byte = b"09/:- .Z"[rng.usize(..8)];
            }
            compare_twins(&text)
        };
        assert!((0..30_000).filter(&mut is_taken).count() > 10_000);
    }

    #[test]
    fn spellings_with_one_meaning() {
        let midnight = Some(SignedDuration::from_secs(1_709_596_800));
        let days = "2024-03-05|20240305|2024/03/05|2024.3.5|2024-3-5|5 Mar 2024|05-MAR-2024|5th March, 2024|Mar 5, 2024|\
            March 5 2024|Tue, 5 Mar 2024|2024-W10-2|2024-065|2024-03-04 19:00:00 -0500|2024/03/05 12:00 AM|\
            Mon, 04 Mar 2024 23:00:00 -0100|05/Mar/2024:05:30:00 +0530|2024-03-05 00:00:00,000 UTC|2024-03-05t00:00z|\
            2024-03-04T24:00:00Z|Tue Mar  5 00:00:00 UTC 2024|Mon Mar 4 23:00:00 -0100 2024|Mar 5, 2024 12 AM";
        days.split('|').for_each(|text| assert_eq!(read(text), midnight, "{text}"));
        assert!(read("9999-12-31T23:59:59") > read("9999-12-31"));
    }

    #[test]
    fn spellings_with_two_meanings_or_none() {
        for text in [
            "03/04/2024",
            "31.01.2024",
            "5 Mar 24",
            "2024-02-30",
            "45356",
            "2024",
            "2024.5",
            "2024-03-05 10:00 EST",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_format_reads_the_rest() {
        let with =
            |pattern, text: &str| parse(text.as_bytes(), Some(&DateFormat::new(pattern).unwrap()));
        assert_eq!(with("%d/%m/%Y", "03/04/2024"), read("2024-04-03"));
        assert_eq!(with("%d/%m/%Y", "2024-04-03"), read("2024-04-03"));
        assert_eq!(with("%Y-%d-%m", "2024-04-13"), None);
        assert_eq!(with("%b %e %H:%M:%S", "Feb 29 10:00:00"), read("2000-02-29T10:00"));
        assert_eq!(with("%m/%d/%Y %I:%M %p", "3/5/2024 1:30 PM"), read("2024-03-05T13:30"));
        assert_eq!(with("%s", "1709596800"), read("2024-03-05"));
        assert!(DateFormat::new("%!").is_err() && DateFormat::new("dd/mm/yyyy").is_err());
    }
}
