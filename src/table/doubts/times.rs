//! Doubts about date keys.

use super::finding::Finding;
use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::key::Encoder;
use crate::record::{Doubts, Location};
use crate::table::detect::Layout;
use crate::table::keys::Keys;
use crate::table::sample::Sample;
use crate::table::source::KeySource;
use crate::time::TimeFacts;

const MAX_RECORDS: usize = 20;

/// In most records, a date key stops short of a time or a fraction that no other key covers.
pub fn partial_date(sample: &Sample, layout: &Layout, encoders: &[Encoder]) -> Option<Finding> {
    if layout.syntax.names_its_cells() {
        return None;
    }
    for (key, encoder) in encoders.iter().enumerate().filter(|(_, encoder)| encoder.is_date()) {
        let Some(KeySource::Cell(column)) = layout.sources.get(key).copied() else { continue };
        if layout.sources.contains(&KeySource::Cell(column + 1)) {
            continue;
        }
        let mut records = 0;
        let mut found = Vec::new();
        for row in layout.records(sample).take(MAX_RECORDS) {
            records += 1;
            let Some(cell) = row.cell(column) else { continue };
            let following = &sample.bytes[cell.end..row.span.end];
            if let Some(rest) = encoder.time_continuation(&row.value(column), following) {
                found.push((row.span.start, &following[rest]));
            }
        }
        if let Some(&(start, rest)) = found.first().filter(|_| 2 * found.len() > records) {
            let name = &sample.keys.columns[key];
            let cause = format!("the date in {name} stops short of the {} after it", quoted(rest));
            let remedy = match &layout.header {
                Some(header) => {
                    format!("add {} as the next key", quoted(header.names.get(column + 1)))
                }
                None => {
                    format!("in a log, -k time:date takes the whole time; or add -k {}", column + 2)
                }
            };
            return Some(Finding::new(start, cause, remedy));
        }
    }
    None
}

/// The number under which a job notes that one `fact` held for a time of `key`.
pub fn time_fact(key: usize, fact: TimeFacts) -> usize {
    key << 8 | usize::from(fact.0)
}

/// Weighs what all the times of each date key have shown of their zones, years and days. The
/// cells of one table may well mix offsets with UTC, but a log that does has two writers.
pub fn check_times(keys: &Keys, is_log: bool, doubts: &Doubts) -> Result<()> {
    for key in (0..keys.len()).filter(|&key| keys.encoders[key].is_date()) {
        let first = |fact| doubts.fact(time_fact(key, fact));
        let undated = first(TimeFacts::NO_DATE);
        let yearless = first(TimeFacts::NO_YEAR);
        let with_year = first(TimeFacts::YEAR);
        if let Some(undated) = &undated
            && let Some(dated) = with_year.as_ref().or(yearless.as_ref())
        {
            let remedy =
                "a time of day cannot be ordered among dates; sort these records by themselves";
            return Err(lacking("date", undated, dated).note(remedy));
        }
        if let Some(yearless) = &yearless
            && let Some(with_year) = &with_year
        {
            return Err(lacking("year", yearless, with_year).note(YEAR_REMEDY));
        }
        if let Some((january, _)) = first(TimeFacts::JANUARY).zip(first(TimeFacts::DECEMBER)) {
            doubts.raise(Doubt::YearEnd, Some(&january), year_end())?;
        }
        if let Some((local, other)) = first(TimeFacts::NO_OFFSET).zip(first(TimeFacts::OFFSET))
            && (is_log || local.file_number != other.file_number)
        {
            doubts.raise(Doubt::MixedZones, Some(&local), mixed_zones(&other))?;
        }
    }
    Ok(())
}

const YEAR_REMEDY: &str = "give the month in which the log begins, as in --year 2024-12";

/// The error for the time `at`, which has no `part` although `other` has.
fn lacking(part: &str, at: &Location, other: &Location) -> Error {
    let cause = format!("this time has no {part}, unlike that at {}:{}", other.file, other.line());
    at.blame(Error::bad_input(cause))
}

fn year_end() -> Error {
    Error::bad_input("times without a year were sorted from January to December, and both occur")
        .note(YEAR_REMEDY)
}

fn mixed_zones(other: &Location) -> Error {
    Error::bad_input(format!(
        "this time has no offset and was taken for UTC, but that at {}:{} has one",
        other.file,
        other.line()
    ))
    .note("give its time zone, as in --zone Europe/Paris or --zone UTC")
}
