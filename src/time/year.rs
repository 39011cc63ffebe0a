//! `--year`: the twelve months in which dates without a year fall.

use super::cursor::Cursor;
use super::parsed::{LEAP_YEAR, LEAP_YEAR_START, days_since_1970};
use crate::error::{Error, Result, quoted};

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
