//! What a table's values look like, whatever the keys.

use crate::key::number::is_any_number;
use crate::table::detect::{Layout, Row, Sample};

/// The columns and records that are enough to tell.
pub const MAX_COLUMNS: usize = 64;
pub const MAX_RECORDS: usize = 200;

/// How many rows of words may stand between a heading and its numbers, such as units and types.
const MAX_WORD_ROWS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// Also a date, a time or a price.
    Number,
    Word,
    /// Missing, or neither of the two: `n/a`, `#REF!`, `12 or so`.
    Unclear,
}

impl Look {
    pub fn of(sample: &Sample, value: &[u8]) -> Self {
        let starts_with_digit =
            value.iter().find(|byte| byte.is_ascii_alphanumeric()).is_some_and(u8::is_ascii_digit);
        let has_letters =
            value.iter().any(|&byte| byte.is_ascii_alphabetic() && !b"TZ".contains(&byte));
        if is_any_number(value) || (starts_with_digit && !has_letters && value.is_ascii()) {
            Self::Number
        } else if value != b"%" && (starts_with_digit || is_missing(sample, value)) {
            Self::Unclear
        } else {
            Self::Word
        }
    }
}

/// As people, spreadsheets and `--missing` mark a missing number.
pub fn is_missing(sample: &Sample, value: &[u8]) -> bool {
    const MARKS: [&str; 8] = ["NA", "N/A", "NaN", "null", "none", "nil", "unknown", r"\N"];
    let given = sample.keys.order.values.missing.iter().map(String::as_str);
    let is_formula_error = matches!(value, [b'#', b'A'..=b'Z', ..]);
    is_formula_error
        || value.iter().all(u8::is_ascii_punctuation)
        || given.chain(MARKS).any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
}

fn columns(row: &Row) -> std::ops::Range<usize> {
    0..row.width().min(MAX_COLUMNS)
}

pub fn filled_cells(row: &Row) -> usize {
    (0..row.width()).filter(|&column| row.is_filled(column)).count()
}

pub fn has_numbers(sample: &Sample, row: &Row) -> bool {
    columns(row).any(|column| Look::of(sample, &row.value(column)) == Look::Number)
}

pub fn count_numbers(sample: &Sample, row: &Row) -> usize {
    columns(row).filter(|&column| Look::of(sample, &row.value(column)) == Look::Number).count()
}

/// Whether `row` has a `look` in some column in which the records below it have numbers.
pub fn stands_above_numbers(sample: &Sample, layout: &Layout, row: &Row, look: Look) -> bool {
    columns(row).any(|column| {
        Look::of(sample, &row.value(column)) == look
            && has_numbers_from(sample, layout, row.span.end, column)
    })
}

/// Whether `row` has words above numbers, and no number above any.
pub fn heads_numbers(sample: &Sample, layout: &Layout, row: &Row) -> bool {
    stands_above_numbers(sample, layout, row, Look::Word)
        && !stands_above_numbers(sample, layout, row, Look::Number)
}

fn has_numbers_from(sample: &Sample, layout: &Layout, start: usize, column: usize) -> bool {
    let mut words = 0;
    let mut numbers = 0;
    for row in sample.records(&layout.syntax, start).take(MAX_RECORDS) {
        match Look::of(sample, &row.value(column)) {
            Look::Number => numbers += 1,
            Look::Word if numbers == 0 && words < MAX_WORD_ROWS => words += 1,
            Look::Word => return false,
            Look::Unclear => {}
        }
    }
    // Each row of words takes more numbers to explain it away.
    numbers >= 2 + 3 * words
}
