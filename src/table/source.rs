//! Where a key gets its value. Sampling and scanning both ask here.

use std::ops::Range;

use crate::format::trimmed;
use crate::format::{Captures, Cells, Pattern, Value};
use crate::input::LineEnds;
use crate::memory::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeySource {
    Cell(usize),
    /// A cell with the one before it, as they stand.
    TwoCells {
        last: usize,
    },
    /// A named group of one of the `--extract` patterns.
    Capture {
        pattern: usize,
        group: usize,
    },
    /// The whole record as it stands, less the byte that ends it.
    Record,
}

impl KeySource {
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Cell(column) => Some(column),
            Self::TwoCells { .. } | Self::Capture { .. } | Self::Record => None,
        }
    }

    /// The last cell that its value needs.
    pub fn last_column(self) -> Option<usize> {
        if let Self::TwoCells { last } = self { Some(last) } else { self.column() }
    }
}

/// One thread's `--extract` patterns, with what they found in the latest record.
pub struct Extractor(Vec<(Pattern, Captures)>);

impl Extractor {
    pub fn new(patterns: &[Pattern]) -> Self {
        Self(patterns.iter().map(|pattern| (pattern.clone(), Captures::new(pattern))).collect())
    }

    /// Runs the patterns on `bytes[span]`, whose cells are `cells`.
    #[inline(always)]
    pub fn record<'a, C: Cells + ?Sized>(
        &'a mut self,
        bytes: &'a [u8],
        span: Range<usize>,
        cells: &'a C,
        ends: LineEnds,
    ) -> Record<'a, C> {
        for (pattern, captures) in &mut self.0 {
            let len = ends.text(&bytes[span.clone()]).len();
            captures.find(pattern, bytes, span.start..span.start + len);
        }
        Record { bytes, span, cells, ends, extractor: self }
    }
}

/// One record, as its keys see it.
pub struct Record<'a, C: ?Sized> {
    pub bytes: &'a [u8],
    /// With its line end.
    pub span: Range<usize>,
    pub cells: &'a C,
    ends: LineEnds,
    extractor: &'a Extractor,
}

impl<'a, C: Cells + ?Sized> Record<'a, C> {
    #[inline(always)]
    pub fn text(&self) -> &'a [u8] {
        &self.bytes[self.span.clone()]
    }

    /// Where the text of `source` stands, if the record has it.
    #[inline(always)]
    pub fn find(&self, source: KeySource) -> Option<Range<usize>> {
        match source {
            KeySource::Cell(column) => self.cells.cell(column),
            KeySource::TwoCells { last } => {
                Some(self.cells.cell(last - 1)?.start..self.cells.cell(last)?.end)
            }
            KeySource::Capture { pattern, group } => self.extractor.0[pattern].1.group(group),
            KeySource::Record => {
                let is_ended = self.text().last().is_some_and(|&byte| self.ends.is_end(byte));
                Some(self.span.start..self.span.end - usize::from(is_ended))
            }
        }
    }

    /// The value is empty if the record lacks it.
    #[inline(always)]
    pub fn value<'v>(&'v self, source: KeySource, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let text = || Span::new(self.bytes, self.find(source).unwrap_or_default());
        match source {
            KeySource::Cell(column) => self.cells.value(self.bytes, column, scratch),
            KeySource::TwoCells { .. } | KeySource::Capture { .. } => Value::text(trimmed(text())),
            KeySource::Record => Value::text(text()),
        }
    }
}
