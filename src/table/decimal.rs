//! Deciding each number key's decimal mark, once for all files.

use super::detect::{Layout, Sample};
use crate::format::{Format, ValueKind};
use crate::key::{Decimal, Encoder};

/// Each number key gets the mark of the first sampled value that shows one.
pub fn with_decimal_marks(sample: &Sample, layout: &Layout) -> Vec<Encoder> {
    let mut encoders = sample.keys.encoders.clone();
    if sample.keys.order.values.decimal.is_some() {
        return encoders;
    }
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
    encoders
}
