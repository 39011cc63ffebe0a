//! `--date-format`: a `strptime` pattern.

mod fast;

use std::sync::Arc;

use fast::Layout;
use jiff::civil::{Date, Weekday};
use jiff::fmt::strtime::{self, BrokenDownTime, Meridiem};
use jiff::tz::{Offset, TimeZone};

use super::parsed::{DatePart, LEAP_YEAR, LEAP_YEAR_START, ParsedTime};
use super::whole;
use super::year::Year;
use crate::error::{Error, Result, printable, quoted};
use crate::memory::Span;

/// A pattern that is known to work.
#[derive(Debug)]
pub struct Pattern {
    text: String,
    layout: Option<Layout>,
    year: Option<Arc<Year>>,
    /// A pattern such as `%Y-%d-%m` gives standard dates another meaning.
    pub overrides_standard: bool,
}

impl Pattern {
    pub(super) fn new(text: &str, year: Option<Arc<Year>>) -> Result<Self> {
        let wrong = |cause: &str| {
            let cause = printable(cause.as_bytes(), 200);
            Error::usage(format!("--date-format {} cannot be used: {cause}", quoted(text)))
                .note("write it like '%d/%m/%Y %H:%M:%S'")
        };
        // jiff would let `%y` overwrite the century.
        let text = text.replace("%C%y", "%Y");
        if text.contains("%C") && text.contains("%y") {
            return Err(wrong("%C must stand right before %y"));
        }
        let example = jiff::civil::date(2001, 2, 3).at(4, 5, 6, 7).to_zoned_datetime(TimeZone::UTC);
        let example = example.and_then(|time| strtime::format(&text, &time));
        let example = example.map_err(|error| wrong(&error.to_string()))?;
        BrokenDownTime::parse(&text, &example).map_err(|error| wrong(&error.to_string()))?;
        let layout = Layout::new(&text);
        let mut pattern = Self { text, layout, year, overrides_standard: false };
        let parsed = pattern.parse_prefix_plain(example.as_bytes());
        let Some((parsed, _)) = parsed.filter(|_| example != pattern.text) else {
            return Err(wrong("it does not give a date or a time"));
        };
        let moment = |time: ParsedTime| (time.day, time.second, time.nanosecond);
        pattern.overrides_standard = whole::parse_plain(example.as_bytes())
            .is_some_and(|standard| moment(standard) != moment(parsed));
        Ok(pattern)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn parse(&self, text: &[u8]) -> Option<ParsedTime> {
        let (time, len) = self.parse_prefix(text)?;
        (len == text.len()).then_some(time)
    }

    /// Like [`Self::parse`], but it declines what the fast path does.
    #[inline(always)]
    pub fn parse_fast(&self, text: Span) -> Option<ParsedTime> {
        let (time, len) = self.layout.as_ref()?.parse_prefix(text)?;
        (len == text.len()).then_some(time)
    }

    /// The time that `text` starts with, and its length.
    #[inline]
    pub fn parse_prefix(&self, text: &[u8]) -> Option<(ParsedTime, usize)> {
        let fast = self.layout.as_ref().and_then(|layout| layout.parse_prefix(text.into()));
        fast.or_else(|| self.parse_prefix_plain(text))
    }

    /// Panics if the fast path takes `text` and gives another time.
    #[cfg(any(test, fuzzing))]
    pub fn compare_twins(&self, text: &[u8]) {
        let (fast, plain) = (self.parse_prefix(text), self.parse_prefix_plain(text));
        assert_eq!(fast, plain, "{:?}: {}", self.text, text.escape_ascii());
    }

    #[inline(never)]
    fn parse_prefix_plain(&self, text: &[u8]) -> Option<(ParsedTime, usize)> {
        let (mut fields, len) = BrokenDownTime::parse_prefix(&self.text, text).ok()?;
        if let Some(timestamp) = fields.timestamp() {
            let seconds = timestamp.as_second();
            let fraction = fields.subsec_nanosecond().unwrap_or(0);
            let is_negative = seconds < 0 || (seconds == 0 && text.starts_with(b"-"));
            if is_negative && fraction > 0 {
                return Some((ParsedTime::from_epoch(seconds - 1, 1_000_000_000 - fraction), len));
            }
            return Some((ParsedTime::from_epoch(seconds, fraction), len));
        }
        // Ignoring the name of a zone would be a misread.
        if fields.iana_time_zone().is_some() && fields.offset().is_none() {
            return None;
        }
        let date = self.date(&mut fields)?;
        let clock = fields.to_time().ok()?;
        let time = match (fields.hour(), fields.meridiem()) {
            (Some(_), _) => date.at_time(clock)?,
            (None, Some(Meridiem::PM)) => date.at(12, 0, 0, 0)?,
            (None, _) => date,
        };
        Some((time.with_offset(fields.offset().map(Offset::seconds)), len))
    }

    /// Logs often leave out the year, or the whole date.
    fn date(&self, fields: &mut BrokenDownTime) -> Option<ParsedTime> {
        let weeks = [fields.iso_week(), fields.sunday_based_week(), fields.monday_based_week()];
        if fields.day_of_year().is_some() || weeks.iter().any(Option::is_some) {
            return self.counted_date(fields);
        }
        if fields.iso_week_year().is_some() && fields.year().is_none() {
            return None;
        }
        match (fields.year(), fields.month(), fields.day(), fields.weekday()) {
            (None, None, None, None) => Some(ParsedTime::NO_DATE),
            (None, None, None, Some(weekday)) => Some(self.lone_weekday(weekday)),
            // "A Tuesday in March" is no date.
            (_, _, None, Some(_)) => None,
            (Some(year), month, day, _) => {
                let date = Date::new(year, month.unwrap_or(1), day.unwrap_or(1));
                Some(ParsedTime::on_date(date.ok()?))
            }
            (None, month, day, _) => {
                ParsedTime::on(None, month.unwrap_or(1).into(), day.unwrap_or(1).into())
            }
        }
    }

    /// A date by its week or its day of the year. Which month that is depends on the year.
    fn counted_date(&self, fields: &mut BrokenDownTime) -> Option<ParsedTime> {
        if fields.year().is_some() || fields.iso_week_year().is_some() {
            return Some(ParsedTime::on_date(fields.to_date().ok()?));
        }
        if fields.day_of_year().is_some() {
            fields.set_weekday(None);
        }
        let mut date_in = |year: i32| {
            fields.set_year(Some(year as i16)).ok()?;
            fields.to_date().ok()
        };
        let Some(year) = &self.year else {
            let day = ParsedTime::on_date(date_in(LEAP_YEAR)?).day;
            return Some(ParsedTime::midnight(day, DatePart::WithoutYear));
        };
        let date = date_in(year.year).filter(|date| i32::from(date.month()) >= year.first_month);
        let next = || date_in(year.year + 1).filter(|_| year.first_month > 1);
        Some(ParsedTime::on_date(date.or_else(next)?))
    }

    /// The week starts on Monday, but `%w` counts from Sunday.
    fn lone_weekday(&self, weekday: Weekday) -> ParsedTime {
        let first = if self.text.contains("%w") { Weekday::Sunday } else { Weekday::Monday };
        ParsedTime::midnight(LEAP_YEAR_START + i32::from(weekday.since(first)), DatePart::Absent)
    }
}

#[cfg(test)]
mod tests {
    use crate::time::{Instant, TimeSettings};

    fn with(pattern: &str, text: &str) -> Option<Instant> {
        Some(TimeSettings::new(Some(pattern), None, None).unwrap().read(text.as_bytes())?.0)
    }

    fn utc(text: &str) -> Option<Instant> {
        Some(text.parse::<jiff::Timestamp>().unwrap().as_duration())
    }

    #[test]
    fn a_pattern_reads_the_rest() {
        assert_eq!(with("%d/%m/%Y", "03/04/2024"), utc("2024-04-03T00:00Z"));
        assert_eq!(with("%d/%m/%Y", "2024-04-03"), utc("2024-04-03T00:00Z"));
        assert_eq!(with("%d/%m/%Y", "1709596800"), None);
        assert_eq!(with("%Y-%d-%m", "2024-04-13"), None);
        assert_eq!(with("%b %e %H:%M:%S", "Feb 29 10:00:00"), utc("2000-02-29T10:00Z"));
        assert_eq!(with("%m/%d/%Y %I:%M %p", "3/5/2024 1:30 PM"), utc("2024-03-05T13:30Z"));
        assert_eq!(with("%d.%m.%Y %T", "31.12.2016 23:59:60"), utc("2016-12-31T23:59:59Z"));
        for pattern in ["%!", "dd/mm/yyyy", "%a %b", "%y %C"] {
            assert!(TimeSettings::new(Some(pattern), None, None).is_err(), "{pattern}");
        }
    }

    #[test]
    fn no_field_is_dropped() {
        assert_eq!(with("%s%.f", "1709596800.25"), utc("2024-03-05T00:00:00.25Z"));
        assert_eq!(with("%s%.f", "-1.25"), Some(Instant::from_millis(-1250)));
        assert_eq!(with("%s%.f", "-0.25"), Some(Instant::from_millis(-250)));
        assert_eq!(with("%d.%m.%C%y", "05.03.1950"), utc("1950-03-05T00:00Z"));
        assert_eq!(with("%F %p", "2024-03-05 PM"), utc("2024-03-05T12:00Z"));
        assert!(["Mon 23:00", "Tue 01:00", "Sun 00:00"].map(|day| with("%a %R", day)).is_sorted());
        assert!(with("%w", "0") < with("%w", "1"));
    }

    #[test]
    fn a_day_of_the_year_is_counted_in_the_year_given() {
        let settings = TimeSettings::new(Some("%j"), None, Some("2022-12")).unwrap();
        assert_eq!(settings.read(b"060").map(|read| read.0), utc("2023-03-01T00:00Z"));
        assert_eq!(settings.read(b"365").map(|read| read.0), utc("2022-12-31T00:00Z"));
    }
}
