//! The rows at the end of a table that are no records: a total, a line of dashes or a note.

use std::ops::Range;

use super::finding::{label_pattern, line_pattern};
use super::header::is_rule;
use super::sums::Sums;
use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::text::fold;
use crate::format::{Cells, Next, Syntax, Wanted, words};
use crate::input::{FOOTER_REACH, LineEnds};
use crate::key::ColumnType;
use crate::message::Level;
use crate::record::{Doubts, ScanOutput};
use crate::table::detect::Layout;
use crate::table::sample::{Kind, MAX_COLUMNS, MAX_RECORDS, Row, Sample};

/// What spreadsheets, `wc` and `du` call a total, in some widely used languages.
#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme",
    "gesamtergebnis", "insgesamt", "totaal", "totale", "total général", "total general", "итого",
    "合計", "合计",
];
/// These often follow a total, but are common values too.
const STATISTICS: &[&str] =
    &["average", "avg", "mean", "median", "min", "max", "minimum", "maximum", "count"];

/// Only so much of each value is looked at.
const MAX_VALUE_LEN: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    /// Its label stands in this column.
    Total(usize),
    /// A caption, a sentence or a line of dashes.
    Note,
    /// It may stand below a total, but starts no footer.
    Aside,
    Record,
}

impl RowKind {
    /// Of `line`, which has `values`. Only where a separator parts columns can a row of one cell be
    /// a note.
    fn of(
        line: &[u8],
        values: impl ExactSizeIterator<Item = Vec<u8>> + Clone,
        has_columns: bool,
    ) -> Self {
        let mut others = values.clone();
        let Some(first) = others.next() else { return Self::Record };
        let is_alone = has_columns && others.all(|value| value.is_empty());
        // `--,--` may be a record whose values are missing.
        let is_drawn = |three: &[u8]| matches!(three, b"---" | b"===" | b"___");
        if (is_alone && is_note(&first, values.len()))
            || (is_rule(line) && line.windows(3).any(is_drawn))
        {
            return Self::Note;
        }
        match values.clone().enumerate().find(|(_, value)| is_label(value)) {
            Some((column, label)) if is_total(&label, column, values) => Self::Total(column),
            Some((_, label)) if is_alone || is_one_of(STATISTICS, &label) => Self::Aside,
            _ => Self::Record,
        }
    }

    fn of_row(sample: &Sample, row: &Row, has_columns: bool) -> Self {
        Self::of(row.line(), values(sample.bytes, row.cells()), has_columns)
    }

    fn starts_footer(self) -> bool {
        matches!(self, Self::Total(_) | Self::Note)
    }
}

/// Whether `row` of a csv or tsv is labelled as a total, or is a note.
pub fn is_like_a_footer(sample: &Sample, row: &Row) -> bool {
    RowKind::of_row(sample, row, true).starts_footer()
}

/// They are read on demand, since most rows are told by their first few.
fn values(
    bytes: &[u8],
    cells: &(impl Cells + ?Sized),
) -> impl ExactSizeIterator<Item = Vec<u8>> + Clone {
    (0..cells.width().min(MAX_COLUMNS)).map(|column| {
        let mut scratch = Vec::new();
        let value = cells.value(bytes, column, &mut scratch).text.bytes();
        value[..value.len().min(MAX_VALUE_LEN)].to_vec()
    })
}

/// Whether `text`, alone in a row of `width` cells, is a note. Padded with empty cells, a few words
/// may be a name, so it takes a caption or a sentence.
fn is_note(text: &[u8], width: usize) -> bool {
    let words: Vec<_> = text.split(|&byte| byte == b' ').collect();
    let is_capital = |word: &[u8]| word.first().is_some_and(u8::is_ascii_uppercase);
    match words[..] {
        [word] => width == 1 && word.len() > 2 && word.iter().all(u8::is_ascii_punctuation),
        _ if width == 1 || memchr::memmem::find(text, b": ").is_some() => true,
        [first, _, _, .., last] => width > 2 && is_capital(first) && !is_capital(last),
        _ => false,
    }
}

/// `label` is the first among `values`, and stands in `column`.
fn is_total(
    label: &[u8],
    column: usize,
    mut values: impl Iterator<Item = Vec<u8>> + Clone,
) -> bool {
    if values.clone().take(column).all(|value| value.is_empty()) {
        return is_one_of(TOTALS, label)
            || (fold(label).starts_with(b"total ") && values.any(|value| value.is_empty()));
    }
    // After an id or a year, the label may be a value: `2,sum` or `5,Total,France`.
    is_one_of(TOTALS, label)
        && !is_one_of(&["sum"], label)
        && !values.skip(column + 1).any(|value| is_label(&value))
}

/// Whether the first word ends in a colon, and text follows.
fn has_caption(line: &[u8]) -> bool {
    let mut words = words(line, 0..line.len()).map(|word| &line[word]);
    words.next().is_some_and(|first| first.ends_with(b":")) && words.next().is_some_and(is_label)
}

fn is_label(value: &[u8]) -> bool {
    let is_letter = |chunk: std::str::Utf8Chunk| chunk.valid().starts_with(char::is_alphabetic);
    value.utf8_chunks().next().is_some_and(is_letter)
}

fn is_one_of(words: &[&str], value: &[u8]) -> bool {
    let folded = fold(value);
    let folded = folded.strip_suffix(b":").unwrap_or(&folded);
    words.iter().any(|word| folded == word.as_bytes())
}

/// What the records of a csv or tsv have in common, and a note of several cells lacks.
struct RecordShape {
    width: usize,
    /// Whether the first column has numbers or dates, and no words.
    starts_with_figure: bool,
    has_blank_lines: bool,
}

impl RecordShape {
    fn of(sample: &Sample, layout: &Layout) -> Option<Self> {
        let width = layout.width().filter(|&width| width > 1 && layout.separator().is_some())?;
        let rows: Vec<_> = layout.records(sample).take(MAX_RECORDS).collect();
        let is_full = |row: &Row| row.width() == width && row.filled_width() > 1;
        let records = &rows[..=rows.iter().rposition(is_full)?];
        let is_word = |row: &Row| is_word(&row.value(0));
        let has_figure = |row: &Row| row.value(0).first().is_some_and(u8::is_ascii_digit);
        // The last of them may be the note itself.
        let above = &records[..records.len() - 1];
        let is_regular = above.iter().all(|row| row.width() == width);
        is_regular.then(|| Self {
            width: width.min(MAX_COLUMNS),
            starts_with_figure: above.iter().any(has_figure) && !above.iter().any(is_word),
            has_blank_lines: above.windows(2).any(|two| two[0].span.end < two[1].span.start),
        })
    }

    /// `None` if the row is shaped like a record.
    fn kind_of(&self, values: &[Vec<u8>], is_set_apart: bool) -> Option<RowKind> {
        let first = values.first()?;
        let filled = values.iter().filter(|value| !value.is_empty()).count();
        let is_narrow = values.len() < self.width;
        let is_out_of_place = self.starts_with_figure && is_word(first);
        let is_note = if is_set_apart && !self.has_blank_lines {
            is_out_of_place || (is_label(first) && (is_narrow || filled == 1 || has_caption(first)))
        } else {
            // Any other word may be a value, as chromosome X is.
            (is_out_of_place && filled < self.width && is_one_of(STATISTICS, first))
                || (is_narrow && has_caption(first))
        };
        if is_note { Some(RowKind::Note) } else { is_narrow.then_some(RowKind::Aside) }
    }
}

/// Whether `value` starts with a word that is neither a code, such as `A17`, nor a missing value.
fn is_word(value: &[u8]) -> bool {
    let mut first = value.iter().take_while(|&&byte| byte != b' ');
    is_label(value) && !first.any(u8::is_ascii_digit) && !ColumnType::is_missing(value)
}

/// One of the last lines of a file.
struct LastRow {
    start: usize,
    kind: RowKind,
    values: Vec<Vec<u8>>,
}

/// What a job does with a table's footer.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FooterUse {
    /// It is written last, or the job writes no records.
    #[default]
    Kept,
    /// It is left out, which takes `--footer-start`.
    Dropped,
    Refused,
}

/// Finds the footer of a table for which no `--footer-start` is given.
pub struct LastRows {
    syntax: Syntax,
    ends: LineEnds,
    has_columns: bool,
    /// Whether a last line of words that starts like `Source: us` would be a note.
    takes_caption: bool,
    shape: Option<RecordShape>,
    /// Few files end in a row that may be a total, so these are added up on demand.
    sampled_records: Vec<u8>,
    empty_sums: Sums,
    footer_use: FooterUse,
    /// Whether a row that may be a total or a record stops the job. If not, it is a record.
    stops: bool,
}

impl LastRows {
    /// `None` if the file can have no such footer.
    pub fn new(
        sample: &Sample,
        layout: &Layout,
        footer_use: FooterUse,
        doubts: &Doubts,
    ) -> Option<Self> {
        let is_separated = layout.separator().is_some();
        let is_table = layout.header.is_some()
            || layout.is_regular()
            || (is_separated && layout.is_mostly_regular());
        let is_open =
            layout.syntax.format().has_columns() && sample.settings.footer_start.is_none();
        if !is_table || !is_open || doubts.allows(Doubt::TotalRow) {
            return None;
        }
        let rows: Vec<_> = layout.records(sample).take(MAX_RECORDS).collect();
        // A log's lines may start with a caption too.
        let is_numbered = layout.first_rows(sample).first()?.kinds.first() == Some(&Kind::Number);
        let mut this = Self {
            syntax: layout.syntax.clone(),
            ends: sample.ends,
            has_columns: is_separated && layout.width() > Some(1),
            takes_caption: layout.syntax.is_words()
                && (layout.header.is_some() || is_numbered)
                && !rows.iter().rev().skip(1).any(|row| has_caption(row.line())),
            shape: RecordShape::of(sample, layout),
            sampled_records: Vec::new(),
            empty_sums: Sums::default(),
            footer_use,
            stops: doubts.wants(Doubt::TotalRow),
        };
        let mut end = sample.bytes.len();
        if sample.is_complete {
            let records = &sample.bytes[layout.records_start..];
            end = layout.records_start + this.candidates(records)?[0].start;
        }
        // Where such a row stands among the records, as in a census, the last is a record too.
        let rows = rows.iter().filter(|row| !(this.takes_caption && has_caption(row.line())));
        let kinds: Vec<_> =
            rows.map(|row| RowKind::of_row(sample, row, this.has_columns)).collect();
        let last_record = kinds.iter().rposition(|&kind| kind == RowKind::Record)?;
        if kinds[..last_record].iter().any(|kind| kind.starts_footer()) {
            return None;
        }
        this.sampled_records = sample.bytes[layout.records_start..end].to_vec();
        this.empty_sums = Sums::new(sample, layout, end);
        Some(this)
    }

    /// Where the footer starts in `records`, which end the file.
    pub fn start(&self, records: &[u8]) -> Option<usize> {
        let rows = self.candidates(records)?;
        let is_footer = match &rows[..] {
            [first, ..] if first.kind.starts_footer() => self.stops || !self.is_doubtful(first),
            [last, above] => self.sums().are_in(&last.values, &above.values),
            _ => false,
        };
        is_footer.then_some(rows[0].start)
    }

    /// Warns of the `footer` that [`Self::start`] has found, or stops the job.
    pub fn report(&self, footer: &[u8], output: &mut ScanOutput) {
        let Some(row) = self.read(footer, 0..self.ends.first_line(footer).len()) else { return };
        let line = self.ends.text(self.ends.first_line(footer));
        let pattern = match row.kind {
            RowKind::Total(column) => label_pattern(line, &row.values[column]),
            _ => line_pattern(line),
        };
        let (level, cause) = match self.footer_use {
            _ if self.is_doubtful(&row) => {
                (Level::Error, "is labelled as a total, but other rows have larger numbers")
            }
            FooterUse::Kept => (Level::Warning, "is a total or a note, and so no record"),
            FooterUse::Dropped | FooterUse::Refused => {
                (Level::Error, "is a total or a note, for which this output has no place")
            }
        };
        let remedy = match self.footer_use {
            FooterUse::Kept => {
                format!("if it is a total, add --footer-start '{pattern}'")
            }
            FooterUse::Dropped => format!("to leave it out, add --footer-start '{pattern}'"),
            FooterUse::Refused => "cut it off first".into(),
        };
        let why = || Error::bad_input(format!("this row {cause}")).note(remedy);
        output.doubt_as(level, Doubt::TotalRow, 0..0, why);
    }

    fn sums(&self) -> Sums {
        let (mut sums, mut reader) =
            (self.empty_sums.clone(), self.syntax.boxed_reader(self.wanted()));
        let (bytes, mut start) = (&self.sampled_records[..], 0);
        while start < bytes.len() {
            start = match reader.read(bytes, start) {
                Ok(Next::Record { end }) => {
                    sums.add(bytes, &*reader);
                    end
                }
                Ok(Next::Blank { end } | Next::Invalid { end, .. }) => end,
                // The sample may end inside a quoted cell.
                Err(_) => break,
            };
        }
        sums
    }

    fn wanted(&self) -> Wanted<'static> {
        Wanted { ends: self.ends, columns: &[], cells: MAX_COLUMNS, cpu: Cpu::PLAIN }
    }

    /// A firm called Total may stand last.
    fn is_doubtful(&self, row: &LastRow) -> bool {
        matches!(row.kind, RowKind::Total(_)) && self.sums().exceed(&row.values)
    }

    /// The topmost total or note below the last ordinary record. With none, the last row if it has
    /// an empty cell, and then the row above it.
    fn candidates(&self, records: &[u8]) -> Option<Vec<LastRow>> {
        let mut rows = Vec::new();
        let mut end = records.len();
        while let Some(span) = self.last_line(&records[..end])
            && records.len() - span.start <= FOOTER_REACH
            && self.is_outside_quotes(records, span.start)
            && let Some(row) = self.read(records, span)
        {
            end = row.start;
            rows.push(row);
            if rows.len() > 1 && rows.iter().any(|row| row.kind == RowKind::Record) {
                break;
            }
        }
        let below_records = rows.iter().take_while(|row| row.kind != RowKind::Record).count();
        if let Some(top) = rows[..below_records].iter().rposition(|row| row.kind.starts_footer()) {
            return Some(vec![rows.swap_remove(top)]);
        }
        rows.truncate(2);
        rows.first()?.values.iter().any(Vec::is_empty).then_some(rows)
    }

    fn read(&self, bytes: &[u8], span: Range<usize>) -> Option<LastRow> {
        let mut reader = self.syntax.boxed_reader(self.wanted());
        let Ok(Next::Record { .. }) = reader.read(&bytes[..span.end], span.start) else {
            return None;
        };
        let line = self.ends.text(&bytes[span.clone()]);
        let values: Vec<_> = values(bytes, &*reader).collect();
        let mut kind = if self.takes_caption && has_caption(line) {
            RowKind::Note
        } else {
            RowKind::of(line, values.iter().cloned(), self.has_columns)
        };
        if let Some(shape) = self.shape.as_ref().filter(|_| !kind.starts_footer()) {
            let above = self.last_line(&bytes[..span.start]);
            let is_set_apart = above.is_some_and(|above| above.end < span.start);
            kind = shape.kind_of(&values, is_set_apart).unwrap_or(kind);
        }
        Some(LastRow { start: span.start, kind, values })
    }

    fn is_outside_quotes(&self, records: &[u8], start: usize) -> bool {
        self.syntax.dialect().is_none_or(|dialect| dialect.starts_row(records, start, self.ends))
    }

    /// The last line that is not blank, with its line end.
    fn last_line(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let is_blank = |byte: u8| {
            byte.is_ascii_whitespace()
                || byte == 0
                || self.syntax.dialect().is_some_and(|dialect| dialect.is_blank(byte))
        };
        let last = bytes.iter().rposition(|&byte| !is_blank(byte))?;
        let end_above = bytes[..last].iter().rposition(|&byte| self.ends.is_end(byte));
        let start = end_above.map_or(0, |end| end + 1);
        Some(start..start + self.ends.first_line(&bytes[start..]).len())
    }
}
