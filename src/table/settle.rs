//! What the first records settle for all files: the types of keys that have none, decimal marks,
//! and the order of day and month.

use super::detect::{self, Layout};
use super::keys::Keys;
use super::sample::{Purpose, Sample, VALUE_START, is_most, is_year};
use crate::error::{Error, Result};
use crate::format::text::trim;
use crate::format::{Column, Syntax, Value, ValueKind, log};
use crate::input::Source;
use crate::key::{ColumnType, Condition, Encoder, Spelling};
use crate::time::TimeSettings;

/// A sample has fewer cells than this, so it only limits very many keys on one column.
const MAX_VALUES: usize = 1 << 16;

/// The keys' encoders, with all that the sample settles. `spelling` is for keys that have no type.
pub fn settled_encoders(
    sample: &Sample,
    layout: &Layout,
    spelling: Spelling,
) -> Result<Vec<Encoder>> {
    let options = &sample.order.values;
    let mut encoders = sample.keys.encoders.clone();
    let is_open = |encoder: &mut Encoder| {
        let awaits_mark = options.decimal.is_none() && encoder.decimal_mut().is_some();
        encoder.awaits_type() || awaits_mark || encoder.is_date()
    };
    let open = (0..encoders.len()).filter(|&key| is_open(&mut encoders[key]));
    for column in SampledColumn::all(sample, layout, open) {
        let encoder = &mut encoders[column.key];
        let comparison = sample.keys.condition(column.key).and_then(Condition::comparison);
        if let Some(comparison) = comparison.filter(|_| encoder.awaits_type()) {
            let column_type = column.type_beside(&comparison.value)?;
            *encoder = encoder.with_type(&column_type, Spelling::Ignored, options)?;
        } else if encoder.awaits_type() {
            let (column_type, spelling) = match column.log_type()? {
                Some(log_type) => (log_type, Spelling::Ignored),
                None => (ColumnType::of(&column.texts(), options)?, spelling),
            };
            *encoder = encoder.with_type(&column_type, spelling, options)?;
            if column.is_log_time() && matches!(column_type, ColumnType::Date(_)) {
                encoder.refuse_misfits();
            }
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

/// Keys in which a year such as `2020` is a name, if the sample has it and no reading has so many
/// columns.
pub fn settled_years(keys: &Keys, source: &mut Source) -> Result<Option<Keys>> {
    let is_year = |column: &Column| column.index.is_some() && is_year(column.name.as_bytes());
    if !keys.columns.iter().any(is_year) {
        return Ok(None);
    }
    let sample = Sample::take(source, keys, Purpose::Arrange)?;
    let width = detect::candidates(&sample).iter().filter_map(Layout::width).max();
    let mut keys = keys.clone();
    let in_order = keys.order.keys.iter_mut().map(|key| &mut key.column);
    for column in keys.columns.iter_mut().chain(in_order).filter(|column| is_year(column)) {
        let is_there = memchr::memmem::find(sample.bytes, column.name.as_bytes()).is_some();
        if is_there && column.index >= width && keys.order.header != Some(false) {
            column.index = None;
        }
    }
    Ok(Some(keys))
}

/// Keys whose window goes by a key with no type, if the first date key turns out to be such a one.
pub fn settled_window(keys: &Keys, source: &mut Source) -> Result<Option<Keys>> {
    let before_dates = (0..keys.ordering).take_while(|&key| !keys.encoders[key].is_date());
    let untyped: Vec<_> = before_dates.filter(|&key| keys.encoders[key].awaits_type()).collect();
    let Some(&first) = untyped.first().filter(|_| keys.window.is_some()) else { return Ok(None) };
    // By itself the window would go by a column that the file need not have.
    let unsettled = detect::by_keys(&Sample::take(source, keys, Purpose::Arrange)?).ok();
    let trial = keys.with_window_on(first);
    let sample = &Sample::take(source, &trial, Purpose::Arrange)?;
    let Ok(mut layout) = detect::by_keys(sample) else { return Ok(None) };
    detect::join_date_and_time(sample, &mut layout);
    match unsettled {
        // As words, a log would lose its traces.
        Some(found) if found.syntax.is_log() && !layout.syntax.is_log() => return Ok(None),
        None if !layout.has_records() => return Ok(Some(keys.with_window_on(first))),
        _ => {}
    }
    let options = &keys.order.values;
    for column in SampledColumn::all(sample, &layout, untyped.into_iter()) {
        let column_type = column.log_type()?.unwrap_or(ColumnType::of(&column.texts(), options)?);
        if let ColumnType::Date(_) | ColumnType::AmbiguousDate = column_type {
            let mut keys = keys.with_window_on(column.key);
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
    /// Those of `keys`, without the marks of `--missing`, whose escapes may not be decoded.
    fn all(
        sample: &'a Sample<'a>,
        layout: &'a Layout,
        keys: impl Iterator<Item = usize>,
    ) -> Vec<Self> {
        let marks = &sample.order.values.missing;
        let is_mark = |text: &[u8]| marks.iter().any(|mark| trim(mark.as_bytes()) == trim(text));
        let copy = |value: Value| {
            let text = &value.text.bytes()[..value.text.len().min(VALUE_START)];
            (!is_mark(text)).then(|| (text.to_vec(), value.kind))
        };
        let mut all: Vec<_> =
            keys.map(|key| Self { sample, layout, key, values: Vec::new() }).collect();
        for row in layout.records(sample) {
            if all.is_empty() || all.iter().map(|it| it.values.len()).sum::<usize>() > MAX_VALUES {
                break;
            }
            for Self { key, values, .. } in &mut all {
                let source = layout.sources[*key];
                let cell = source.column().and_then(|column| row.cell(column));
                if !cell.is_some_and(|cell| is_mark(&sample.bytes[cell])) {
                    values.extend(row.with_value(source, copy).flatten());
                }
            }
        }
        all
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
        let has_times = matches!(&self.layout.syntax, Syntax::Log(log) if log.has_times());
        if self.is_log_time() && (self.values.is_empty() || has_times) {
            let pattern = self.sample.order.values.date_format.as_deref();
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
        let mut written = self.values.iter().filter(|(_, kind)| *kind == ValueKind::Text);
        let shown = written.find_map(|(text, _)| encoder.decimal_shown_by(text));
        if let Some(mark) = encoder.decimal_mut() {
            *mark = shown.unwrap_or(self.layout.usual_decimal_mark());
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
