//! The doubts that any record may raise, wherever it stands in its file.

use std::ops::Range;

use super::format::{MIXED_ENDS, NUL_REMEDY};
use super::total::{self, footer_text};
use super::words::{Headings, shifted_row};
use crate::doubt::Doubt;
use crate::error::{Error, printable};
use crate::format::{Cells, Format, Next, Syntax, Wanted};
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::record::{ChunkError, ScanOutput, Sign};
use crate::table::detect::{Layout, MOST_CELLS, MOST_ROWS, Sample};
use crate::table::source::Record;

/// A longer header is not looked for again.
const LONGEST_HEADER: usize = 1 << 16;
const REPEATED_HEADER: &str = "pass the files separately rather than joined";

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
    has_columns: bool,
    /// Whether the words of nearly all rows are parted by tabs.
    has_tabs: bool,
    headings: Option<Headings>,
    may_end_in_total: bool,
    /// Whether [`Self::check_record`] has anything to do beside comparing with the header.
    has_rare_checks: bool,
}

impl RowChecks {
    pub fn new(sample: &Sample, layout: &Layout) -> Self {
        let header = layout.header.as_ref().filter(|header| header.span.len() < LONGEST_HEADER);
        let heading = |column: usize| Some(header?.names.get(column).to_vec());
        let headings = Headings::new(sample, layout);
        let header_mark = sample.settings.header_mark();
        Self {
            ends: sample.ends,
            header: header.map_or(Vec::new(), |header| {
                sample.ends.text(&sample.bytes[header.span.clone()]).to_vec()
            }),
            header_mark,
            key_headings: layout.sources.iter().map(|source| heading(source.column()?)).collect(),
            usual_width: usual_width(sample, layout),
            has_columns: has_columns(layout),
            has_tabs: has_tabs(sample, layout),
            has_header: layout.header.is_some(),
            has_rare_checks: headings.is_some()
                || header_mark.is_some()
                || sample.ends == LineEnds::Cr,
            headings,
            may_end_in_total: may_end_in_total(sample, layout),
        }
    }

    /// How many cells of a record the checks have to tell apart.
    pub fn cells_needed(&self) -> usize {
        self.usual_width.or(self.headings.as_ref().map(|headings| headings.width + 1)).unwrap_or(0)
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
        let others =
            if self.has_header { "the header and nearly all rows" } else { "nearly all rows" };
        Some(move || {
            let (count, remedy) = if width < usual {
                (
                    width.to_string(),
                    "the file may be cut off, or a cell may span lines without quotes",
                )
            } else {
                ("more".into(), "a cell may hold a separator and lack its quotes")
            };
            let cells = if width == 1 { "cell" } else { "cells" };
            Error::bad_input(format!("this row has {count} {cells}, where {others} have {usual}"))
                .note(remedy)
                .note("notes below a table stay there with --footer-start REGEX")
        })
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
        if self.header_mark.is_some_and(|mark| record.text().starts_with(mark.as_bytes())) {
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
            let [cause, remedy] = shifted_row(width, headings.width);
            output.doubt(Doubt::ShiftedWords, span, || Error::bad_input(cause).note(remedy));
        }
    }

    /// What to do about an invalid record that is evidently no record at all.
    pub fn remedy(&self, record: &Record<impl Cells>) -> Option<String> {
        if self.repeats_header(record.text()) {
            return Some(format!("this line repeats the header; {REPEATED_HEADER}"));
        }
        let line = self.ends.text(record.text());
        let word = footer_text(record.bytes, record.cells, self.has_columns)
            .filter(|_| self.may_end_in_total)?;
        Some(format!(
            "if this is a total or a note, keep it last with {}",
            footer_flag(line, &word)
        ))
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
        if !self.may_end_in_total {
            return;
        }
        let is_filled = |&byte: &u8| {
            !byte.is_ascii_whitespace()
                && byte != 0
                && syntax.dialect().is_none_or(|dialect| !dialect.is_blank(byte))
        };
        let Some(last) = chunk.iter().rposition(is_filled) else { return };
        let start =
            chunk[..last].iter().rposition(|&byte| self.ends.is_end(byte)).map_or(0, |end| end + 1);
        let line = self.ends.first_line(&chunk[start..]);
        let end = start + line.len();
        let mut reader = syntax.boxed_reader(Wanted { cells: total::MOST_CELLS, ..wanted });
        if matches!(reader.read(&chunk[..end], start), Ok(Next::Record { .. }))
            && let Some(word) = footer_text(chunk, &*reader, self.has_columns).or_else(|| {
                let is_note = self.has_tabs && !line.contains(&b'\t') && reader.width() > 1;
                is_note.then(|| reader.cell(0).map(|word| chunk[word].to_vec()))?
            })
            && starts_record(start)
            && !output
                .rejects
                .as_ref()
                .is_some_and(|rejects| rejects.trim_ascii_end().ends_with(line.trim_ascii_end()))
        {
            let why = Error::bad_input(
                "the last record looks like a total or a note, and was sorted like the rest",
            )
            .note(format!("to keep it last, add {}", footer_flag(line, &word)));
            output.signs.push(Sign::DoubtIfLast(Doubt::TotalRow, ChunkError::new(start..end, why)));
        }
    }

    /// Zeek logs that were joined would leave all but the first in the footer.
    pub fn check_footer(&self, part: &[u8], output: &mut ScanOutput) {
        let Some(mark) = self.header_mark else { return };
        let starts_line = |&at: &usize| at == 0 || self.ends.is_end(part[at - 1]);
        if let Some(at) = memchr::memmem::find_iter(part, mark).find(starts_line) {
            output.doubt(Doubt::RepeatedHeader, at..at, || {
                Error::bad_input(
                    "the footer holds another header, and the records below it stay as they are",
                )
                .note(REPEATED_HEADER)
            });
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
    output.doubt(Doubt::RepeatedHeader, span, || {
        Error::bad_input("this row repeats the header, and was sorted like the rest")
            .note(REPEATED_HEADER)
    });
}

/// Without a header, only csv is expected to be regular: SAM, GTF and logs with tabs are not.
fn usual_width(sample: &Sample, layout: &Layout) -> Option<usize> {
    let has_later_key = layout.sources.iter().any(|source| source.column() > Some(0));
    let is_expected =
        layout.header.is_some() || (layout.syntax.format() == Format::Csv && has_later_key);
    let is_regular = layout.separator().is_some() && layout.is_regular(MOST_ROWS);
    let is_whole_records = sample.keys.order.keys.is_empty();
    layout
        .width()
        .filter(|&width| is_expected && is_regular && !is_whole_records && width < MOST_CELLS)
}

fn has_tabs(sample: &Sample, layout: &Layout) -> bool {
    let mut without_tabs = layout.records(sample).filter(|row| !row.line().contains(&b'\t'));
    layout.syntax.format() == Format::Words
        && layout.evidence.widths.len() > 2
        && without_tabs.nth(1).is_none()
}

fn has_columns(layout: &Layout) -> bool {
    layout.separator().is_some() && layout.width() > Some(1)
}

/// Where other rows are totals too, as in a census, the last is one of the records.
fn may_end_in_total(sample: &Sample, layout: &Layout) -> bool {
    let is_table = matches!(layout.syntax.format(), Format::Csv | Format::Tsv | Format::Words)
        && (layout.header.is_some()
            || has_tabs(sample, layout)
            || layout.is_regular(if layout.separator().is_some() { 50 } else { 75 }));
    if !is_table || sample.settings.footer_start.is_some() {
        return false;
    }
    let totals = layout
        .records(sample)
        .filter(|row| footer_text(sample.bytes, row.cells(), has_columns(layout)).is_some());
    totals.take(3).count() < 3
}

/// A flag that makes `line`, which holds `word`, the start of a footer.
fn footer_flag(line: &[u8], word: &[u8]) -> String {
    let pattern = regex::escape(&printable(word, 64)).replace('\'', ".");
    let anchor = if line.starts_with(word) { "^" } else { "" };
    format!("--footer-start '{anchor}{pattern}'")
}
