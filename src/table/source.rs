//! Where a key gets its value. Sampling and scanning both ask here.

use std::ops::Range;

use crate::format::trimmed;
use crate::format::{Captures, Cells, Pattern, Value};
use crate::input::{Encoding, LineEnds};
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
    /// The whole record as it stands, without its line end and the CR of any CRLF.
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
pub struct Extractor {
    patterns: Vec<(Pattern, Captures)>,
    encoding: Encoding,
    /// The latest record as the patterns saw it, unless it is UTF-8.
    decoded: Vec<u8>,
}

impl Extractor {
    pub fn new(patterns: &[Pattern], encoding: Encoding) -> Self {
        let patterns = patterns.iter().map(|pattern| (pattern.clone(), Captures::new(pattern)));
        Self { patterns: patterns.collect(), encoding, decoded: Vec::new() }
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
        for (pattern, captures) in &mut self.patterns {
            let text = ends.text(&bytes[span.clone()]);
            if self.encoding.is_utf_8() {
                captures.find(pattern, bytes, span.start..span.start + text.len());
            } else {
                self.encoding.decode_into(text, &mut self.decoded);
                captures.find(pattern, &self.decoded, 0..self.decoded.len());
            }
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

    /// Where the text of `source` stands, if the record has it. A group that was found in decoded
    /// text is only known to be somewhere in the record.
    #[inline(always)]
    pub fn find(&self, source: KeySource) -> Option<Range<usize>> {
        match source {
            KeySource::Cell(column) => self.cells.cell(column),
            KeySource::TwoCells { last } => {
                Some(self.cells.cell(last - 1)?.start..self.cells.cell(last)?.end)
            }
            KeySource::Capture { pattern, group } => {
                let found = self.extractor.patterns[pattern].1.group(group)?;
                Some(if self.extractor.encoding.is_utf_8() { found } else { self.span.clone() })
            }
            KeySource::Record => {
                // Blank lines go with the record above them, but are no part of what it says.
                let mut text = self.text();
                while !self.ends.ending(text).is_empty() {
                    text = self.ends.text(text);
                }
                Some(self.span.start..self.span.start + text.len())
            }
        }
    }

    /// The decoded value, which is empty if the record lacks it.
    #[inline(always)]
    pub fn value<'v>(&'v self, source: KeySource, scratch: &'v mut Vec<u8>) -> Value<'v> {
        if self.extractor.encoding.is_utf_8() {
            self.undecoded_value(source, scratch)
        } else {
            self.decoded_value(source, scratch)
        }
    }

    #[inline(never)]
    fn decoded_value<'v>(&'v self, source: KeySource, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let Extractor { patterns, encoding, decoded } = self.extractor;
        if let KeySource::Capture { pattern, group } = source {
            let found = patterns[pattern].1.group(group).unwrap_or_default();
            return Value::text(trimmed(Span::new(decoded, found)));
        }
        let text = &self.bytes[self.find(source).unwrap_or_default()];
        match source {
            _ if text.is_ascii() => return self.undecoded_value(source, scratch),
            KeySource::Cell(column) => self.cells.decode(self.bytes, column, *encoding, scratch),
            KeySource::Record => {
                encoding.decode_into(self.without_crs(text, &mut Vec::new()), scratch)
            }
            _ => encoding.decode_into(text, scratch),
        }
        Value::text(&scratch[..])
    }

    #[inline(always)]
    fn undecoded_value<'v>(&'v self, source: KeySource, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let text = || Span::new(self.bytes, self.find(source).unwrap_or_default());
        match source {
            KeySource::Cell(column) => self.cells.value(self.bytes, column, scratch),
            KeySource::TwoCells { .. } | KeySource::Capture { .. } => Value::text(trimmed(text())),
            KeySource::Record if memchr::memchr(b'\r', text().bytes()).is_none() => {
                Value::text(text())
            }
            KeySource::Record => Value::text(self.without_crs(text().bytes(), scratch)),
        }
    }

    /// `text` with an LF for each CRLF between its lines.
    #[inline(never)]
    fn without_crs<'v>(&self, text: &[u8], scratch: &'v mut Vec<u8>) -> &'v [u8] {
        scratch.clear();
        for line in self.ends.lines(text) {
            match self.ends.ending(line) {
                b"\r\n" => scratch.extend(self.ends.text(line).iter().chain(b"\n")),
                _ => scratch.extend(line),
            }
        }
        scratch
    }
}
