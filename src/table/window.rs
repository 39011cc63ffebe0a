//! The stretch of time that `--since` and `--until` keep.

use std::ops::{Range, RangeInclusive};

use jiff::{SignedDuration, Timestamp};

use super::order::Order;
use crate::error::{Error, Result, quoted};
use crate::key::{Encoder, ValueOptions};
use crate::time::{Instant, TimeFacts, TimeSettings};

const EXAMPLE: &str = "write it as a cell would be, such as 2024-03-05 or '2024-03-05 14:02'";

pub struct TimeWindow {
    times: Range<Instant>,
    /// Of either end: what they say of years and dates is the same.
    facts: TimeFacts,
}

impl TimeWindow {
    /// `None` if `order` has none.
    pub fn new(order: &Order) -> Result<Option<Self>> {
        let end = |text: &Option<String>, flag| {
            text.as_deref().map(|text| read(text, flag, &order.values)).transpose()
        };
        let (since, until) = (end(&order.since, "--since")?, end(&order.until, "--until")?);
        let Some((_, facts)) = since.or(until) else { return Ok(None) };
        if until.is_some_and(|(_, other)| left_out(other) != left_out(facts)) {
            return Err(Error::usage("only one of --since and --until has a date or a year")
                .note("write both in the same way"));
        }
        // An offset moves no time by this much.
        let margin = SignedDuration::from_hours(100);
        let start = since.map_or(Timestamp::MIN.as_duration() - margin, |(start, _)| start);
        let end = until.map_or(Timestamp::MAX.as_duration() + margin, |(end, _)| end);
        if end < start {
            return Err(Error::usage("the window ends before it starts")
                .note("--since is the earlier time, and --until the later"));
        }
        if end == start {
            return Err(Error::usage("the window is empty, since --until is not part of it")
                .note("to take in a whole day, give --until the day after"));
        }
        Ok(Some(Self { times: start..end, facts }))
    }

    /// The keys that a date key gives to the times in the window, from the first to the last.
    pub fn keys(&self, encoder: &Encoder) -> RangeInclusive<Vec<u8>> {
        let last = self.times.end - SignedDuration::from_nanos(1);
        let [start, end] = [self.times.start, last].map(|time| encoder.time_key(time, self.facts));
        if encoder.is_descending() { end..=start } else { start..=end }
    }

    /// The same as numbers, which sort as the keys do: those are of one length, at most 16 bytes.
    pub fn keys_as_numbers(&self, encoder: &Encoder) -> RangeInclusive<u128> {
        let number = |key: &[u8]| key.iter().fold(0, |sum, &byte| sum << 8 | u128::from(byte));
        let keys = self.keys(encoder);
        number(keys.start())..=number(keys.end())
    }

    /// Fails unless a time with these `facts` can be compared with the window's ends.
    pub fn check_comparable(&self, facts: TimeFacts) -> Result<()> {
        let (cause, remedy) = match (left_out(facts), left_out(self.facts)) {
            (own, window) if own == window => return Ok(()),
            (Some("year"), None) => (
                "this time has no year, unlike the window".into(),
                "give the month in which the log begins, as in --year 2024-03",
            ),
            (Some(part @ "date"), _) => (
                format!("this time has no {part}, unlike the window"),
                "give times of day alone, as in --date-format %T --since 14:02:00",
            ),
            (_, part) => {
                (format!("the window has no {}, unlike this time", part.unwrap_or("date")), EXAMPLE)
            }
        };
        Err(Error::usage(cause).note(remedy))
    }
}

fn read(text: &str, flag: &'static str, values: &ValueOptions) -> Result<(Instant, TimeFacts)> {
    let ValueOptions { date_format, zone, year, .. } = values;
    let settings = TimeSettings::new(date_format.as_deref(), zone.as_deref(), year.as_deref())?;
    let unreadable = || {
        Error::usage(format!("{} {} cannot be read as a time", flag, quoted(text))).note(EXAMPLE)
    };
    settings.read_lone(text.trim().as_bytes()).ok_or_else(unreadable)
}

/// What a time lacks that would place it among all others.
fn left_out(facts: TimeFacts) -> Option<&'static str> {
    let parts = [(TimeFacts::NO_DATE, "date"), (TimeFacts::NO_YEAR, "year")];
    parts.into_iter().find(|(fact, _)| facts.0 & fact.0 != 0).map(|(_, part)| part)
}
