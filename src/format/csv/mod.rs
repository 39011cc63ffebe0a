//! Separated cells, with quoting (csv) or without (tsv).
//!
//! A quote opens a cell only at its start, spaces aside; anywhere else it is a plain byte. Inside
//! a quoted cell, two quotes are one and a single quote closes it. [`plain`] is that rule written
//! out. [`index`] is its vectorised twin, and [`cut`] applies it backwards to find chunk ends.

mod cut;
mod index;
mod line_ends;
mod plain;
mod quotes;
mod reader;

use std::ops::Range;

pub use cut::last_end;
pub use index::{Index, Rows};
pub use line_ends::choose_line_ends;
pub use plain::{BrokenQuote, read_row};
pub use quotes::{between_quotes, in_quotes, is_left_open, unquoted};
pub use reader::{Reader, RowCells};

use super::text::is_space;
use crate::input::LineEnds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// A line feed makes every record one cell.
    pub separator: u8,
    pub quoting: bool,
    pub quote: u8,
    /// It makes the next byte literal.
    pub escape: Option<u8>,
}

impl Dialect {
    pub const TSV: Self = Self::tsv(b'\t');
    /// Those that are told by content.
    pub const USUAL: [Self; 4] =
        [Self::csv(b','), Self::csv(b';'), Self::csv(b'|'), Self::csv(b'\t')];

    pub const fn csv(separator: u8) -> Self {
        Self { separator, quoting: true, quote: b'"', escape: None }
    }

    pub const fn tsv(separator: u8) -> Self {
        Self { quoting: false, ..Self::csv(separator) }
    }

    pub fn with_marks(self, quote: Option<u8>, escape: Option<u8>) -> Self {
        Self { quote: quote.unwrap_or(self.quote), escape, ..self }
    }

    pub fn has_usual_marks(self) -> bool {
        self.quote == b'"' && self.escape.is_none()
    }

    /// The same, but with each record as one cell.
    pub fn undivided(self) -> Self {
        Self { separator: b'\n', ..self }
    }

    pub fn is_undivided(self) -> bool {
        self.separator == b'\n'
    }

    pub fn is_blank_row(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| self.is_blank(byte))
    }

    /// Whether the end of a row, from the start of a cell, has nothing but empty cells.
    pub fn are_empty_cells(self, cells: &[u8]) -> bool {
        cells.iter().all(|&byte| self.is_blank(byte) || byte == self.quote)
    }

    /// What to do about a `row` that has too many cells.
    pub fn remedy_for_width(self, _row: &[u8]) -> &'static str {
        "quote the cell that holds a separator; columns given by number are not checked"
    }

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
    let line = between_quotes(line).unwrap_or(line);
    let (&separator, word) = line.split_last()?;
    (word.eq_ignore_ascii_case(b"sep=") && can_separate(separator)).then_some(separator)
}

pub fn can_separate(byte: u8) -> bool {
    byte.is_ascii() && !b"\"\r\n\0".contains(&byte)
}

/// Where the quote opens that is still open at the end of `bytes`, if the row at `start` has one.
pub fn open_quote(bytes: &[u8], start: usize, dialect: Dialect, ends: LineEnds) -> Option<usize> {
    match read_row(bytes, start, (dialect, ends), 1, &mut Vec::new()) {
        Err(BrokenQuote::NeverCloses(quote)) => Some(quote),
        Err(BrokenQuote::TextAfterClose(_)) | Ok(_) => None,
    }
}

#[cfg(any(test, fuzzing))]
pub mod twins;
