//! Separated cells, with quoting (csv) or without (tsv).
//!
//! A quote opens a cell only at its start, spaces aside; anywhere else it is a plain byte. Inside
//! a quoted cell, two quotes are one and a single quote closes it. An escape, where the dialect
//! has one, makes the next byte or CRLF literal, in or out of quotes. [`plain`] is that rule written
//! out. [`index`] is its vectorised twin, and [`cut`] applies it backwards to find chunk ends.

mod cut;
mod dialect;
mod index;
mod label;
mod line_ends;
mod masks;
mod plain;
mod quotes;
mod reader;
mod remedy;
mod short_value;

use std::ops::Range;

pub use cut::last_end;
pub use dialect::Dialect;
pub use index::{Index, Rows};
pub use line_ends::choose_line_ends;
pub use plain::{BrokenQuote, open_quote, read_row};
pub use quotes::{between_quotes, unquoted};
pub use reader::{Reader, RowCells};
pub use short_value::short_value;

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
        let start = if column == 0 { self.start } else { self.cell_ends[column - 1] as usize + 1 };
        Some(start..end)
    }
}

/// The separator that `line` declares, if it is Excel's `sep=;`.
pub fn declared_separator(line: &[u8]) -> Option<u8> {
    let line = between_quotes(line).unwrap_or(line);
    let (&separator, word) = line.split_last()?;
    (word.eq_ignore_ascii_case(b"sep=") && can_separate(separator)).then_some(separator)
}

pub fn can_separate(byte: u8) -> bool {
    byte.is_ascii() && !b"\"\r\n".contains(&byte)
}

#[cfg(any(test, feature = "testing"))]
pub mod twins;
