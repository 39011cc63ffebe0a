//! What the first records settle for all files: the types of keys that have none, decimal marks,
//! and the order of day and month.

use super::detect::{self, Layout};
use super::keys::Keys;
use super::sample::{Row, Sample, VALUE_START, is_most, is_year};
use crate::error::{Error, Result};
use crate::format::text::trim;
use crate::format::{Column, Format, Value, ValueKind, log};
use crate::input::Source;
use crate::key::{ColumnType, Condition, Decimal, Encoder, Spelling};
use crate::memory::Budget;
use crate::time::TimeSettings;

/// Each key reads the rows anew, with the cells of all keys. So very many keys go by fewer rows.
const MAX_WORK: usize = 1 << 22;
const MIN_ROWS: usize = 20;

/// The keys' encoders, with all that the sample settles. `spelling` is for keys that have no type.
pub fn settled_encoders(
    sample: &Sample,
    layout: &Layout,
    spelling: Spelling,
) -> Result<Vec<Encoder>> {
    let options = &sample.keys.order.values;
    let mut encoders = sample.keys.encoders.clone();
    for (key, encoder) in encoders.iter_mut().enumerate() {
        let awaits_mark = options.decimal.is_none() && encoder.decimal_mut().is_some();
        if !(encoder.awaits_type() || awaits_mark || encoder.is_date()) {
            continue;
        }
        let column = SampledColumn::new(sample, layout, key);
        let comparison = sample.keys.condition(key).and_then(Condition::comparison);
        if let Some(comparison) = comparison.filter(|_| encoder.awaits_type()) {
            let column_type = column.type_beside(&comparison.value)?;
            *encoder = encoder.with_type(&column_type, Spelling::Ignored, options)?;
        } else if encoder.awaits_type() {
            let (column_type, spelling) = match column.log_type()? {
                Some(log_type) => (log_type, Spelling::Ignored),
                None => (ColumnType::of(&column.texts(), options)?, spelling),
            };
            *encoder = encoder.with_type(&column_type, spelling, options)?;
        }
        if options.decimal.is_none() {
            column.settle_decimal_mark(encoder);
        }
        // Each log settles its own.
        if !column.is_log_time() {
            column.settle_day_order(encoder);
        }
    }
    Ok(encoders)
}

/// Keys in which a year such as `2020` is a name, if the sample has it and no line has so many cells.
pub fn settled_years(keys: &Keys, source: &mut Source, budget: &Budget) -> Result<Option<Keys>> {
    let is_year = |column: &Column| column.index.is_some() && is_year(column.name.as_bytes());
    if !keys.columns.iter().any(is_year) {
        return Ok(None);
    }
    let sample = Sample::take(source, keys, budget)?;
    let is_gap = |byte: &&u8| b",;|\t ".contains(byte) || keys.order.delimiter == Some(**byte);
    let gaps = sample.ends.lines(sample.bytes).map(|line| line.iter().filter(is_gap).count()).max();
    let mut keys = keys.clone();
    let in_order = keys.order.keys.iter_mut().map(|key| &mut key.column);
    for column in keys.columns.iter_mut().chain(in_order).filter(|column| is_year(column)) {
        let is_there = memchr::memmem::find(sample.bytes, column.name.as_bytes()).is_some();
        if is_there && column.index > gaps && keys.order.header != Some(false) {
            column.index = None;
        }
    }
    Ok(Some(keys))
}

/// Keys whose window goes by a key with no type, if the first date key turns out to be such a one.
pub fn settled_window(keys: &Keys, source: &mut Source, budget: &Budget) -> Result<Option<Keys>> {
    let before_dates = (0..keys.ordering).take_while(|&key| !keys.encoders[key].is_date());
    let untyped: Vec<_> = before_dates.filter(|&key| keys.encoders[key].awaits_type()).collect();
    let Some(&first) = untyped.first().filter(|_| keys.window.is_some()) else { return Ok(None) };
    // By itself the window would go by a column that the file need not have.
    let unsettled = detect::by_keys(&Sample::take(source, keys, budget)?).ok();
    let trial = keys.with_window_on(first);
    let sample = &Sample::take(source, &trial, budget)?;
    let Ok(mut layout) = detect::by_keys(sample).map(|found| found.layout) else { return Ok(None) };
    detect::join_date_and_time(sample, &mut layout);
    match unsettled {
        // As words, a log would lose its traces.
        Some(found) if found.layout.syntax.is_log() && !layout.syntax.is_log() => return Ok(None),
        None if !layout.has_records() => return Ok(Some(keys.with_window_on(first))),
        _ => {}
    }
    let options = &keys.order.values;
    for key in untyped {
        let column = SampledColumn::new(sample, &layout, key);
        let column_type = column.log_type()?.unwrap_or(ColumnType::of(&column.texts(), options)?);
        if let ColumnType::Date(_) | ColumnType::AmbiguousDate = column_type {
            let mut keys = keys.with_window_on(key);
            let window = keys.encoders.last_mut().expect("the window has a key");
            *window = window.with_type(&column_type, Spelling::Ignored, options)?;
            return Ok(Some(keys));
        }
    }
    Ok(None)
}

/// One key's values in the sample.
struct SampledColumn<'a> {
    sample: &'a Sample<'a>,
    layout: &'a Layout,
    key: usize,
    values: Vec<(Vec<u8>, ValueKind)>,
}

impl<'a> SampledColumn<'a> {
    /// It leaves out the marks of `--missing`, whose escapes may not be decoded.
    fn new(sample: &'a Sample<'a>, layout: &'a Layout, key: usize) -> Self {
        let source = layout.sources[key];
        let marks = &sample.keys.order.values.missing;
        let is_mark = |text: &[u8]| marks.iter().any(|mark| trim(mark.as_bytes()) == trim(text));
        let copy = |value: Value| {
            let text = &value.text.bytes()[..value.text.len().min(VALUE_START)];
            (!is_mark(text)).then(|| (text.to_vec(), value.kind))
        };
        let value = |row: Row| {
            let cell = source.column().and_then(|column| row.cell(column));
            let is_raw_mark = cell.is_some_and(|cell| is_mark(&sample.bytes[cell]));
            row.with_value(source, copy)?.filter(|_| !is_raw_mark)
        };
        let rows = (MAX_WORK / layout.sources.len().pow(2)).max(MIN_ROWS);
        let values = layout.records(sample).take(rows).filter_map(value).collect();
        Self { sample, layout, key, values }
    }

    fn texts(&self) -> Vec<&[u8]> {
        self.values.iter().map(|(text, _)| &text[..]).collect()
    }

    /// Whether it is found by the name that `is_named` knows, in a format that names its cells.
    fn is_field(&self, is_named: fn(&Column) -> bool) -> bool {
        let keys = self.sample.keys;
        keys.fixed_sources[self.key].is_none()
            && self.layout.syntax.names_its_cells()
            && is_named(&keys.columns[self.key])
    }

    fn is_log_time(&self) -> bool {
        self.layout.syntax.is_log() && self.is_field(log::is_time)
    }

    /// The type of a log's time or level. Any field named like a level has levels if most values are.
    fn log_type(&self) -> Result<Option<ColumnType>> {
        let is_time = |(_, kind): &(_, ValueKind)| matches!(kind, ValueKind::Time(_));
        if self.is_log_time() && (self.values.is_empty() || self.values.iter().any(is_time)) {
            let pattern = self.sample.keys.order.values.date_format.as_deref();
            return Ok(Some(ColumnType::Date(TimeSettings::new(pattern, None, None)?)));
        }
        let names = || self.values.iter().filter(|(text, _)| log::is_level_name(text)).count();
        let has_levels = (self.layout.syntax.is_log() && self.is_field(log::is_level))
            || (self.is_field(log::is_level_field) && is_most(names(), self.values.len()));
        Ok(has_levels.then_some(ColumnType::Level))
    }

    /// The type under which the column is compared with `bound`.
    fn type_beside(&self, bound: &str) -> Result<ColumnType> {
        let keys = self.sample.keys;
        let mut values = self.texts();
        values.retain(|value| !ColumnType::is_missing(value));
        if values.is_empty() {
            values.push(bound.as_bytes());
        }
        let levels = values.iter().filter(|value| ColumnType::Level.fits(value)).count();
        let column_type = match self.log_type()? {
            Some(log_type) => log_type,
            None if log::is_level_name(bound.as_bytes()) && is_most(levels, values.len()) => {
                ColumnType::Level
            }
            None => ColumnType::of(&values, &keys.order.values)?,
        };
        if !matches!(column_type, ColumnType::Text) {
            return Ok(column_type);
        }
        let cause =
            format!("{} has text, which is compared only if you say how", keys.columns[self.key]);
        Err(Error::usage(cause)
            .note("give it a type, as in 'name:text>=m', 'tag:version>=1.2' or 'ms:num>2000'")
            .note("or list the values to keep, as in severity=critical,high"))
    }

    /// A key that has a decimal mark gets that of the first value that shows one.
    fn settle_decimal_mark(&self, encoder: &mut Encoder) {
        if encoder.decimal_mut().is_none() {
            return;
        }
        let layout = self.layout;
        let is_semicolons =
            layout.syntax.format() == Format::Csv && layout.separator() == Some(b';');
        let mut written = self.values.iter().filter(|(_, kind)| *kind == ValueKind::Text);
        let shown = written.find_map(|(text, _)| encoder.decimal_shown_by(text));
        if let Some(mark) = encoder.decimal_mut() {
            *mark = shown.unwrap_or(if is_semicolons { Decimal::Comma } else { Decimal::Point });
        }
    }

    /// A date key gets the one order of day and month that its values fit.
    fn settle_day_order(&self, encoder: &mut Encoder) {
        // Where values need not fit, `99/99/9999` must not rule out every order.
        let mut values = self.texts();
        if let Some(times) = encoder.times().filter(|_| encoder.found_type().is_some()) {
            values.retain(|value| {
                times.parse_fast((*value).into()).is_none() && encoder.needs_flag(value)
            });
        }
        if let Some(times) = encoder.times_mut() {
            times.settle(values.into_iter());
            times.choose_fast_path(&self.texts());
        }
    }
}
