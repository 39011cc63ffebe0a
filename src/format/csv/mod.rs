//! Separated cells, with quoting (csv) or without (tsv).
//!
//! A quote opens a cell only at its start, spaces aside; anywhere else it is a plain byte. Inside
//! a quoted cell, two quotes are one and a single quote closes it. [`plain`] is that rule written
//! out. [`index`] is its vectorised twin, and [`cut`] applies it backwards to find chunk ends.

mod cut;
mod index;
mod plain;

use std::ops::Range;

pub use cut::last_end;
pub use index::{Index, Rows};
pub use plain::{BrokenQuote, read_row};

use super::text::is_space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// A line feed makes every record one cell.
    pub separator: u8,
    pub quoting: bool,
}

impl Dialect {
    /// What may stand between a separator and a quote.
    fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && byte != self.separator
    }

    /// What a blank row is made of.
    #[inline(always)]
    pub fn is_blank(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || is_space(byte)
    }
}

/// One record.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub start: usize,
    /// After the line end, if there is one.
    pub end: usize,
    /// Where each cell ends. The last may take in the CR of a CRLF.
    pub cell_ends: &'a [u32],
}

impl Row<'_> {
    /// The cell with its quotes and spaces.
    #[inline(always)]
    pub fn cell(self, column: usize) -> Option<Range<usize>> {
        let end = *self.cell_ends.get(column)? as usize;
        let start =
            column.checked_sub(1).map_or(self.start, |left| self.cell_ends[left] as usize + 1);
        Some(start..end)
    }
}

/// The separator that `line` declares, if it is Excel's `sep=;`.
pub fn declared_separator(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(line);
    let (&separator, word) = line.split_last()?;
    (word.eq_ignore_ascii_case(b"sep=") && can_separate(separator)).then_some(separator)
}

pub fn can_separate(byte: u8) -> bool {
    byte.is_ascii() && !b"\"\r\n\0".contains(&byte)
}

/// Whether `text` could stand between the quotes of one cell.
pub fn are_quotes_doubled(text: &[u8]) -> bool {
    text.chunk_by(|a, b| a == b).all(|run| run[0] != b'"' || run.len() % 2 == 0)
}

/// Appends the value of a quoted cell, given from after its opening quote.
pub fn unescape(mut quoted: &[u8], value: &mut Vec<u8>) {
    while let Some(quote) = memchr::memchr(b'"', quoted) {
        value.extend(&quoted[..quote]);
        quoted = &quoted[quote + 1..];
        let Some(rest) = quoted.strip_prefix(b"\"") else { break };
        value.push(b'"');
        quoted = rest;
    }
    value.extend(quoted);
}

#[cfg(any(test, fuzzing))]
pub mod twins;
