//! The quoting rule, one cell at a time.

use super::{Dialect, Row};
use crate::input::LineEnds;

/// A fault that leaves it unknown where records end. Each has the position of the opening quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrokenQuote {
    NeverCloses(usize),
    /// In a cell that spans lines, that shows that a stray quote has swallowed records.
    TextAfterClose(usize),
}

/// Where the quote opens that is still open at the end of `bytes`, if the row at `start` has one.
pub fn open_quote(bytes: &[u8], start: usize, dialect: Dialect, ends: LineEnds) -> Option<usize> {
    match read_row(bytes, start, (dialect, ends), 1, &mut Vec::new()) {
        Err(BrokenQuote::NeverCloses(quote)) => Some(quote),
        Err(BrokenQuote::TextAfterClose(_)) | Ok(_) => None,
    }
}

/// Reads the record at `start`. Cells past `most_cells` are lumped in with the last.
pub fn read_row<'a>(
    bytes: &[u8],
    start: usize,
    (dialect, ends): (Dialect, LineEnds),
    most_cells: usize,
    cell_ends: &'a mut Vec<u32>,
) -> Result<Row<'a>, BrokenQuote> {
    cell_ends.clear();
    let mut at = start;
    loop {
        let opening = after_padding(bytes, at, dialect);
        if dialect.quoting && bytes.get(opening) == Some(&dialect.quote) {
            let Some(closed) = dialect.after_closing_quote(bytes, opening) else {
                return Err(BrokenQuote::NeverCloses(opening));
            };
            if is_text_at(bytes, closed, dialect, ends)
                && ends.first_end(&bytes[opening..closed]).is_some()
            {
                return Err(BrokenQuote::TextAfterClose(opening));
            }
            at = closed;
        }
        at = cell_end(bytes, at, dialect, ends);
        cell_ends.truncate(most_cells - 1);
        cell_ends.push(at as u32);
        if bytes.get(at).is_none_or(|&byte| ends.is_end(byte)) {
            return Ok(Row { start, end: at + ends.first_line(&bytes[at..]).len(), cell_ends });
        }
        at += 1;
    }
}

#[inline]
fn after_padding(bytes: &[u8], start: usize, dialect: Dialect) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| dialect.is_padding(byte)).count()
}

/// Where the cell ends that is outside quotes from `at` on.
#[inline]
fn cell_end(bytes: &[u8], mut at: usize, dialect: Dialect, ends: LineEnds) -> usize {
    let end = ends.usual()[0];
    let other_end = if ends == LineEnds::Cr { b'\n' } else { end };
    let separator = if dialect.is_undivided() { end } else { dialect.separator };
    loop {
        at += memchr::memchr3(separator, end, other_end, &bytes[at..]).unwrap_or(bytes.len() - at);
        if at == bytes.len() || !dialect.is_escaped(bytes, at) {
            return at;
        }
        at += 1;
    }
}

/// Whether more than padding stands between `at` and the end of its cell.
fn is_text_at(bytes: &[u8], at: usize, dialect: Dialect, ends: LineEnds) -> bool {
    match bytes[after_padding(bytes, at, dialect)..] {
        [] => false,
        [b'\r', b'\n', ..] if ends != LineEnds::Nul => false,
        [byte, ..] => !dialect.ends_cell(byte, ends),
    }
}
