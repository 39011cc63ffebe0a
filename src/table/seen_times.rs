//! What the times of all files have left open, and the checks that this does not spoil their order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::keys::Keys;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::parallel::lock;
use crate::record::{Doubts, Location};
use crate::time::TimeShape;

/// The scans of all files share one, and take turns at it in input order.
pub struct SeenTimes {
    doubts: Doubts,
    /// That of `--year`, if it names no month.
    year: Option<String>,
    by_key: Mutex<BTreeMap<usize, KeyTimes>>,
    /// By file, the last time so far of a log without dates, in seconds.
    last_clocks: Mutex<BTreeMap<usize, i32>>,
}

#[derive(Default)]
struct KeyTimes {
    /// For each property, the first time that has it.
    first: BTreeMap<TimeShape, Location>,
    /// The file and line of the last January that was noted.
    last_january: (usize, u64),
}

impl SeenTimes {
    pub fn new(keys: &Keys, doubts: &Doubts) -> Self {
        let year = keys.order.values.year.clone();
        Self {
            doubts: doubts.clone(),
            year,
            by_key: Mutex::default(),
            last_clocks: Mutex::default(),
        }
    }

    /// Notes a time of `key` with this `shape`. It fails if January follows December, at once, since
    /// a merge would else report those records as out of order.
    pub fn note(&self, key: usize, shape: TimeShape, at: Location) -> Result<()> {
        let mut by_key = lock(&self.by_key);
        let times = by_key.entry(key).or_default();
        for property in shape.properties() {
            let first = times.first.entry(property).or_insert_with(|| at.clone());
            if at.position() < first.position() {
                *first = at.clone();
            }
        }
        if shape.has(TimeShape::JANUARY) {
            times.last_january = times.last_january.max(at.position());
        }
        match times.first.get(&TimeShape::DECEMBER) {
            Some(december) if december.position() < times.last_january => {
                let cause = "these times have no year, and January follows this December";
                self.year_end(december, cause, times.month_after_longest_gap().unwrap_or(12))
            }
            _ => Ok(()),
        }
    }

    /// Keeps `seconds` as the last time of day in a file, and gives the one before.
    pub fn replace_clock(&self, file_number: usize, seconds: i32) -> Option<i32> {
        lock(&self.last_clocks).insert(file_number, seconds)
    }

    /// What a shard tells the whole job: each key's number, with each property of its times.
    pub fn names(&self) -> Vec<String> {
        let by_key = lock(&self.by_key);
        let all =
            by_key.iter().flat_map(|(key, times)| times.first.keys().map(move |it| (key, it)));
        all.map(|(key, property)| format!("{} {property}", key + 1)).collect()
    }

    /// The checks after the last record. A shard cannot know which months the others have.
    pub fn check(&self, keys: &Keys, is_log: bool, is_shard: bool) -> Result<()> {
        for (&key, times) in lock(&self.by_key).iter() {
            let first = |property| times.first.get(&property);
            let (with_year, yearless) = (first(TimeShape::YEAR), first(TimeShape::NO_YEAR));
            if let Some((undated, dated)) = first(TimeShape::NO_DATE).zip(with_year.or(yearless)) {
                let remedy =
                    "a time of day cannot be ordered among dates; sort these records by themselves";
                return Err(lacking("date", undated, dated).note(remedy));
            }
            if let Some((yearless, with_year)) = yearless.zip(with_year) {
                let remedy = "give the month in which the log begins, as in --year 2024-12";
                return Err(lacking("year", yearless, with_year).note(remedy));
            }
            if let Some(month @ 2..) = times.month_after_longest_gap().filter(|_| !is_shard) {
                let cause = "these times have no year, and their months seem to span a new one";
                self.year_end(&times.first[&TimeShape::month(month)], cause, month)?;
            }
            let window = keys.window.as_ref().filter(|_| key + 1 == keys.len());
            let is_by_day = keys.encoders[key].times().is_some_and(|times| times.is_by_day);
            let is_as_written = window.map_or(is_by_day, |window| window.is_as_written);
            // One table may well mix offsets with UTC, but a log that does has two writers.
            if let Some((local, other)) = first(TimeShape::NO_OFFSET).zip(first(TimeShape::OFFSET))
                && ((is_log && !is_as_written) || local.file_number != other.file_number)
            {
                let (file, line) = (&other.file, other.line());
                let cause = format!("this time has no offset, but that at {file}:{line} has one");
                let remedy = "give its time zone, as in --zone Europe/Paris or --zone UTC";
                let why = Error::bad_input(cause).note(remedy);
                self.doubts.raise(Doubt::MixedZones, Some(local), why)?;
            }
            if let Some(at) = first(TimeShape::REPEATED_HOUR)
                && window.map_or(!is_by_day, |window| window.ends_in_repeated_hour)
            {
                let why = Error::bad_input("the clocks of --zone show this time twice")
                    .note("nothing says which is meant; as it stands, it is the earlier");
                self.doubts.raise(Doubt::RepeatedHour, Some(at), why)?;
            }
        }
        Ok(())
    }

    /// `month` is the likeliest for the log to begin in.
    fn year_end(&self, at: &Location, cause: &str, month: u8) -> Result<()> {
        // The examples have a 29 February.
        let example = |year| self.year.as_deref().unwrap_or(year);
        let (spanning, single) =
            (example(if month > 2 { "2023" } else { "2024" }), example("2024"));
        let remedy = format!(
            "give the month in which they begin, as in --year {spanning}-{month:02}; \
             or --year {single}-01, if all are in one year"
        );
        self.doubts.raise(Doubt::YearEnd, Some(at), Error::bad_input(cause).note(remedy))
    }
}

impl KeyTimes {
    /// Of the months that occur, the one after the longest run of months that do not. It is 1 if
    /// that run is at the year's end, and `None` if there is none.
    fn month_after_longest_gap(&self) -> Option<u8> {
        let occurs = |&month: &u8| self.first.contains_key(&TimeShape::month(month));
        let months: Vec<u8> = (1..=12).filter(occurs).collect();
        let at_end = (months.first()? + 12 - months.last()?, 1);
        let inside = months.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
        let (step, month) = inside.chain([at_end]).max_by_key(|&(step, _)| step)?;
        (step > 1).then_some(month)
    }
}

/// The error for the time `at`, which has no `part` although `other` has.
fn lacking(part: &str, at: &Location, other: &Location) -> Error {
    let cause = format!("this time has no {part}, unlike that at {}:{}", other.file, other.line());
    at.cite_in(Error::bad_input(cause))
}
