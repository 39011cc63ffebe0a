//! What cells look like, by which a header or a title is told from a record.

use super::Sample;
use crate::key::ColumnType;
use crate::key::number::is_any_number;

/// The columns that are enough to tell what a table holds.
pub const MAX_COLUMNS: usize = 64;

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
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Empty | Self::Missing)
    }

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
        let mut given = sample.order.values.missing.iter();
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
