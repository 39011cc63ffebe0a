//! Telling a total or a note from a record.

use super::footer_pattern::{label_pattern, line_pattern};
use super::values::MAX_COLUMNS;
use crate::format::Cells;
use crate::format::text::{decode, fold};

/// What spreadsheets, `wc` and `du` call a total, in some widely used languages.
#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme",
    "gesamtergebnis", "insgesamt", "totaal", "totale", "total général", "total general", "итого",
    "合計", "合计",
];
/// These often follow a total, but are common values too.
const STATISTICS: &[&str] = &["median", "min", "max", "minimum", "maximum", "count"];
const AVERAGES: &[&str] = &["average", "avg", "mean"];

/// Only so much of each value is looked at.
const MAX_VALUE_LEN: usize = 64;

/// What a table's columns are like, which bears on a row with text in its first cell alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    /// There is one, or no separator parts them.
    None,
    /// The first has numbers, ids or dates.
    Values,
    /// The first has names or titles.
    Names,
    /// The first mostly has several words.
    Phrases,
}

impl Columns {
    /// Of a table with a separator and these `rows`.
    pub fn of(rows: &[FooterRow]) -> Self {
        let full_rows = rows.iter().filter(|row| !row.is_one_cell());
        let cells: Vec<_> = full_rows.map(|row| &row.values[0][..]).collect();
        let mostly = |test: fn(&[u8]) -> bool| {
            2 * cells.iter().filter(|cell| test(cell)).count() > cells.len()
        };
        if mostly(|cell| count_spaces(cell) >= 2) {
            Self::Phrases
        } else if mostly(|cell| is_label(cell) && !cell.iter().any(u8::is_ascii_digit)) {
            Self::Names
        } else {
            Self::Values
        }
    }
}

pub enum RowKind {
    /// With a pattern that matches it and few other rows.
    Footer(String),
    /// Amounts, and nothing in the first cell.
    Unlabelled,
    /// It is labelled as one, but `average` may be a grade too. With a pattern, as for a footer.
    Average(String),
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
        for column in 0..cells.width().min(MAX_COLUMNS) {
            let value = cells.value(bytes, column, &mut scratch).text.bytes();
            values.push(value[..value.len().min(MAX_VALUE_LEN)].to_vec());
        }
        Self { line, values }
    }

    pub fn kind(&self, columns: Columns) -> RowKind {
        let has_columns = columns != Columns::None;
        let Some(first) = self.values.first() else { return RowKind::Record };
        let line = self.line.trim_ascii_end();
        // As psql ends a table.
        if line.starts_with(b"(") && (line.ends_with(b" rows)") || line.ends_with(b" row)")) {
            return RowKind::Footer(r"^\(\d+ rows?\)".into());
        }
        let is_alone = has_columns && self.is_one_cell();
        let is_comment = line.starts_with(b"# ") && !has_columns;
        if is_comment || is_drawn_rule(line) || (is_alone && self.is_note(columns)) {
            return RowKind::Footer(line_pattern(self.line));
        }
        match self.values.iter().position(|value| is_label(value)) {
            Some(column) if self.is_total(column) => {
                RowKind::Footer(label_pattern(self.line, &self.values[column]))
            }
            Some(column) if is_one_of(AVERAGES, &self.values[column]) => {
                if is_alone || !self.starts_at(column) {
                    return RowKind::Aside;
                }
                RowKind::Average(label_pattern(self.line, &self.values[column]))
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

    /// Whether the first cell, which is the only one filled, is no value of its column.
    fn is_note(&self, columns: Columns) -> bool {
        let first = &self.values[0];
        if self.values.len() == 1 {
            return count_spaces(first) > 0;
        }
        let fits_its_column = match columns {
            Columns::Phrases => true,
            Columns::Names => is_in_title_case(first),
            Columns::Values | Columns::None => false,
        };
        memchr::memmem::find(first, b": ").is_some()
            || (self.values.len() > 2 && count_spaces(first) >= 3 && !fits_its_column)
    }

    fn starts_at(&self, column: usize) -> bool {
        self.values[..column].iter().all(Vec::is_empty)
    }

    /// `column` is the first that has a label.
    fn is_total(&self, column: usize) -> bool {
        let label = &self.values[column];
        if self.starts_at(column) {
            let has_gaps = self.values.iter().any(Vec::is_empty);
            return is_total_label(label) || (has_gaps && fold(label).starts_with(b"total "));
        }
        // After an id or a year, the label may be a value: `2,sum` or `5,Total,France`.
        is_total_label(label)
            && !is_one_of(&["sum"], label)
            && !self.values[column + 1..].iter().any(|value| is_label(value))
    }
}

fn count_spaces(value: &[u8]) -> usize {
    value.iter().filter(|&&byte| byte == b' ').count()
}

/// As `Gone with the Wind` is: only short words between its first and last have no capital.
fn is_in_title_case(value: &[u8]) -> bool {
    let text = decode(value);
    let is_lower = |word: &str| word.starts_with(char::is_lowercase);
    let words: Vec<_> = text.split_whitespace().collect();
    let [first, .., last] = words[..] else { return false };
    [first, last].iter().all(|word| word.starts_with(char::is_uppercase))
        && !words.iter().any(|word| is_lower(word) && word.chars().count() > 4)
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
