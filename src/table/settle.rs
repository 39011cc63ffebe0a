//! What the first records settle for all files: decimal marks, and the order of day and month.

use super::detect::Layout;
use super::sample::Sample;
use crate::format::{Format, ValueKind, log};
use crate::key::{Decimal, Encoder};

/// The keys' encoders, with all that the sample settles.
pub fn settled_encoders(sample: &Sample, layout: &Layout) -> Vec<Encoder> {
    let mut encoders = sample.keys.encoders.clone();
    if sample.keys.order.values.decimal.is_none() {
        settle_decimal_marks(sample, layout, &mut encoders);
    }
    settle_day_orders(sample, layout, &mut encoders);
    encoders
}

/// Each number key gets the mark of the first sampled value that shows one.
fn settle_decimal_marks(sample: &Sample, layout: &Layout, encoders: &mut [Encoder]) {
    let is_semicolons = layout.syntax.format() == Format::Csv && layout.separator() == Some(b';');
    for (encoder, &source) in encoders.iter_mut().zip(&layout.sources) {
        if encoder.decimal_mut().is_none() {
            continue;
        }
        let shown = layout.records(sample).find_map(|row| {
            row.with_value(source, |value| match value.kind {
                ValueKind::Text => encoder.decimal_shown_by(value.text.bytes()),
                ValueKind::JsonNumber | ValueKind::Time(_) => None,
            })?
        });
        if let Some(mark) = encoder.decimal_mut() {
            *mark = shown.unwrap_or(if is_semicolons { Decimal::Comma } else { Decimal::Point });
        }
    }
}

/// Each date key gets the one order of day and month that its sampled values fit.
fn settle_day_orders(sample: &Sample, layout: &Layout, encoders: &mut [Encoder]) {
    for (key, encoder) in encoders.iter_mut().enumerate() {
        // Each log settles its own.
        let is_log_time = layout.syntax.is_log()
            && sample.keys.fixed_sources[key].is_none()
            && log::is_time(&sample.keys.columns[key]);
        if !encoder.is_date() || is_log_time {
            continue;
        }
        let values = layout.records(sample).map(|row| row.start_of_value(layout.sources[key]));
        let values: Vec<_> = values.filter(|value| !encoder.is_missing_mark(value)).collect();
        if let Some(times) = encoder.times_mut() {
            times.settle(values.iter().map(Vec::as_slice));
        }
    }
}
