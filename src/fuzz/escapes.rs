//! `--quote` and `--escape`. The first byte chooses the dialect.

use super::{order_by, permutation};
use crate::format::csv::{self, Dialect};
use crate::format::text::trim;
use crate::input::LineEnds;
use crate::{Format, Order};

pub fn escapes(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let choice = usize::from(choice);
    let separator = b",\t; "[choice % 4];
    let quote = [Some(b'"'), Some(b'\''), Some(b'~'), None][choice / 4 % 4];
    let escape = [Some(b'\\'), Some(b'^'), Some(b'"'), None][choice / 16 % 4];
    let ends = [LineEnds::Lf, LineEnds::Lf, LineEnds::Cr, LineEnds::Nul][choice / 64];

    let dialect = if quote.is_some() { Dialect::csv(separator) } else { Dialect::tsv(separator) };
    let dialect = dialect.with_marks(quote, escape);
    csv::twins::compare(&data[..data.len().min(200)], dialect, ends);

    let mut order = order_by(&["2"]).delimiter(separator).header(false);
    order = match quote {
        Some(quote) => order.quote(quote),
        None => order.format(Format::Tsv),
    };
    if let Some(escape) = escape {
        order = order.escape(escape);
    }
    if ends == LineEnds::Nul {
        order = order.zero_terminated(true);
        let _ = permutation::sort_both_ways(&order, data);
    } else {
        permutation::check(&order, data, |line| dialect.is_blank_row(line));
    }
    if dialect.quoting || dialect.escape.is_some() {
        as_values(&order, dialect, ends, data);
    }
}

/// Writes the parts of `data` between bars as cells. They have to come back in their own order.
fn as_values(order: &Order, dialect: Dialect, ends: LineEnds, data: &[u8]) {
    let mut rows = Vec::new();
    for value in data.split(|&byte| byte == b'|') {
        let separator = &[dialect.separator][..];
        let row = [b"a", separator, &cell(value, dialect), separator, b"z", ends.usual()].concat();
        rows.push((trim(value), row));
    }
    let text = |rows: &[(&[u8], Vec<u8>)]| -> Vec<u8> {
        rows.iter().flat_map(|(_, row)| row).copied().collect()
    };
    let table = text(&rows);
    if !crate::input::is_text(&table) {
        return;
    }
    rows.sort_by_key(|&(value, _)| value);
    let output = permutation::sort_both_ways(order, &table).map(|(output, ..)| output);
    assert!(output == Ok(text(&rows)), "{dialect:?}: {}: {output:?}", table.escape_ascii());
}

/// Where the dialect has both quotes and escapes, the value's length chooses between them.
fn cell(value: &[u8], dialect: Dialect) -> Vec<u8> {
    let is_quoted = dialect.quoting && (dialect.escape.is_none() || !value.len().is_multiple_of(3));
    let doubles_quotes = is_quoted && (dialect.escape.is_none() || value.len() % 3 == 1);
    let quote = is_quoted.then_some(dialect.quote);
    let mut cell = Vec::from_iter(quote);
    for &byte in value {
        let is_mark = byte == dialect.quote || Some(byte) == dialect.escape;
        let ends_cell = byte == dialect.separator || b"\r\n\0".contains(&byte);
        if byte == dialect.quote && doubles_quotes {
            cell.push(byte);
        } else if is_mark || (ends_cell && !is_quoted) {
            cell.extend(dialect.escape);
        }
        cell.push(byte);
    }
    cell.extend(quote);
    cell
}
