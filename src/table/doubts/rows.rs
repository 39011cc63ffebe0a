//! What any row may turn out to be, wherever it stands: the header again, or shifted.

use std::ops::Range;

use super::formats::{MIXED_ENDS, NUL_REMEDY};
use super::words::Headings;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::Cells;
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::message::Level;
use crate::record::{Doubts, ScanOutput};
use crate::table::detect::Layout;
use crate::table::emit::{Emit, Payload};
use crate::table::sample::{Row, Sample};
use crate::table::source::Record;

/// A longer header is not looked for again.
const MAX_HEADER_LEN: usize = 1 << 16;
const JOINED_FILES: &str = "if files were joined, pass them separately";

pub struct RowChecks {
    ends: LineEnds,
    /// Without its quotes and line end. Empty if none is looked for.
    header: Vec<u8>,
    header_width: usize,
    /// What the header line starts with, in a file whose later headers may differ from it.
    header_mark: Option<&'static str>,
    /// In such a file, the first words of the comments that come with the header.
    comment_words: Vec<Vec<u8>>,
    /// The header's name for each key's column.
    key_headings: Vec<Option<Vec<u8>>>,
    headings: Option<Headings>,
    /// Whether a line that ends in LF would be written among lines that end in CR.
    may_mix_ends: bool,
    /// Whether [`Self::check_record`] has anything to do.
    has_rare_checks: bool,
}

impl RowChecks {
    pub fn new(
        sample: &Sample,
        layout: &Layout,
        rows: &[Row],
        emit: Emit,
        doubts: &Doubts,
    ) -> Self {
        let looks = !doubts.allows(Doubt::RepeatedHeader);
        let header =
            layout.header.as_ref().filter(|header| looks && header.span.len() < MAX_HEADER_LEN);
        let heading = |column: usize| Some(header?.names.get(column).to_vec());
        let header_text = header.map_or(&[][..], |header| &sample.bytes[header.span.clone()]);
        let headings = Headings::new(sample, layout, rows);
        let header_mark = sample.header_mark().filter(|_| looks);
        let comments = sample.ends.lines(&sample.bytes[..layout.records_start]);
        let comments =
            comments.filter(|_| header_mark.is_some()).map(|line| first_word(line).to_vec());
        let mut comment_words: Vec<_> = comments.collect();
        comment_words.dedup();
        let writes_records = matches!(emit.payload, Payload::Record | Payload::NamedRecord);
        let may_mix_ends = writes_records && sample.ends == LineEnds::Cr;
        Self {
            may_mix_ends,
            ends: sample.ends,
            header: unquoted(sample.ends.text(header_text)).collect(),
            header_width: header.map_or(0, |header| header.names.len()),
            header_mark,
            comment_words,
            key_headings: layout.sources.iter().map(|source| heading(source.column()?)).collect(),
            has_rare_checks: headings.is_some() || may_mix_ends,
            headings,
        }
    }

    /// Whether no record can fail them.
    pub fn is_empty(&self) -> bool {
        self.header.is_empty() && self.comment_words.is_empty() && !self.has_rare_checks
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
        // It may have quotes, a byte-order mark, and a CRLF.
        let most_added = 2 * self.header_width + 5;
        if record.len().wrapping_sub(self.header.len()) > most_added || self.header.is_empty() {
            return false;
        }
        let text = self.ends.text(record);
        unquoted(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)).eq(self.header.iter().copied())
    }

    /// The bytes that a row of csv or tsv starts with if [`Self::is_header`].
    pub fn header_starts(&self) -> impl Iterator<Item = u8> {
        let starts = [&self.header, BYTE_ORDER_MARK, b"\"", b"#"].into_iter();
        starts.filter_map(<[u8]>::first).copied().filter(|_| !self.header.is_empty())
    }

    /// Whether `record` is the header again, or one of the comments that come with a marked one.
    #[inline(always)]
    pub fn is_header(&self, record: &[u8]) -> bool {
        self.repeats_header(record) || (record.starts_with(b"#") && self.repeats_comment(record))
    }

    #[cold]
    fn repeats_comment(&self, record: &[u8]) -> bool {
        self.comment_words.iter().any(|word| first_word(record) == word)
    }

    /// Drops the record at `span`, which [`Self::is_header`], or stops the job at it.
    #[cold]
    pub fn drop_header(&self, chunk: &[u8], span: Range<usize>, output: &mut ScanOutput) {
        let record = &chunk[span.clone()];
        let is_marked = self.header_mark.is_some_and(|mark| record.starts_with(mark.as_bytes()));
        let (level, cause) = if is_marked && !self.repeats_header(record) {
            (Level::Error, "this line starts a table with other columns")
        } else if self.header_width == 1 {
            (Level::Error, "this line may be the header again, or a value")
        } else {
            (Level::Warning, "this line repeats the header, and was dropped")
        };
        let why = || Error::bad_input(cause).note(JOINED_FILES);
        output.doubt_as(level, Doubt::RepeatedHeader, span, why);
        output.counts.dropped += 1;
    }

    /// Whether [`Self::check_record`] might doubt a record of `width` cells.
    #[inline(always)]
    pub fn may_doubt(&self, width: usize) -> bool {
        self.has_rare_checks
            && (self.may_mix_ends
                || self.headings.as_ref().is_some_and(|headings| headings.width != width))
    }

    /// Called for each valid record on the plain path.
    #[inline(always)]
    pub fn check_record(&self, record: &Record<impl Cells>, output: &mut ScanOutput) {
        if self.has_rare_checks {
            self.check_rarely(record, output);
        }
    }

    #[inline(never)]
    fn check_rarely(&self, record: &Record<impl Cells>, output: &mut ScanOutput) {
        let span = record.span.clone();
        if self.may_mix_ends && record.text().ends_with(b"\n") {
            let [cause, remedy] = MIXED_ENDS;
            output.doubt(Doubt::LineEnds, span.clone(), || Error::bad_input(cause).note(remedy));
        }
        let width = record.cells.width();
        if let Some(headings) = &self.headings
            && width != headings.width
            && !output.has_doubt(Doubt::ShiftedWords)
            && headings.is_shifted(record.bytes, span.start, record.cells)
        {
            output.doubt(Doubt::ShiftedWords, span, || headings.explain(width));
        }
    }

    /// Zeek logs that were joined would leave all but the first in the footer.
    pub fn check_footer(&self, part: &[u8], output: &mut ScanOutput) {
        let Some(mark) = self.header_mark else { return };
        let starts_line = |&at: &usize| at == 0 || self.ends.is_end(part[at - 1]);
        if let Some(at) = memchr::memmem::find_iter(part, mark).find(starts_line) {
            let cause = "the footer holds another table, whose records would be left out of order";
            let why = || Error::bad_input(cause).note(JOINED_FILES);
            output.doubt(Doubt::RepeatedHeader, at..at, why);
        }
    }

    /// Adds what may have made the record that starts `bytes` too long.
    pub fn explain_length(&self, bytes: &[u8], error: Error) -> Error {
        let has_nul = self.ends != LineEnds::Nul && memchr::memchr(0, bytes).is_some();
        if has_nul { error.note(NUL_REMEDY) } else { error }
    }
}

#[inline(always)]
fn unquoted(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().copied().filter(|&byte| byte != b'"')
}

fn first_word(line: &[u8]) -> &[u8] {
    line.split(u8::is_ascii_whitespace).next().unwrap_or_default()
}
