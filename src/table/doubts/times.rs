//! The doubts about times that a file's sample can show.

use std::collections::BTreeMap;

use crate::error::{Error, quoted};
use crate::format::{Syntax, Value, ValueKind, log};
use crate::key::Encoder;
use crate::table::detect::{Layout, log_lines};
use crate::table::keys::Keys;
use crate::table::sample::{Sample, is_most};
use crate::table::source::KeySource;

const MAX_RECORDS: usize = 20;

/// In most records, a date key stops short of a part of its time that would matter. A table's column
/// of dates is whole, though a time of day be in the next.
pub fn partial_date(sample: &Sample, layout: &Layout, encoders: &[Encoder]) -> Option<Error> {
    let window = |key| sample.keys.window.as_ref().filter(|_| key + 1 == encoders.len());
    let needs_clock = |&key: &usize| match window(key) {
        Some(window) => window.cuts_a_day,
        None => encoders[key].times().is_some_and(|times| !times.is_by_day),
    };
    if let Syntax::Log(log) = &layout.syntax {
        time_keys(sample).find(needs_clock)?;
        let (start, why) = log.date_apart_from_clock(log_lines(sample))?;
        return Some(sample.error_at(start, why));
    }
    for key in
        (0..encoders.len()).filter(|key| !layout.syntax.names_its_cells() && needs_clock(key))
    {
        let Some(KeySource::Cell(column)) = layout.sources.get(key).copied() else { continue };
        let (encoder, is_window) = (&encoders[key], window(key).is_some());
        if !is_window && layout.sources.contains(&KeySource::Cell(column + 1)) {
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
        found.retain(|(_, rest)| is_window || layout.syntax.is_words() || !rest.contains(&b':'));
        if let Some(&(start, rest)) = found.first().filter(|_| is_most(found.len(), records)) {
            let name = &sample.keys.columns[key];
            let cause = format!("the date in {name} stops short of the {} after it", quoted(rest));
            let remedy = match &layout.header {
                _ if is_window => "give the window whole days, or make the two cells one".into(),
                Some(header) => {
                    format!("add {} as the next key", quoted(header.names.get(column + 1)))
                }
                None => {
                    format!("in a log, -k time:date takes the whole time; or add -k {}", column + 2)
                }
            };
            return Some(sample.bad_line(start, cause, remedy));
        }
    }
    None
}

/// The sample of a log leaves it unclear which field is the time, or which lines are records.
pub fn unclear_log(sample: &Sample, layout: &Layout) -> Option<Error> {
    let Syntax::Log(log) = &layout.syntax else { return None };
    let in_field = log.unclear_time_field().filter(|_| time_keys(sample).next().is_some());
    let (start, why) = (in_field.map(|why| (layout.records_start, why)))
        .or_else(|| log.swallowed_times(log_lines(sample)))?;
    let as_lines = "if this is no log, add --format lines";
    let why = if sample.goes_by_shape() { why.note(as_lines) } else { why };
    Some(sample.error_at(start, why))
}

/// The keys on the column `time`.
fn time_keys(sample: &Sample) -> impl Iterator<Item = usize> {
    let Keys { columns, fixed_sources, .. } = sample.keys;
    (0..columns.len()).filter(|&key| fixed_sources[key].is_none() && log::is_time(&columns[key]))
}

/// The first time of a date `key` in the sample: where its record starts, and its offset, if it has one.
pub fn first_offset(
    sample: &Sample,
    layout: &Layout,
    encoders: &[Encoder],
    key: usize,
) -> Option<(usize, i16)> {
    let (times, &source) = (encoders[key].times()?, layout.sources.get(key)?);
    let time = |value: Value| match value.kind {
        ValueKind::Time(time) => Some(time),
        ValueKind::Text | ValueKind::JsonNumber => times.parse(value.text.bytes()),
    };
    let mut rows = layout.records(sample);
    let (start, time) =
        rows.find_map(|row| Some((row.span.start, row.with_value(source, time)??)))?;
    Some((start, times.offset_of(time)?))
}

/// For each key that goes by times as they are written: the first file's offset, and its name.
#[derive(Default)]
pub struct FirstOffsets(BTreeMap<usize, (i16, String)>);

impl FirstOffsets {
    /// This file's first time has another offset than the first file's.
    pub fn differ(
        &mut self,
        sample: &Sample,
        layout: &Layout,
        encoders: &[Encoder],
    ) -> Option<Error> {
        (0..encoders.len()).find_map(|key| {
            encoders[key].times().filter(|times| times.is_as_written())?;
            let (start, offset) = first_offset(sample, layout, encoders, key)?;
            let (first, name) = self.0.entry(key).or_insert((offset, sample.origin.name.clone()));
            let cause = format!("this time has another offset than the first in {name}");
            let remedy =
                "say whose days and hours you mean, as in --zone Europe/Paris or --zone UTC";
            (offset != *first).then(|| sample.bad_line(start, cause, remedy))
        })
    }
}
