//! Telling that a file is a log.
//!
//! Detection first finds the best layout as a table. A `LogCandidate` is the same sample read as a
//! log, and [`instead_of`] takes it if the table lacks the keys' columns, or its header turns out to
//! be a line of the log.

mod candidate;

pub use candidate::lines;
use candidate::{LogCandidate, has_key};

use super::header;
use super::layout::{Header, Layout};
use crate::format::Syntax;
use crate::format::jsonl::JsonLines;
use crate::format::log::{self, Levels, Log};
use crate::key::{Condition, Encoder, Test};
use crate::table::keys::Keys;
use crate::table::sample::{Row, Sample};
use crate::table::source::KeySource;

/// The layout of a file that is to be read as a log: by `--format log`, or as the first file was.
pub fn lay_out(sample: &Sample) -> Layout {
    layout_of(settle(sample), sample)
}

/// The layout as a log, if the first file is one rather than what `best` takes it for.
pub fn instead_of(best: &Layout, sample: &Sample) -> Option<Layout> {
    let order = sample.order;
    let is_pinned = order.format.is_some()
        || [order.delimiter, order.quote, order.escape].iter().any(Option::is_some)
        || sample.declaration().is_some()
        || sample.known.is_some()
        || sample.order.header == Some(true);
    if is_pinned || !sample.keys.has_names() {
        return None;
    }
    // As a log it would be torn apart. As JSON Lines it is refused, with the remedy.
    if sample.is_json_document() && sample.keys.record_start.is_none() {
        return None;
    }
    if best.syntax.is_jsonl() {
        return instead_of_json(best, sample);
    }
    // Most tables end here, without the cost of a search for times.
    if best.has_columns && best.is_table() && !may_have_time(best, sample) {
        return None;
    }
    let log = settle(sample);
    let candidate = LogCandidate { layout: layout_of(log.clone(), sample), log, sample };
    if !candidate.carries_times_or_fields() {
        return candidate.without_times(best);
    }
    let is_log =
        if best.has_columns { candidate.refutes(best) } else { candidate.stands_in_for(best) };
    is_log.then_some(candidate.layout)
}

/// For a later file that is read as the first one was: whether only a log would give it its keys.
pub fn is_needed_for(layout: &Layout, sample: &Sample) -> bool {
    let is_json = layout.syntax.is_jsonl();
    sample.order.format.is_none() && is_json && instead_of_json(layout, sample).is_some()
}

/// For errors in a later file, where the first was read as something else.
pub fn log_remedy(keys: &Keys, syntax: &Syntax) -> Option<&'static str> {
    let has_log_key = keys.named_columns().any(|column| matches!(&*column.name, "time" | "level"));
    let remedy = "if these are the logs of different programs, add --format log";
    (has_log_key && !syntax.is_log()).then_some(remedy)
}

/// In a W3C log, a date key on `time` takes in the `date` before it, unless a pattern says how to
/// read it alone.
pub fn join_date_and_time(sample: &Sample, layout: &mut Layout) {
    let Some(Header { names, .. }) = layout.header.as_ref().filter(|_| is_w3c(sample)) else {
        return;
    };
    for (source, encoder) in layout.sources.iter_mut().zip(&sample.keys.encoders) {
        if let KeySource::Cell(column @ 1..) = *source
            && [names.get(column - 1), names.get(column)] == [b"date", b"time"]
            && (encoder.is_date() || encoder.awaits_type())
            && sample.order.values.date_format.is_none()
        {
            *source = KeySource::TwoCells { last: column };
        }
    }
}

/// A W3C log's times are in UTC, whether it is read as a table or as a log.
pub fn assume_utc(sample: &Sample, layout: &Layout, encoders: &mut [Encoder]) {
    let columns = sample.keys.columns.iter().zip(&layout.sources).filter(|_| is_w3c(sample));
    for (encoder, (column, source)) in encoders.iter_mut().zip(columns) {
        let is_own = matches!(source, KeySource::TwoCells { .. })
            || (layout.syntax.is_log() && log::is_time(column));
        if let Some(times) = encoder.times_mut().filter(|_| is_own) {
            times.assume_utc();
        }
    }
}

fn is_w3c(sample: &Sample) -> bool {
    sample.header_mark() == Some("#Fields:")
}

/// JSON Lines whose levels match the tiers of `keys` by meaning.
pub fn json_lines(keys: &Keys) -> Syntax {
    let levels = level_keys(keys).filter(|(_, levels)| levels.lists_names);
    Syntax::Jsonl(JsonLines { levels: levels.collect() })
}

/// Each key on the column `level`, with the names that its tiers take.
fn level_keys(keys: &Keys) -> impl Iterator<Item = (usize, Levels)> {
    (0..keys.len()).filter(|&key| log::is_level(&keys.columns[key])).map(|key| {
        let listed = keys.encoders[key].tiers().into_iter().flat_map(|tiers| tiers.values());
        // A label would write the milder level over a fatal one.
        let is_relabelled = key == 0 && keys.order.labels.is_some();
        let is_excluded = keys.condition(key).is_some_and(|it| it.test == Test::Unlisted);
        let error_takes_fatal = !is_relabelled && !is_excluded;
        (key, Levels::new(listed, error_takes_fatal))
    })
}

fn settle(sample: &Sample) -> Log {
    let keys = sample.keys;
    // Without a date key nobody has checked these, and nothing needs them.
    let settings = keys.order.values.times().unwrap_or_default();
    let levels = level_keys(keys).map(|(_, levels)| levels);
    let lines = lines(sample).map(|(_, line)| line);
    Log::new(lines, &settings, levels.collect(), sample.record_start())
}

fn layout_of(log: Log, sample: &Sample) -> Layout {
    // All above the first record stays on top, and that record may start with `#`.
    let first = lines(sample).find(|(_, line)| log.is_head(line));
    let is_settled = sample.keys.record_start.is_some() || sample.order.header_lines.is_some();
    let layout = header::lay_out(sample, Syntax::Log(log), Some(false));
    match first {
        Some((start, _)) if start != layout.records_start && !is_settled => {
            Layout::new(sample, layout.syntax, layout.sources, start)
        }
        _ => layout,
    }
}

/// JSON Lines become a log only for a `time` or `level` that they lack, or for the names of
/// levels that `level` gives as numbers. A time of day is no `time`, and beside `@t` both names
/// belong to the program's own values.
fn instead_of_json(json: &Layout, sample: &Sample) -> Option<Layout> {
    let first = json.records(sample).next();
    let is_compact =
        || first.iter().any(|row| json.syntax.cell_names(row.line()).contains(&"@t".into()));
    let is_lacking = |&key: &usize| {
        let (column, encoder) = (&sample.keys.columns[key], &sample.keys.encoders[key]);
        let is_clock = |row: &Row| {
            let value = row.value(key);
            value.get(2) == Some(&b':')
                && ((encoder.is_date() && !encoder.accepts(&value))
                    || (encoder.awaits_type() && settle(sample).has_dates()))
        };
        (log::is_time(column) || log::is_level(column))
            && (!has_key(json, sample, key) || is_compact() || first.iter().any(is_clock))
    };
    let mut columns = sample.keys.named_columns();
    // With a name before it, a line would no longer be JSON.
    if sample.order.with_filename
        && columns.any(|column| log::is_time(column) || log::is_level(column))
    {
        return Some(lay_out(sample));
    }
    let lacking: Vec<_> = sample.keys.named().filter(is_lacking).collect();
    if lacking.is_empty() {
        let log = has_numbered_levels(json, sample).then(|| settle(sample));
        return log.filter(Log::prefers_named_levels).map(|log| layout_of(log, sample));
    }
    let layout = lay_out(sample);
    lacking.into_iter().any(|key| has_key(&layout, sample, key)).then_some(layout)
}

/// Whether a key lists the names of levels, and the first record has a number there.
fn has_numbered_levels(json: &Layout, sample: &Sample) -> bool {
    let Some(first) = json.records(sample).next() else { return false };
    sample.keys.named().filter(|&key| log::is_level(&sample.keys.columns[key])).any(|key| {
        let tiers = sample.keys.encoders[key].tiers();
        let compared = sample.keys.condition(key).and_then(Condition::comparison);
        (tiers.is_some_and(|tiers| tiers.values().any(log::is_level_name))
            || compared.is_some_and(|it| log::is_level_name(it.value.as_bytes())))
            && first.value(key).iter().all(u8::is_ascii_digit)
    })
}

/// Whether the header has enough digits in it to hold a time.
fn may_have_time(table: &Layout, sample: &Sample) -> bool {
    let Some(header) = &table.header else { return true };
    sample.bytes[header.span.clone()].iter().filter(|byte| byte.is_ascii_digit()).count() >= 3
}
