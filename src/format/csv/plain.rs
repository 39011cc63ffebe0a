//! The quoting rule, one byte at a time.

use super::{Dialect, Row};
use crate::input::LineEnds;

/// A fault that leaves it unknown where records end. Each has the position of the opening quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrokenQuote {
    NeverCloses(usize),
    /// In a cell that spans lines, that is the sign of a stray quote having swallowed records.
    TextAfterClose(usize),
}

/// Reads the record at `start`. Cells past `most_cells` are lumped in with the last.
pub fn read_row<'a>(
    bytes: &[u8],
    start: usize,
    (dialect, ends): (Dialect, LineEnds),
    most_cells: usize,
    cell_ends: &'a mut Vec<u32>,
) -> Result<Row<'a>, BrokenQuote> {
    let first_from = |from: usize, is_wanted: &dyn Fn(u8) -> bool| {
        bytes[from..].iter().position(|&byte| is_wanted(byte)).map_or(bytes.len(), |at| from + at)
    };
    let ends_cell = |byte| byte == dialect.separator || ends.is_end(byte);
    cell_ends.clear();
    let mut at = start;
    loop {
        let opening = first_from(at, &|byte| !dialect.is_padding(byte));
        if dialect.quoting && bytes.get(opening) == Some(&b'"') {
            at =
                after_closing_quote(bytes, opening + 1).ok_or(BrokenQuote::NeverCloses(opening))?;
            let after = &bytes[first_from(at, &|byte| !dialect.is_padding(byte))..];
            let text_follows =
                after.first().is_some_and(|&it| !ends_cell(it)) && !after.starts_with(b"\r\n");
            if text_follows && ends.first_end(&bytes[opening..at]).is_some() {
                return Err(BrokenQuote::TextAfterClose(opening));
            }
        }
        at = first_from(at, &ends_cell);
        cell_ends.truncate(most_cells - 1);
        cell_ends.push(at as u32);
        if bytes.get(at).is_none_or(|&byte| ends.is_end(byte)) {
            return Ok(Row { start, end: at + ends.first_line(&bytes[at..]).len(), cell_ends });
        }
        at += 1;
    }
}

fn after_closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &bytes[at..])? + 1;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}
