//! The doubt that a table ends in a total or in notes.

use std::ops::Range;

use super::footer_pattern::line_pattern;
use super::footer_row::{Columns, FooterRow, RowKind};
use super::values::{MAX_COLUMNS, MAX_RECORDS};
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Cells, Format, Next, Syntax, Wanted};
use crate::input::LineEnds;
use crate::key::Decimal;
use crate::key::number::is_any_number;
use crate::record::{ChunkError, ScanOutput, Sign};
use crate::table::detect::{Layout, Sample};

/// How far up from the last line a footer's start is looked for.
const MAX_LINES: usize = 20;

/// What the sample says of the rows that could end this table.
pub struct LastRows {
    ends: LineEnds,
    columns: Columns,
    /// The usual number of words, where nearly all rows have tabs between them.
    tabbed_words: Option<usize>,
    /// Whether a last line of words that starts like `Source: ...` would be a note.
    doubts_caption: bool,
    /// Whether a last row with no label would be a total.
    doubts_unlabelled: bool,
    /// Whether a last row that is labelled as an average would be one.
    doubts_average: bool,
    /// The pattern of a total or a note among the records. A remedy must not match that line.
    inner_pattern: Option<String>,
}

impl LastRows {
    /// `None` if there is nothing to doubt.
    pub fn new(sample: &Sample, layout: &Layout) -> Option<Self> {
        let tabbed_words = tabbed_words(sample, layout);
        let is_regular = layout.is_regular(if layout.separator().is_some() { 50 } else { 75 });
        let is_table = layout.may_have_header()
            && (layout.header.is_some() || tabbed_words.is_some() || is_regular);
        if !is_table || sample.settings.footer_start.is_some() {
            return None;
        }
        let records = layout.records(sample).take(MAX_RECORDS);
        let rows: Vec<_> =
            records.map(|row| FooterRow::new(sample.bytes, row.line(), row.cells())).collect();
        let has_columns = layout.separator().is_some() && layout.width() > Some(1);
        let columns = if has_columns { Columns::of(&rows) } else { Columns::None };
        let kinds: Vec<_> = rows.iter().map(|row| row.kind(columns)).collect();
        let is_inner =
            |&index: &usize| matches!(kinds[index..], [RowKind::Footer(_), RowKind::Record, ..]);
        let inner: Vec<_> = (0..kinds.len()).filter(is_inner).collect();
        // Where other rows are totals too, as in a census, the last is one of the records.
        if inner.len() > 1 || !kinds.iter().any(|kind| matches!(kind, RowKind::Record)) {
            return None;
        }
        let doubts_unlabelled =
            match kinds.iter().position(|kind| matches!(kind, RowKind::Unlabelled)) {
                Some(index) => sums_up(&rows[index], &rows[..index]),
                None => {
                    rows.iter().all(|row| row.values.first().is_some_and(|first| !first.is_empty()))
                }
            };
        let average = kinds.iter().position(|kind| matches!(kind, RowKind::Average(_)));
        let doubts_average = average.is_none_or(|index| averages(&rows[index], &rows[..index]));
        // A log's lines may start so too.
        let is_numbered = rows[0].values.first().is_some_and(|first| is_any_number(first));
        let doubts_caption = layout.syntax.format() == Format::Words
            && (layout.header.is_some() || is_numbered)
            && !rows[..rows.len() - 1].iter().any(FooterRow::has_caption);
        Some(Self {
            doubts_caption,
            ends: sample.ends,
            columns,
            tabbed_words,
            doubts_unlabelled,
            doubts_average,
            inner_pattern: inner.first().map(|&index| line_pattern(rows[index].line)),
        })
    }

    /// What to do about an invalid record, if it looks like a total or a note.
    pub fn remedy(&self, bytes: &[u8], line: &[u8], cells: &impl Cells) -> Option<String> {
        let RowKind::Footer(pattern) = self.kind(bytes, line, cells) else { return None };
        Some(format!("if this is a total or a note, keep it last with --footer-start '{pattern}'"))
    }

    fn kind(&self, bytes: &[u8], line: &[u8], cells: &(impl Cells + ?Sized)) -> RowKind {
        let is_untabbed_note = self.tabbed_words.is_some_and(|usual| {
            !line.contains(&b'\t') && cells.width() > 1 && cells.width() != usual
        });
        let row = FooterRow::new(bytes, line, cells);
        let is_note = is_untabbed_note || (self.doubts_caption && row.has_caption());
        match row.kind(self.columns) {
            RowKind::Footer(_) if self.inner_pattern == Some(line_pattern(line)) => RowKind::Record,
            RowKind::Footer(_) if self.inner_pattern.is_some() => {
                RowKind::Footer(line_pattern(line))
            }
            RowKind::Unlabelled if self.doubts_unlabelled => {
                let amounts = line.iter().position(u8::is_ascii_digit).unwrap_or(line.len());
                RowKind::Footer(line_pattern(&line[..amounts]))
            }
            RowKind::Average(pattern) if self.doubts_average => RowKind::Footer(pattern),
            RowKind::Record if is_note => RowKind::Footer(line_pattern(line)),
            kind => kind,
        }
    }

    /// Doubts the last records of `chunk`, should they be the last of their file.
    pub fn check(
        &self,
        chunk: &[u8],
        syntax: &Syntax,
        wanted: Wanted,
        starts_record: impl Fn(usize) -> bool,
        output: &mut ScanOutput,
    ) {
        let mut reader = syntax.boxed_reader(Wanted { cells: MAX_COLUMNS, ..wanted });
        // The remedy has to name the topmost, since it also ends this doubt.
        let mut topmost = None;
        let mut end = chunk.len();
        for lines_below in 0..MAX_LINES {
            let Some(span) = self.last_line(&chunk[..end], syntax) else { break };
            if !matches!(reader.read(&chunk[..span.end], span.start), Ok(Next::Record { .. })) {
                break;
            }
            end = span.start;
            let line = self.ends.text(&chunk[span.clone()]);
            // Rows that are no sign by themselves count below a total, but not below a note.
            if lines_below > 0
                && topmost.is_none()
                && FooterRow::new(chunk, line, &*reader).is_one_cell()
            {
                break;
            }
            match self.kind(chunk, line, &*reader) {
                RowKind::Footer(pattern) if starts_record(span.start) => {
                    if !is_rejected(line, output) {
                        topmost = Some((span, pattern, lines_below));
                    }
                }
                RowKind::Average(_) | RowKind::Aside => {}
                RowKind::Footer(_) | RowKind::Unlabelled | RowKind::Record => break,
            }
        }
        let Some((span, pattern, lines_below)) = topmost else { return };
        let cause = if lines_below == 0 {
            "the last record looks like a total or a note, and was sorted like the rest"
        } else {
            "the records from here on look like totals or notes, and were sorted like the rest"
        };
        let remedy = format!("to keep it last, add --footer-start '{pattern}'");
        let why = Error::bad_input(cause).note(remedy);
        output.signs.push(Sign::DoubtIfLast(Doubt::TotalRow, ChunkError::new(span, why)));
    }

    /// The last line that is not blank, with its line end.
    fn last_line(&self, bytes: &[u8], syntax: &Syntax) -> Option<Range<usize>> {
        let is_blank = |byte: u8| {
            byte.is_ascii_whitespace()
                || byte == 0
                || syntax.dialect().is_some_and(|dialect| dialect.is_blank(byte))
        };
        let last = bytes.iter().rposition(|&byte| !is_blank(byte))?;
        let end_above = bytes[..last].iter().rposition(|&byte| self.ends.is_end(byte));
        let start = end_above.map_or(0, |end| end + 1);
        Some(start..start + self.ends.first_line(&bytes[start..]).len())
    }
}

fn is_rejected(line: &[u8], output: &ScanOutput) -> bool {
    let Some(rejects) = &output.rejects else { return false };
    memchr::memmem::rfind(rejects, line).is_some()
}

fn tabbed_words(sample: &Sample, layout: &Layout) -> Option<usize> {
    if layout.syntax.format() != Format::Words || layout.evidence.widths.len() < 3 {
        return None;
    }
    let records = layout.records(sample).take(MAX_RECORDS);
    let untabbed = records.filter(|row| !row.line().contains(&b'\t')).take(2).count();
    layout.width().filter(|_| untabbed < 2)
}

/// Whether some amount in `row` is the sum of its column.
fn sums_up(row: &FooterRow, above: &[FooterRow]) -> bool {
    follows_from(row, above, |total, amounts| {
        (total.value - amounts.iter().sum::<f64>()).abs() < 1e-6 * total.value.abs()
    })
}

/// Whether some amount in `row` is the mean of its column, rounded.
fn averages(row: &FooterRow, above: &[FooterRow]) -> bool {
    follows_from(row, above, |average, amounts| {
        let mean = amounts.iter().sum::<f64>() / amounts.len() as f64;
        (average.value - mean).abs() <= (average.last_place / 2.0).max(1e-9 * mean.abs())
    })
}

/// Whether `test` holds for some amount in `row` and those above it. With fewer than three, it
/// would by chance.
fn follows_from(row: &FooterRow, above: &[FooterRow], test: fn(Amount, &[f64]) -> bool) -> bool {
    let holds_for = |column: usize| {
        let Some(amount) = Amount::at(row, column) else { return false };
        let amounts = above.iter().filter_map(|row| Some(Amount::at(row, column)?.value));
        test(amount, &amounts.collect::<Vec<_>>())
    };
    above.len() >= 3 && (0..row.values.len()).any(holds_for)
}

/// A cell's number, whatever stands around it.
struct Amount {
    value: f64,
    /// What a one in its last digit is worth.
    last_place: f64,
}

impl Amount {
    fn at(row: &FooterRow, column: usize) -> Option<Self> {
        let cell = row.values.get(column)?;
        let mark = if Decimal::shown_by(cell) == Some(Decimal::Comma) { b',' } else { b'.' };
        let mut text = String::new();
        for &byte in cell {
            if byte == mark {
                text.push('.');
            } else if byte.is_ascii_digit() || byte == b'-' {
                text.push(byte.into());
            }
        }
        let places = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        Some(Self { value: text.parse().ok()?, last_place: 0.1f64.powi(places as i32) })
    }
}
