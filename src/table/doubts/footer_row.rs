//! Telling a total or a note from a record.

use super::footer_pattern::{label_pattern, line_pattern};
use super::values::MOST_COLUMNS;
use crate::format::Cells;
use crate::format::text::fold;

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
const LONGEST_VALUE: usize = 64;

pub enum RowKind {
    /// With a pattern that matches it and few other rows.
    Footer(String),
    /// Amounts, and nothing in the first cell.
    Unlabelled,
    /// It may stand below a total, but is no sign by itself.
    Aside,
    Record,
}

/// One row, with the start of each value.
pub struct FooterRow<'a> {
    /// Without its line end.
    pub line: &'a [u8],
    pub values: Vec<Vec<u8>>,
}

impl<'a> FooterRow<'a> {
    pub fn new(bytes: &[u8], line: &'a [u8], cells: &(impl Cells + ?Sized)) -> Self {
        let mut scratch = Vec::new();
        let mut values = Vec::new();
        for column in 0..cells.width().min(MOST_COLUMNS) {
            let value = cells.value(bytes, column, &mut scratch).text.bytes();
            values.push(value[..value.len().min(LONGEST_VALUE)].to_vec());
        }
        Self { line, values }
    }

    /// `has_columns` says whether a separator gives the table more than one.
    pub fn kind(&self, has_columns: bool) -> RowKind {
        let Some(first) = self.values.first() else { return RowKind::Record };
        let line = self.line.trim_ascii_end();
        // As psql ends a table.
        if line.starts_with(b"(") && (line.ends_with(b" rows)") || line.ends_with(b" row)")) {
            return RowKind::Footer(r"^\(\d+ rows?\)".into());
        }
        let is_alone = has_columns && self.is_one_cell();
        let is_comment = line.starts_with(b"# ") && !has_columns;
        if is_comment || is_drawn_rule(line) || (is_alone && self.is_prose()) {
            return RowKind::Footer(line_pattern(self.line));
        }
        match self.values.iter().position(|value| is_label(value)) {
            Some(column) if self.is_total(column) => {
                RowKind::Footer(label_pattern(self.line, &self.values[column]))
            }
            Some(column) if is_alone || is_one_of(STATISTICS, &self.values[column]) => {
                RowKind::Aside
            }
            None if has_columns && first.is_empty() => RowKind::Unlabelled,
            _ if line == b"#" => RowKind::Aside,
            _ => RowKind::Record,
        }
    }

    /// Whether no cell but the first has a value.
    pub fn is_one_cell(&self) -> bool {
        self.values.iter().skip(1).all(Vec::is_empty)
    }

    /// Whether the first cell ends in a colon, and text follows.
    pub fn has_caption(&self) -> bool {
        matches!(&self.values[..], [first, second, ..] if first.ends_with(b":") && is_label(second))
    }

    /// Whether the first cell has more words than a name with no other values would.
    fn is_prose(&self) -> bool {
        let first = &self.values[0];
        let spaces = first.iter().filter(|&&byte| byte == b' ').count();
        match self.values.len() {
            1 => spaces > 0,
            width => memchr::memmem::find(first, b": ").is_some() || (width > 2 && spaces >= 3),
        }
    }

    /// `column` is the first that has a label.
    fn is_total(&self, column: usize) -> bool {
        let label = &self.values[column];
        if self.values[..column].iter().all(Vec::is_empty) {
            let has_gaps = self.values.iter().any(Vec::is_empty);
            return is_total_label(label) || (has_gaps && fold(label).starts_with(b"total "));
        }
        // After an id or a year, the label may be a value: `2,sum` or `5,Total,France`.
        is_total_label(label)
            && !is_one_of(&["sum"], label)
            && !self.values[column + 1..].iter().any(|value| is_label(value))
    }
}

fn is_label(value: &[u8]) -> bool {
    let is_letter = |chunk: std::str::Utf8Chunk| chunk.valid().starts_with(char::is_alphabetic);
    value.utf8_chunks().next().is_some_and(is_letter)
}

pub fn is_total_label(value: &[u8]) -> bool {
    is_one_of(TOTALS, value)
}

fn is_one_of(words: &[&str], value: &[u8]) -> bool {
    let folded = fold(value);
    let folded = folded.strip_suffix(b":").unwrap_or(&folded);
    words.iter().any(|word| folded == word.as_bytes())
}

pub fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=_+:|,; \t\"".contains(byte))
        && line.windows(2).any(|pair| matches!(pair, b"--" | b"==" | b"__"))
}

/// `--,--` may be a record whose values are missing.
fn is_drawn_rule(line: &[u8]) -> bool {
    is_rule(line) && line.windows(3).any(|three| matches!(three, b"---" | b"===" | b"___"))
}
