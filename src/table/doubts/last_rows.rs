//! The doubt that a table ends in a total, a line of dashes or a note.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::finding::{label_pattern, line_pattern};
use super::header::is_rule;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::text::fold;
use crate::format::{Cells, Next, Syntax, Wanted, words};
use crate::input::LineEnds;
use crate::parallel::lock;
use crate::record::{Doubts, Location, ScanOutput};
use crate::table::detect::Layout;
use crate::table::sample::{Kind, MAX_COLUMNS, MAX_RECORDS, Sample};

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

/// How far up from the last line a footer's start is looked for.
const MAX_LINES: usize = 20;
/// Only so much of each value is looked at.
const MAX_VALUE_LEN: usize = 64;

pub enum RowKind {
    /// With a pattern that matches it and few other rows.
    Footer(String),
    /// It may stand below a total, but is no sign by itself.
    Aside,
    Record,
}

impl RowKind {
    /// Of `line`, which has `cells` in `bytes`. Only where a separator parts columns can a row of
    /// one cell be a note.
    pub fn of(bytes: &[u8], line: &[u8], cells: &(impl Cells + ?Sized), has_columns: bool) -> Self {
        // Every sampled row comes here, and most are settled by their first few values.
        let values = (0..cells.width().min(MAX_COLUMNS)).map(|column| {
            let mut scratch = Vec::new();
            let value = cells.value(bytes, column, &mut scratch).text.bytes();
            value[..value.len().min(MAX_VALUE_LEN)].to_vec()
        });
        let mut others = values.clone();
        let Some(first) = others.next() else { return Self::Record };
        let is_alone = has_columns && others.all(|value| value.is_empty());
        // `--,--` may be a record whose values are missing.
        let is_drawn = |three: &[u8]| matches!(three, b"---" | b"===" | b"___");
        if (is_alone && is_note(&first, values.len()))
            || (is_rule(line) && line.windows(3).any(is_drawn))
        {
            return Self::Footer(line_pattern(line));
        }
        match values.clone().enumerate().find(|(_, value)| is_label(value)) {
            Some((column, label)) if is_total(&label, column, values) => {
                Self::Footer(label_pattern(line, &label))
            }
            Some((_, label)) if is_alone || is_one_of(STATISTICS, &label) => Self::Aside,
            _ => Self::Record,
        }
    }
}

/// Whether `text`, alone in a row of `width` cells, is a note. Padded with empty cells, a few words
/// may be a name, so it takes a caption or a sentence.
fn is_note(text: &[u8], width: usize) -> bool {
    let words: Vec<_> = text.split(|&byte| byte == b' ').collect();
    let is_capital = |word: &[u8]| word.first().is_some_and(u8::is_ascii_uppercase);
    match words[..] {
        [_] => false,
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

/// The lines since a file's last ordinary record. Those that look like a footer have a pattern.
type Tail = VecDeque<Option<(Location, String)>>;

/// Watches the end of one table, wherever its chunks end.
pub struct LastRows {
    ends: LineEnds,
    has_columns: bool,
    /// Whether a last line of words that starts like `Source: us` would be a note.
    doubts_caption: bool,
    tail: Arc<Mutex<Tail>>,
    doubts: Doubts,
}

impl LastRows {
    /// `None` if there is nothing to doubt.
    pub fn new(sample: &Sample, layout: &Layout, doubts: &Doubts) -> Option<Self> {
        let is_separated = layout.separator().is_some();
        let is_table = layout.header.is_some()
            || layout.is_regular()
            || (is_separated && layout.is_mostly_regular());
        let is_open =
            layout.syntax.format().has_columns() && sample.settings.footer_start.is_none();
        if !is_table || !is_open {
            return None;
        }
        let has_columns = is_separated && layout.width() > Some(1);
        let rows: Vec<_> = layout.records(sample).take(MAX_RECORDS).collect();
        // A log's lines may start so too.
        let is_numbered = layout.first_rows(sample).first()?.kinds.first() == Some(&Kind::Number);
        let doubts_caption = layout.syntax.is_words()
            && (layout.header.is_some() || is_numbered)
            && !rows.iter().rev().skip(1).any(|row| has_caption(row.line()));
        let rows = rows.iter().filter(|row| !(doubts_caption && has_caption(row.line())));
        let kinds: Vec<_> = rows
            .map(|row| RowKind::of(sample.bytes, row.line(), row.cells(), has_columns))
            .collect();
        // Where such a row stands among the records, as in a census, the last is a record too.
        let last_record = kinds.iter().rposition(|kind| matches!(kind, RowKind::Record))?;
        if kinds[..last_record].iter().any(|kind| matches!(kind, RowKind::Footer(_))) {
            return None;
        }
        Some(Self {
            ends: sample.ends,
            has_columns,
            doubts_caption,
            tail: Arc::default(),
            doubts: doubts.clone(),
        })
    }

    /// What to do about an invalid record, if it looks like a total or a note.
    pub fn remedy(&self, bytes: &[u8], line: &[u8], cells: &impl Cells) -> Option<String> {
        let kind = RowKind::of(bytes, line, cells, self.has_columns);
        let RowKind::Footer(pattern) = kind else { return None };
        Some(format!("if this is a total or a note, keep it last with --footer-start '{pattern}'"))
    }

    /// Takes in the lines after the last ordinary record of `chunk`, which has been scanned. No
    /// record from `chosen_end` on is in the output.
    pub fn follow(
        &self,
        chunk: &[u8],
        syntax: &Syntax,
        wanted: Wanted,
        starts_record: impl Fn(usize) -> bool,
        chosen_end: usize,
        output: &mut ScanOutput,
    ) {
        let mut reader = syntax.boxed_reader(Wanted { cells: MAX_COLUMNS, ..wanted });
        let rejects = output.rejects.as_deref().unwrap_or_default();
        let mut last_lines = Vec::new();
        let mut end = chunk.len();
        while last_lines.len() < MAX_LINES
            && let Some(span) = self.last_line(&chunk[..end], syntax)
        {
            let line = self.ends.text(&chunk[span.clone()]);
            let kind = match reader.read(&chunk[..span.end], span.start) {
                Ok(Next::Record { .. }) if self.doubts_caption && has_caption(line) => {
                    RowKind::Footer(line_pattern(line))
                }
                Ok(Next::Record { .. }) => RowKind::of(chunk, line, &*reader, self.has_columns),
                _ => RowKind::Record,
            };
            end = span.start;
            if matches!(kind, RowKind::Record) || !starts_record(end) {
                last_lines.push((end, RowKind::Record));
                break;
            }
            let is_rejected = self.ends.lines(rejects).any(|other| self.ends.text(other) == line);
            let is_aside = is_rejected || end >= chosen_end;
            last_lines.push((end, if is_aside { RowKind::Aside } else { kind }));
        }
        for (start, kind) in last_lines.into_iter().rev() {
            let tail = self.tail.clone();
            output.in_turn(start, move |locate| {
                let mut tail = lock(&tail);
                match kind {
                    RowKind::Footer(pattern) => tail.push_back(Some((locate(), pattern))),
                    RowKind::Aside => tail.push_back(None),
                    RowKind::Record => tail.clear(),
                }
                if tail.len() > MAX_LINES {
                    tail.pop_front();
                }
                Ok(())
            });
        }
    }

    /// Called after the file's last chunk. The remedy names the topmost line, since it also ends
    /// this doubt.
    pub fn close(&self) -> Result<()> {
        let tail = lock(&self.tail);
        let Some((location, pattern)) = tail.iter().flatten().next() else { return Ok(()) };
        let cause = if tail.iter().skip_while(|line| line.is_none()).count() == 1 {
            "the last record looks like a total or a note, and was sorted like the rest"
        } else {
            "the records from here on look like totals or notes, and were sorted like the rest"
        };
        let remedy = format!("to keep it last, add --footer-start '{pattern}'");
        self.doubts.raise(Doubt::TotalRow, Some(location), Error::bad_input(cause).note(remedy))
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
