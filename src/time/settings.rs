//! From text to an instant, under `--date-format`, `--zone` and `--year`.

use std::sync::Arc;

use super::parsed::{ClockPart, DAY, DatePart, LEAP_YEAR_START, ParsedTime};
use super::pattern::Pattern;
use super::year::Year;
use super::zone::Zone;
use super::{Instant, Style, Suffixes, TimeFacts, epoch, fast, suggest, whole};
use crate::error::{Result, quoted};
use crate::memory::Span;

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct TimeSettings {
    pattern: Option<Arc<Pattern>>,
    zone: Option<Arc<Zone>>,
    year: Option<Arc<Year>>,
}

impl TimeSettings {
    pub fn new(pattern: Option<&str>, zone: Option<&str>, year: Option<&str>) -> Result<Self> {
        let zone = zone.map(Zone::new).transpose()?.map(Arc::new);
        let year = year.map(Year::new).transpose()?.map(Arc::new);
        let pattern = pattern.map(|pattern| Pattern::new(pattern, year.clone())).transpose()?;
        Ok(Self { pattern: pattern.map(Arc::new), zone, year })
    }

    pub fn pattern(&self) -> Option<&Arc<Pattern>> {
        self.pattern.as_ref()
    }

    /// `parse`, then `instant`.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<(Instant, TimeFacts)> {
        self.instant(self.parse(text)?)
    }

    /// Like [`Self::read`], but it declines what no fast path takes.
    #[inline(always)]
    pub fn read_fast(&self, text: Span) -> Option<(Instant, TimeFacts)> {
        self.instant(match &self.pattern {
            Some(pattern) => pattern.parse_fast(text)?,
            None => fast::parse(text.bytes())?,
        })
    }

    /// Reads text that is a time and nothing else.
    #[inline]
    pub fn parse(&self, text: &[u8]) -> Option<ParsedTime> {
        let Some(pattern) = &self.pattern else {
            return fast::parse(text)
                .or_else(|| epoch::parse(text))
                .or_else(|| whole::parse_plain(text));
        };
        match pattern.parse(text) {
            None if !pattern.overrides_standard => {
                fast::parse(text).or_else(|| whole::parse_plain(text))
            }
            time => time,
        }
    }

    /// Fails only for 29 February, where `--year` has none.
    #[inline(always)]
    pub fn instant(&self, time: ParsedTime) -> Option<(Instant, TimeFacts)> {
        let (day, date_facts) = match (time.date, &self.year) {
            (DatePart::Full, _) => (time.day, TimeFacts::YEAR),
            (DatePart::WithoutYear, Some(year)) => (year.place(time.day)?, TimeFacts::YEAR),
            (DatePart::WithoutYear, None) => (time.day, facts_without_year(time.day)),
            (DatePart::Absent, _) => (time.day, TimeFacts::NO_DATE),
        };
        let local = i64::from(day) * i64::from(DAY) + i64::from(time.second);
        let (offset, clock_facts) = match (time.clock, &self.zone) {
            (ClockPart::WithOffset, _) => (0, TimeFacts::OFFSET),
            (ClockPart::Local, None) => (0, TimeFacts::NO_OFFSET),
            (ClockPart::Absent, None) => (0, TimeFacts::NONE),
            (_, Some(zone)) if date_facts == TimeFacts::YEAR => {
                (zone.offset(local), TimeFacts::NONE)
            }
            // Without a year nobody knows when the clocks changed.
            (_, Some(zone)) => (zone.offset((LEAP_YEAR_START * DAY).into()), TimeFacts::NONE),
        };
        let instant = Instant::new(local - i64::from(offset), time.nanosecond);
        Some((instant, TimeFacts(date_facts.0 | clock_facts.0)))
    }

    /// Why `text` gave no instant: what it is not, as in "X is not ...", and the remedy.
    pub fn explain(&self, text: &[u8]) -> (String, String) {
        let styles = Style::WITH_CLOCK.into_iter().filter(|style| *style != Style::Ambiguous);
        let mut shapes = styles.filter_map(|style| style.read(text, Suffixes::ALL));
        let shape = shapes.find(|found| found.len == text.len());
        let time = self.parse(text).or(shape.and_then(|found| found.time));
        let is_outside_year = time.is_some_and(|time| self.instant(time).is_none());
        if let Some(year) = self.year.as_ref().filter(|_| is_outside_year) {
            let start = format!("{:04}-{:02}", year.year, year.first_month);
            let remedy = "they have no 29 February; correct the year";
            return (format!("a day of the twelve months from {start}"), remedy.into());
        }
        if let Some(pattern) = &self.pattern {
            let remedy = "the pattern must cover the whole value, and the day must exist";
            let what = format!("a date that fits --date-format {}", quoted(pattern.text()));
            return (what, remedy.into());
        }
        if shape.is_some_and(|found| found.time.is_none()) {
            let remedy = "if the day comes before the month, say so with --date-format";
            return ("a day and time that exist".into(), remedy.into());
        }
        let is_number = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
        let points = text.iter().filter(|&&byte| byte == b'.').count();
        if is_number && points < 2 && text.len() > "YYYYMMDD".len() {
            let remedy = "an epoch has 10, 13, 16 or 19 digits; for another count use :num, and for \
                a date without separators --date-format, such as '%Y%m%d%H%M%S'";
            return ("a date".into(), remedy.into());
        }
        let patterns = suggest::patterns_for(text);
        let examples =
            if patterns.is_empty() { "%d/%m/%Y %H:%M".into() } else { patterns.join("' or '") };
        let remedy = format!("say how to read it with --date-format, such as '{examples}'");
        ("a date with one meaning".into(), remedy)
    }
}

#[inline]
fn facts_without_year(day: i32) -> TimeFacts {
    let month = match day - LEAP_YEAR_START {
        ..31 => TimeFacts::JANUARY,
        335.. => TimeFacts::DECEMBER,
        _ => TimeFacts::NONE,
    };
    TimeFacts(TimeFacts::NO_YEAR.0 | month.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(zone: Option<&str>, year: Option<&str>, text: &str) -> Option<Instant> {
        Some(TimeSettings::new(None, zone, year).unwrap().read(text.as_bytes())?.0)
    }

    fn utc(text: &str) -> Option<Instant> {
        Some(text.parse::<jiff::Timestamp>().unwrap().as_duration())
    }

    #[test]
    fn a_zone_is_for_times_without_an_offset() {
        for (text, expected) in [
            ("2024-03-05 10:00:00", "2024-03-05T09:00Z"),
            ("2024-07-05", "2024-07-04T22:00Z"),
            ("2024-03-05 10:00:00Z", "2024-03-05T10:00Z"),
            ("1709632800", "2024-03-05T10:00Z"),
            ("2024-03-31 02:30:00", "2024-03-31T01:30Z"),
            ("2024-10-27 02:30:00", "2024-10-27T00:30Z"),
            ("2024-10-27 03:00:00", "2024-10-27T02:00Z"),
            ("2500-07-01 12:00:00", "2500-07-01T10:00Z"),
        ] {
            assert_eq!(read(Some("Europe/Paris"), None, text), utc(expected), "{text}");
        }
        assert!(read(Some("America/New_York"), None, "9999-12-31 23:59:59").is_some());
    }

    #[test]
    fn an_offset_keeps_its_fraction_of_a_second() {
        assert_eq!(
            read(None, None, "2024-03-21T10:00+02:00:00.75"),
            utc("2024-03-21T07:59:59.25Z")
        );
        assert_eq!(read(None, None, "1930-01-01T00:00-001932,1"), utc("1930-01-01T00:19:32.1Z"));
    }

    #[test]
    fn a_year_is_twelve_months() {
        assert_eq!(read(None, Some("2023-12"), "Dec 31 10:00:00"), utc("2023-12-31T10:00Z"));
        assert_eq!(read(None, Some("2023-12"), "Feb 29 10:00:00"), utc("2024-02-29T10:00Z"));
        assert_eq!(read(None, Some("2023"), "Mar  1 00:30:00 +0100"), utc("2023-02-28T23:30Z"));
        assert_eq!(read(None, Some("2023"), "Feb 29 10:00:00"), None);
        assert!(read(None, None, "Feb 29 10:00:00") < read(None, None, "Mar  1 00:00:00"));
        for year in ["24", "2024-13", "2024-1-1", ""] {
            assert!(TimeSettings::new(None, None, Some(year)).is_err(), "{year}");
        }
    }

    #[test]
    fn facts_say_what_was_left_out() {
        use TimeFacts as F;
        let facts = |text: &str| TimeSettings::default().read(text.as_bytes()).unwrap().1.0;
        assert_eq!(facts("2024-03-05"), F::YEAR.0);
        assert_eq!(facts("1709632800"), F::YEAR.0 | F::OFFSET.0);
        assert_eq!(facts("Jan 31 23:00:00"), F::NO_YEAR.0 | F::JANUARY.0 | F::NO_OFFSET.0);
        assert_eq!(facts("Nov 30 23:00:00"), F::NO_YEAR.0 | F::NO_OFFSET.0);
        assert_eq!(facts("Dec  1 00:00:00Z"), F::NO_YEAR.0 | F::DECEMBER.0 | F::OFFSET.0);
    }
}
