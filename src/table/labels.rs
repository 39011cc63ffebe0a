//! Writing a tier's label in place of a cell's value.

use super::detect::Layout;
use super::sample::Sample;
use super::source::{KeySource, Record};
use crate::error::{Error, Result, quoted};
use crate::format::text::{is_space, trim};
use crate::format::{Cells, Label};
use crate::input::LineEnds;
use crate::memory::Buffer;

pub struct Labels {
    by_tier: Vec<Label>,
    column: usize,
    /// What pads a short row out to the column, in a format that can be padded.
    separator: Option<u8>,
    ends: LineEnds,
}

impl Labels {
    /// `None` if there is nothing to relabel.
    pub fn new(sample: &Sample, layout: &Layout) -> Result<Option<Self>> {
        let texts = sample.order.labels.as_ref().filter(|_| !sample.is_empty());
        let Some((texts, column)) = texts.zip(layout.sources[0].column()) else { return Ok(None) };
        let (syntax, encoding) = (&layout.syntax, sample.origin.encoding);
        let mut by_tier = Vec::new();
        for text in texts {
            let Some(label) = syntax.label(text) else {
                let cause =
                    format!("the label {} would not stay one cell in {}", quoted(text), &**syntax);
                let remedy = "choose a label without separators or line breaks";
                return Err(Error::usage(cause).note(remedy));
            };
            let encode = |cell: &[u8]| {
                encoding.encode(&String::from_utf8_lossy(cell)).map(Vec::from).ok_or_else(|| {
                    let cause =
                        format!("{} cannot write the label {}", encoding.name(), quoted(text));
                    Error::usage(cause).note("choose another label")
                })
            };
            by_tier.push(Label {
                bare: encode(&label.bare)?,
                quoted: encode(&label.quoted)?,
                ..label
            });
        }
        Ok(Some(Self { by_tier, column, separator: layout.separator(), ends: sample.ends }))
    }

    /// The most that a record gains: a label, and the separators that pad a short row out to it.
    pub fn growth(&self) -> usize {
        let lengths = self.by_tier.iter().map(|label| label.bare.len().max(label.quoted.len()));
        lengths.max().unwrap_or(0) + self.column
    }

    /// Appends `record` with the label of `tier` in its cell.
    pub fn write(&self, record: &Record<impl Cells>, tier: usize, out: &mut Buffer) {
        let label = &self.by_tier[tier];
        let Some(cell) = record.find(KeySource::Cell(self.column)) else {
            return self.write_short(record, label, out);
        };
        let text = &record.bytes[cell.clone()];
        let value = trim(text);
        let padding = text.iter().take_while(|&&byte| is_space(byte) && !value.is_empty()).count();
        let start = cell.start + padding;
        let was_quoted = matches!(value, [first, .., last] if [*first, *last] == [label.quote; 2]);
        out.extend(&record.bytes[record.span.start..start]);
        out.extend(if was_quoted { &label.quoted } else { &label.bare });
        out.extend(&record.bytes[start + value.len()..record.span.end]);
    }

    /// A row that stops short of the cell is padded out to it. In the other formats such a record
    /// has no place for a label.
    fn write_short(&self, record: &Record<impl Cells>, label: &Label, out: &mut Buffer) {
        let Some(separator) = self.separator else { return out.extend(record.text()) };
        out.extend(self.ends.text(record.text()));
        for _ in record.cells.width()..=self.column {
            out.push(separator);
        }
        out.extend(&label.bare);
        out.extend(self.ends.ending(record.text()));
    }
}
