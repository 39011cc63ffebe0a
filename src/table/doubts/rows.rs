//! The doubts that any record may raise, wherever it stands in its file.

use std::ops::Range;

use super::header::REPEATED_HEADER;
use super::last_rows::LastRows;
use super::line_ends::{MIXED_ENDS, NUL_REMEDY};
use super::widths::{explain_width, usual_width};
use super::words::Headings;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Cells, Syntax, Wanted};
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::record::ScanOutput;
use crate::table::detect::{Layout, Sample};
use crate::table::source::Record;

/// A longer header is not looked for again.
const MAX_HEADER_LEN: usize = 1 << 16;

pub struct RowChecks {
    ends: LineEnds,
    /// Without its line end. Empty if there is none.
    header: Vec<u8>,
    /// What the header line starts with, in a file whose later headers may differ from it.
    header_mark: Option<&'static str>,
    /// The header's name for each key's column.
    key_headings: Vec<Option<Vec<u8>>>,
    /// The number of cells in nearly all rows of a table.
    usual_width: Option<usize>,
    has_header: bool,
    headings: Option<Headings>,
    last_rows: Option<LastRows>,
    /// Whether [`Self::check_record`] has anything to do beside comparing with the header.
    has_rare_checks: bool,
}

impl RowChecks {
    pub fn new(sample: &Sample, layout: &Layout) -> Self {
        let header = layout.header.as_ref().filter(|header| header.span.len() < MAX_HEADER_LEN);
        let heading = |column: usize| Some(header?.names.get(column).to_vec());
        let header_text = header.map_or(&[][..], |header| &sample.bytes[header.span.clone()]);
        let headings = Headings::new(sample, layout);
        let header_mark = sample.settings.header_mark();
        Self {
            ends: sample.ends,
            header: sample.ends.text(header_text).to_vec(),
            header_mark,
            key_headings: layout.sources.iter().map(|source| heading(source.column()?)).collect(),
            usual_width: usual_width(sample, layout),
            has_header: layout.header.is_some(),
            has_rare_checks: headings.is_some()
                || header_mark.is_some()
                || sample.ends == LineEnds::Cr,
            headings,
            last_rows: LastRows::new(sample, layout),
        }
    }

    /// How many cells of a record the checks have to tell apart.
    pub fn cells_needed(&self) -> usize {
        match &self.headings {
            Some(headings) => headings.width + 1,
            None => self.usual_width.unwrap_or(0),
        }
    }

    pub fn usual_width(&self) -> Option<usize> {
        self.usual_width
    }

    /// Whether `value` is what a repeated header would have for `key`.
    pub fn is_heading(&self, key: usize, value: &[u8]) -> bool {
        self.key_headings[key].as_deref() == Some(value) || value.starts_with(BYTE_ORDER_MARK)
    }

    /// The doubt about a row with `width` cells, if that is unusual.
    pub fn ragged_row(&self, width: usize) -> Option<impl FnOnce() -> Error + use<>> {
        let usual = self.usual_width.filter(|&usual| usual != width)?;
        let has_header = self.has_header;
        Some(move || explain_width(width, usual, has_header))
    }

    #[inline(always)]
    fn repeats_header(&self, record: &[u8]) -> bool {
        // It may have a byte-order mark, and a CRLF.
        if record.len().wrapping_sub(self.header.len()) > 5 || self.header.is_empty() {
            return false;
        }
        let text = self.ends.text(record);
        text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text) == self.header
    }

    /// The bytes that a row of csv or tsv starts with if [`Self::is_header`].
    pub fn header_starts(&self) -> impl Iterator<Item = u8> {
        let mark = self.header_mark.unwrap_or_default().as_bytes();
        [&self.header, BYTE_ORDER_MARK, mark].into_iter().filter_map(<[u8]>::first).copied()
    }

    /// Whether `record` is a header again, the one doubt that a key of text cannot rule out.
    pub fn is_header(&self, record: &[u8]) -> bool {
        self.repeats_header(record) || self.has_header_mark(record)
    }

    fn has_header_mark(&self, record: &[u8]) -> bool {
        self.header_mark.is_some_and(|mark| record.starts_with(mark.as_bytes()))
    }

    /// Whether [`Self::check_record`] might doubt `record`, which has `width` cells.
    #[inline(always)]
    pub fn may_doubt(&self, record: &[u8], width: usize) -> bool {
        let is_rare = || {
            self.has_header_mark(record)
                || self.ends == LineEnds::Cr
                || self.headings.as_ref().is_some_and(|headings| headings.width != width)
        };
        self.repeats_header(record) || (self.has_rare_checks && is_rare())
    }

    /// Called for each valid record on the plain path.
    #[inline(always)]
    pub fn check_record(&self, record: &Record<impl Cells>, output: &mut ScanOutput) {
        if self.repeats_header(record.text()) {
            doubt_header(record.span.clone(), output);
        } else if self.has_rare_checks {
            self.check_rarely(record, output);
        }
    }

    #[inline(never)]
    fn check_rarely(&self, record: &Record<impl Cells>, output: &mut ScanOutput) {
        let span = record.span.clone();
        if self.has_header_mark(record.text()) {
            return doubt_header(span, output);
        }
        if self.ends == LineEnds::Cr && record.text().ends_with(b"\n") {
            let [cause, remedy] = MIXED_ENDS;
            output.doubt(Doubt::LineEnds, span.clone(), || Error::bad_input(cause).note(remedy));
        }
        let width = record.cells.width();
        if let Some(headings) = &self.headings
            && width != headings.width
            && !(self.header_mark.is_some() && record.text().starts_with(b"#"))
            && !output.has_doubt(Doubt::ShiftedWords)
            && headings.is_shifted(record.bytes, span.start, record.cells)
        {
            output.doubt(Doubt::ShiftedWords, span, || headings.explain(width));
        }
    }

    /// What to do about an invalid record that is evidently no record at all.
    pub fn remedy(&self, record: &Record<impl Cells>) -> Option<String> {
        if self.repeats_header(record.text()) {
            let [_, remedy] = REPEATED_HEADER;
            return Some(format!("this line repeats the header; {remedy}"));
        }
        let line = self.ends.text(record.text());
        self.last_rows.as_ref()?.remedy(record.bytes, line, record.cells)
    }

    /// Doubts the last record of `chunk`, should it be the last of its file.
    pub fn check_last_record(
        &self,
        chunk: &[u8],
        syntax: &Syntax,
        wanted: Wanted,
        starts_record: impl Fn(usize) -> bool,
        output: &mut ScanOutput,
    ) {
        if let Some(last_rows) = &self.last_rows {
            last_rows.check(chunk, syntax, wanted, starts_record, output);
        }
    }

    /// Zeek logs that were joined would leave all but the first in the footer.
    pub fn check_footer(&self, part: &[u8], output: &mut ScanOutput) {
        let Some(mark) = self.header_mark else { return };
        let starts_line = |&at: &usize| at == 0 || self.ends.is_end(part[at - 1]);
        if let Some(at) = memchr::memmem::find_iter(part, mark).find(starts_line) {
            let cause =
                "the footer holds another header, and the records below it stay as they are";
            let [_, remedy] = REPEATED_HEADER;
            output.doubt(Doubt::RepeatedHeader, at..at, || Error::bad_input(cause).note(remedy));
        }
    }

    /// Adds what may have made the record that starts `bytes` too long.
    pub fn explain_length(&self, bytes: &[u8], error: Error) -> Error {
        let has_nul = self.ends != LineEnds::Nul && memchr::memchr(0, bytes).is_some();
        if has_nul { error.note(NUL_REMEDY) } else { error }
    }
}

#[cold]
fn doubt_header(span: Range<usize>, output: &mut ScanOutput) {
    let [cause, remedy] = REPEATED_HEADER;
    output.doubt(Doubt::RepeatedHeader, span, || Error::bad_input(cause).note(remedy));
}
