//! `--zone` and `--year`: what a time leaves out, and so the instant that it stands for.

use std::sync::Arc;

use super::cursor::Cursor;
use super::parsed::{
    ClockPart, DAY, DatePart, LEAP_YEAR, LEAP_YEAR_START, ParsedTime, days_since_1970,
};
use super::zone::{self, Zone};
use crate::error::{Error, Result, quoted};

/// Time since 1970 in UTC. jiff's `Timestamp` stops a day short of the common `9999-12-31`.
pub type Instant = jiff::SignedDuration;

/// What the text of one time, or of any of several, said of its zone and year. Mixing some of these
/// can give a wrong order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeFacts(pub u8);

impl TimeFacts {
    pub const NONE: Self = Self(0);
    /// It has an offset, or is an epoch.
    pub const OFFSET: Self = Self(1);
    /// It has a time of day and no offset, and no zone was given.
    pub const NO_OFFSET: Self = Self(2);
    pub const YEAR: Self = Self(4);
    /// It has no year, and none was given.
    pub const NO_YEAR: Self = Self(8);
    /// These two come only with `NO_YEAR`.
    pub const JANUARY: Self = Self(16);
    pub const DECEMBER: Self = Self(32);
    /// It is a time of day or a weekday alone, which no year can place among dates.
    pub const NO_DATE: Self = Self(64);
}

#[derive(Clone, Debug, Default)]
pub struct Given {
    pub zone: Option<Arc<Zone>>,
    pub year: Option<Arc<Year>>,
}

impl Given {
    pub fn new(zone: Option<&str>, year: Option<&str>) -> Result<Self> {
        let zone = zone.map(Zone::new).transpose()?.map(Arc::new);
        Ok(Self { zone, year: year.map(Year::new).transpose()?.map(Arc::new) })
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
        let (offset, clock_facts) = match (time.clock, &self.zone) {
            (ClockPart::WithOffset, _) => (0, TimeFacts::OFFSET),
            (ClockPart::Local, None) => (0, TimeFacts::NO_OFFSET),
            (ClockPart::Absent, None) => (0, TimeFacts::NONE),
            (_, Some(zone)) => (zone.offset(self.on_the_clocks(time)), TimeFacts::NONE),
        };
        let seconds = i64::from(day) * i64::from(DAY) + i64::from(time.second - offset);
        Some((Instant::new(seconds, time.nanosecond), TimeFacts(date_facts.0 | clock_facts.0)))
    }

    /// The offset that a zone's IANA name or abbreviation stands for after `time`.
    pub fn named_offset(&self, name: &[u8], time: ParsedTime) -> Option<i32> {
        let local = self.on_the_clocks(time);
        let own = self.zone.as_ref().and_then(|zone| zone.abbreviation(name, local));
        own.or_else(|| zone::named_offset(name, local))
    }

    /// Where to look `time` up in a zone's rules: in seconds since 1970 on its clocks.
    #[inline(always)]
    fn on_the_clocks(&self, time: ParsedTime) -> i64 {
        let day = match (time.date, &self.year) {
            (DatePart::Full, _) => Some(time.day),
            (DatePart::WithoutYear, Some(year)) => year.place(time.day),
            (DatePart::WithoutYear | DatePart::Absent, _) => None,
        };
        // Without a year nobody knows when the clocks changed.
        let (day, second) = day.map_or((LEAP_YEAR_START, 0), |day| (day, time.second));
        i64::from(day) * i64::from(DAY) + i64::from(second)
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

/// The twelve months in which dates without a year fall.
#[derive(Debug)]
pub struct Year {
    pub year: i32,
    pub first_month: i32,
    /// For each day of a leap year, the day since 1970 that it stands for.
    days: Vec<Option<i32>>,
}

impl Year {
    pub fn new(text: &str) -> Result<Self> {
        let Some((year, first_month)) = year_and_month(text) else {
            return Err(Error::usage(format!("--year {} is not a year", quoted(text)))
                .note("write 2024, or 2024-12 for the twelve months from that December"));
        };
        let mut days = Vec::new();
        for month in 1..=12 {
            for day in (1..=31).filter(|&day| days_since_1970(LEAP_YEAR, month, day).is_some()) {
                days.push(days_since_1970(year + i32::from(month < first_month), month, day));
            }
        }
        Ok(Self { year, first_month, days })
    }

    /// Moves a day of `LEAP_YEAR` into the twelve months. They may lack 29 February.
    #[inline]
    pub fn place(&self, day: i32) -> Option<i32> {
        *self.days.get((day - LEAP_YEAR_START) as usize)?
    }
}

fn year_and_month(text: &str) -> Option<(i32, i32)> {
    let mut cursor = Cursor(text.as_bytes());
    let year = cursor.number(4..=4)?;
    let month = if cursor.eat("-") { cursor.number(1..=2)? } else { 1 };
    (cursor.0.is_empty() && (1..=12).contains(&month)).then_some((year, month))
}
