//! The sampled records under one syntax: the width of each, and the kind of each cell.
//!
//! It is made once for each way of reading a file. Detection, `inspect`, the lists and the doubts
//! all judge by it.

use std::ops::Range;

use super::{Row, Sample};
use crate::format::{Syntax, is_most, is_nearly_all};
use crate::key::ColumnType;
use crate::key::number::is_any_number;
use crate::table::source::KeySource;

/// The columns and records that are enough to tell what a table holds.
pub const MAX_COLUMNS: usize = 64;
pub const MAX_RECORDS: usize = 200;

/// How many lines other than comments may stand above a header.
pub const MAX_TITLES: usize = 100;
/// How many rows of words may stand between a heading and its numbers, such as units and types.
const MAX_WORD_ROWS: usize = 2;

#[derive(Default)]
pub struct Profile {
    /// One for each record.
    pub widths: Vec<Width>,
    /// How many values are of their keys' types: listed tiers, numbers, dates.
    pub recognised: usize,
}

#[derive(Clone, Copy)]
pub struct Width {
    pub cells: usize,
    /// Without the empty cells at the end.
    pub filled: usize,
}

impl Profile {
    /// Of the records from `start` on, with the keys' values in `sources`.
    pub fn new(sample: &Sample, syntax: &Syntax, start: usize, sources: &[KeySource]) -> Self {
        let mut profile = Self::default();
        for row in sample.records(syntax, start) {
            // How wide a row is that the sample cuts off, nobody knows.
            if row.open_quote.is_some() && !profile.widths.is_empty() {
                break;
            }
            profile.recognised += row.recognised(sources);
            profile.widths.push(Width { cells: row.width(), filled: row.filled_width() });
        }
        profile
    }

    pub fn count(&self, test: impl Fn(Width) -> bool) -> usize {
        self.widths.iter().filter(|&&width| test(width)).count()
    }

    pub fn all(&self, test: impl Fn(Width) -> bool) -> bool {
        self.count(test) == self.widths.len()
    }

    pub fn nearly_all(&self, test: impl Fn(Width) -> bool) -> bool {
        is_nearly_all(self.count(test), self.widths.len())
    }

    /// Whether more than half of the records pass `test`.
    pub fn most(&self, test: impl Fn(Width) -> bool) -> bool {
        is_most(self.count(test), self.widths.len())
    }

    /// The most common width, the larger of equals.
    pub fn usual_width(&self) -> Option<usize> {
        commonest(self.widths.iter().map(|width| width.cells))
    }

    /// Whether most rows have one empty cell more than a header of so many `names`, as in some
    /// banks' statements.
    pub fn ends_in_separator_after(&self, names: usize) -> bool {
        names > 1 && self.most(|width| width.cells == names + 1 && width.filled <= names)
    }

    /// The width of the rows that have most of the cells. Titles may outnumber a short table's rows.
    pub fn main_width(&self) -> Option<usize> {
        let mut widths: Vec<_> =
            self.widths.iter().map(|width| width.cells).filter(|&cells| cells > 1).collect();
        widths.sort_unstable();
        let runs = widths.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
        runs.max_by_key(|run| run.len() * run[0]).map(|run| run[0])
    }

    /// The width of the regular table that these rows are, titles aside. This needs no header, so
    /// it holds whatever the keys are.
    pub fn width_below_titles(&self) -> Option<usize> {
        let widths = || self.widths.iter().map(|width| width.cells);
        let usual = commonest(widths().filter(|&cells| cells > 1))?;
        let titles = widths().take_while(|&cells| cells != usual).count();
        let agreeing = self.count(|width| width.cells == usual);
        (titles <= agreeing && is_nearly_all(agreeing, self.widths.len() - titles)).then_some(usual)
    }
}

fn commonest(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// What a value looks like, whatever the keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Empty,
    /// As people, spreadsheets and `--missing` mark a missing number: `n/a`, `-`, `#REF!`.
    Missing,
    /// Also a date, a time or a price.
    Number,
    /// It only starts as a number: `12 or so`.
    Mixed,
    Word,
}

impl Kind {
    pub fn of(sample: &Sample, value: &[u8]) -> Self {
        let Some(first) = value.iter().find(|byte| !byte.is_ascii_punctuation()) else {
            return match value {
                b"" => Self::Empty,
                _ if value.iter().any(|byte| b"%$".contains(byte)) => Self::Word,
                _ => Self::Missing,
            };
        };
        let is_digit_or_mark =
            |byte: &u8| byte.is_ascii() && (!byte.is_ascii_alphabetic() || b"TZ".contains(byte));
        let mut given = sample.keys.order.values.missing.iter();
        if (first.is_ascii_digit() && value.iter().all(is_digit_or_mark)) || is_any_number(value) {
            Self::Number
        } else if value
            .iter()
            .find(|byte| byte.is_ascii_alphanumeric())
            .is_some_and(u8::is_ascii_digit)
        {
            Self::Mixed
        } else if matches!(value, [b'#', b'A'..=b'Z', ..])
            || ColumnType::is_missing(value)
            || given.any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
        {
            Self::Missing
        } else {
            Self::Word
        }
    }
}

/// The kinds of a row's first cells.
pub struct RowKinds {
    pub span: Range<usize>,
    pub kinds: Vec<Kind>,
}

impl RowKinds {
    pub fn of(sample: &Sample, row: &Row) -> Self {
        let mut scratch = Vec::new();
        let kind = |column| {
            Kind::of(sample, row.cells().value(sample.bytes, column, &mut scratch).text.bytes())
        };
        Self {
            span: row.span.clone(),
            kinds: (0..row.width().min(MAX_COLUMNS)).map(kind).collect(),
        }
    }

    pub fn has_numbers(&self) -> bool {
        self.kinds.contains(&Kind::Number)
    }

    pub fn filled(&self) -> usize {
        self.kinds.iter().filter(|&&kind| kind != Kind::Empty).count()
    }

    /// The sign of a header: a word in some column in which the rows `below` have numbers.
    pub fn heads(&self, below: &[Self]) -> bool {
        self.has_above_numbers(Kind::Word, below)
    }

    /// The same, where no number of its own makes it look like one of those rows.
    pub fn only_heads(&self, below: &[Self]) -> bool {
        below.len() > 1 && self.heads(below) && !self.has_above_numbers(Kind::Number, below)
    }

    fn has_above_numbers(&self, kind: Kind, below: &[Self]) -> bool {
        (0..self.kinds.len()).any(|column| self.kinds[column] == kind && are_numbers(below, column))
    }
}

fn are_numbers(rows: &[RowKinds], column: usize) -> bool {
    let mut words = 0;
    let mut numbers = 0;
    for row in rows {
        match row.kinds.get(column) {
            Some(Kind::Number) => numbers += 1,
            Some(Kind::Word) if numbers == 0 && words < MAX_WORD_ROWS => words += 1,
            Some(Kind::Word) => return false,
            _ => {}
        }
    }
    // Each row of words takes more numbers to explain it away.
    numbers >= rows.len().clamp(1, 2 + 3 * words)
}
