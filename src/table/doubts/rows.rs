//! The doubts that any record may raise, wherever it stands in its file.

use super::formats::{MIXED_ENDS, NUL_REMEDY};
use super::header::REPEATED_HEADER;
use super::words::Headings;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::Cells;
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::record::ScanOutput;
use crate::table::detect::Layout;
use crate::table::sample::Sample;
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
    headings: Option<Headings>,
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
            has_rare_checks: headings.is_some()
                || header_mark.is_some()
                || sample.ends == LineEnds::Cr,
            headings,
        }
    }

    /// How many cells of a record the checks have to tell apart.
    pub fn cells_needed(&self) -> usize {
        self.headings.as_ref().map_or(0, |headings| headings.width + 1)
    }

    /// Whether `value` is what a repeated header would have for `key`.
    pub fn is_heading(&self, key: usize, value: &[u8]) -> bool {
        self.key_headings[key].as_deref() == Some(value) || value.starts_with(BYTE_ORDER_MARK)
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
            output.doubt(Doubt::RepeatedHeader, record.span.clone(), Self::repeated_header);
        } else if self.has_rare_checks {
            self.check_rarely(record, output);
        }
    }

    #[inline(never)]
    fn check_rarely(&self, record: &Record<impl Cells>, output: &mut ScanOutput) {
        let span = record.span.clone();
        if self.has_header_mark(record.text()) {
            return output.doubt(Doubt::RepeatedHeader, span, Self::repeated_header);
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

    pub fn repeated_header() -> Error {
        let [cause, remedy] = REPEATED_HEADER;
        Error::bad_input(cause).note(remedy)
    }

    /// Adds to the `error` of an invalid `record` that it is the header again, if it is.
    pub fn explain(&self, record: &[u8], error: Error) -> Error {
        if !self.repeats_header(record) {
            return error;
        }
        let [_, remedy] = REPEATED_HEADER;
        error.note(format!("this line repeats the header; {remedy}"))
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
