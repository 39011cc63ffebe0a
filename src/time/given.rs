//! `--zone` and `--year`: what a time leaves out, and so the instant that it stands for.

use std::sync::Arc;

use super::cursor::Cursor;
use super::parsed::{
    ClockPart, DAY, DatePart, LEAP_YEAR, LEAP_YEAR_START, ParsedTime, days_since_1970,
};
use super::shape::TimeShape;
use super::zone::{self, Zone};
use crate::error::{Error, Result, quoted};

/// Time since 1970 in UTC. jiff's `Timestamp` stops a day short of the common `9999-12-31`.
pub type Instant = jiff::SignedDuration;

#[derive(Clone, Debug, Default)]
pub struct Given {
    pub zone: Option<Arc<Zone>>,
    pub year: Option<Arc<Year>>,
    /// Whether offsets are ignored, so that each time counts as its own clock showed it.
    pub is_as_written: bool,
}

impl Given {
    pub fn new(zone: Option<&str>, year: Option<&str>) -> Result<Self> {
        let zone = zone.map(Zone::new).transpose()?.map(Arc::new);
        Ok(Self {
            zone,
            year: year.map(Year::new).transpose()?.map(Arc::new),
            is_as_written: false,
        })
    }

    /// Fails only for 29 February, where `--year` has none.
    #[inline(always)]
    pub fn instant(&self, time: ParsedTime) -> Option<(Instant, TimeShape)> {
        let (day, of_date) = match (time.date, &self.year) {
            (DatePart::Full, _) => (time.day, TimeShape::YEAR),
            (DatePart::WithoutYear, Some(year)) => {
                let month = if year.names_month { TimeShape::NONE } else { month_of(time.day) };
                (year.place(time.day)?, TimeShape::YEAR | month)
            }
            (DatePart::WithoutYear, None) => (time.day, TimeShape::NO_YEAR | month_of(time.day)),
            (DatePart::Absent, _) => (time.day, TimeShape::NO_DATE),
        };
        let (offset, of_clock) = match (time.clock, &self.zone) {
            (ClockPart::WithOffset, _) => {
                let undone = if self.is_as_written { time.offset_minutes } else { 0 };
                (-60 * i32::from(undone), TimeShape::OFFSET)
            }
            (ClockPart::Local, None) => (0, TimeShape::NO_OFFSET),
            (ClockPart::Absent, None) => (0, TimeShape::NONE),
            (ClockPart::Local, Some(zone)) => zone.offset(self.on_the_clocks(time)),
            (ClockPart::Absent, Some(zone)) => {
                (zone.offset(self.on_the_clocks(time)).0, TimeShape::NONE)
            }
        };
        let seconds = i64::from(day) * i64::from(DAY) + i64::from(time.second - offset);
        Some((Instant::new(seconds, time.nanosecond), of_date | of_clock))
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

/// The month of a `day` in `LEAP_YEAR`.
#[inline]
fn month_of(day: i32) -> TimeShape {
    const STARTS: [i32; 13] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366];
    let day = (day - LEAP_YEAR_START).clamp(0, 365);
    // No month has 32 days, so this is the month or the one before it.
    let month = day as usize / 32 + 1;
    TimeShape::month(month as u8 + u8::from(day >= STARTS[month]))
}

/// The twelve months in which dates without a year fall.
#[derive(Debug)]
pub struct Year {
    pub year: i32,
    pub first_month: i32,
    /// Whether the user gave `first_month`.
    names_month: bool,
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
        Ok(Self { year, first_month, names_month: text.contains('-'), days })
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
