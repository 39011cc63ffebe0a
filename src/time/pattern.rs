//! `--date-format`: a `strptime` pattern.

use std::sync::Arc;

use jiff::civil::{Date, Weekday};
use jiff::fmt::strtime::{self, BrokenDownTime, Meridiem};
use jiff::tz::{Offset, TimeZone};

use super::cell;
use super::cursor::Cursor;
use super::given::Given;
use super::grammar::{Found, Grammar};
use super::parsed::{ClockPart, DatePart, LEAP_YEAR, LEAP_YEAR_START, ParsedTime};
use super::pattern_layout::Layout;
use crate::error::{Error, Result, printable, quoted};

/// A pattern that is known to work.
#[derive(Debug)]
pub struct Pattern {
    text: String,
    pub(super) layout: Option<Arc<Layout>>,
    given: Given,
    /// A pattern such as `%Y-%d-%m` gives standard dates another meaning.
    pub overrides_standard: bool,
}

impl Pattern {
    pub(super) fn new(text: &str, given: Given) -> Result<Self> {
        let wrong = |cause: &str| {
            let cause = printable(cause.as_bytes(), 200);
            Error::usage(format!("--date-format {} cannot be used: {}", quoted(text), cause))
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
        let layout = Layout::new(&text).map(Arc::new);
        let mut pattern = Self { text, layout, given, overrides_standard: false };
        let parsed = pattern.parse_prefix_plain(example.as_bytes());
        let Some((parsed, _)) = parsed.filter(|_| example != pattern.text) else {
            return Err(wrong("it does not give a date or a time"));
        };
        let moment = |time: ParsedTime| (time.day, time.second, time.nanosecond);
        pattern.overrides_standard = cell::parse(&Grammar::default(), example.as_bytes())
            .is_some_and(|standard| moment(standard) != moment(parsed));
        Ok(pattern)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads text that is a time and nothing else.
    #[inline]
    pub fn parse(&self, text: &[u8], grammar: &Grammar) -> Option<ParsedTime> {
        let found = self.find(text, grammar)?;
        let is_whole =
            found.len == text.len() || (found.has_offset() && cell::is_whole(found, text));
        found.time.filter(|_| is_whole)
    }

    /// The time that `text` starts with, and any zone after it, unless it ends within a number.
    #[inline]
    pub fn find(&self, text: &[u8], grammar: &Grammar) -> Option<Found> {
        let (mut time, len) = self.parse_prefix(text)?;
        if let [b'0'..=b'9', b'0'..=b'9', ..] = text[len.checked_sub(1)?..] {
            return None;
        }
        let mut cursor = Cursor(&text[len..]);
        if time.clock == ClockPart::Local && !cursor.0.is_empty() {
            time = grammar.with_zone(time, &mut cursor);
        }
        Some(Found { len: text.len() - cursor.0.len(), time: Some(time), detail: time.detail() })
    }

    #[inline]
    fn parse_prefix(&self, text: &[u8]) -> Option<(ParsedTime, usize)> {
        let fast = self.layout.as_ref().and_then(|layout| layout.parse_prefix(text.into()));
        fast.or_else(|| self.parse_prefix_plain(text))
    }

    /// Panics if the fast path takes `text` and gives another time.
    #[cfg(any(test, feature = "testing"))]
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
        let date = self.date(&mut fields)?;
        let clock = fields.to_time().ok()?;
        let time = match (fields.hour(), fields.meridiem()) {
            (Some(_), _) => date.at_time(clock)?,
            (None, Some(Meridiem::PM)) => date.at(12, 0, 0, 0)?,
            (None, _) => date,
        };
        let offset = match (fields.offset(), fields.iana_time_zone()) {
            (None, Some(name)) => Some(self.given.named_offset(name.as_bytes(), time)?),
            (offset, _) => offset.map(Offset::seconds),
        };
        Some((time.with_offset(offset), len))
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
        let Some(year) = &self.given.year else {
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
    use super::*;

    #[test]
    fn the_fast_path_agrees() {
        let patterns = "%d/%m/%Y|%D %R|%y%m%d %H%M%S|%d.%m.%Y %T,%3f|%m-%d %T%.f|[%d/%b/%Y:%T %z|\
            %Y%m%d%H|%F  %T %f|%D %I:%M %p|%a, %d %B %Y|%A%b%d";
        let mut rng = fastrand::Rng::with_seed(15);
        for written in patterns.split('|') {
            let pattern = Pattern::new(written, Given::default()).unwrap();
            let mut taken = 0;
            for _ in 0..2000 {
                let time = jiff::Timestamp::new(rng.i64(0..5_000_000_000), rng.i32(0..3) << 27);
                let zone = TimeZone::fixed(Offset::from_seconds(900 * rng.i32(-50..50)).unwrap());
                let time = time.unwrap().to_zoned_datetime(zone);
                let mut text = jiff::fmt::strtime::format(written, &time).unwrap().into_bytes();
                text.extend(["", " x", "7", ".", ":"][rng.usize(..5)].bytes());
                if let Some(byte) = text.get_mut(rng.usize(..50)) {
                    *byte = b"0369/:- .a"[rng.usize(..10)];
                }
                if let Some(fast) = pattern.layout.as_ref().unwrap().parse_prefix(text[..].into()) {
                    let plain = pattern.parse_prefix_plain(&text);
                    assert_eq!(Some(fast), plain, "{written}: {}", text.escape_ascii());
                    taken += 1;
                }
            }
            assert!(taken > 500, "{written}");
        }
    }
}
