//! The quoted cells of a sample, which no layout may cut through.

use std::ops::Range;

use super::layout::{Layout, MAJORITY, NEARLY_ALL};
use super::row::Row;
use super::sample::Sample;
use crate::format::Syntax;
use crate::format::csv::Dialect;

/// The quoted cells of the sample, if `layout` makes a regular table of it.
pub fn quoted_cells(sample: &Sample, layout: &Layout) -> Vec<Range<usize>> {
    let Some(dialect) = dialect_with_quotes(sample, layout) else { return Vec::new() };
    if !dialect.is_undivided() && !sample.has(dialect.separator) {
        return Vec::new();
    }
    let start = sample.after_comments();
    let is_one_column = dialect.is_undivided() && sample.keys.numbered().is_none();
    let is_table =
        layout.is_table() && (layout.header.is_some() || layout.evidence.widths.len() > 1);
    let is_sure =
        is_one_column || is_table || is_regular_below_titles(sample, &layout.syntax, start);
    if !is_sure && !layout.is_regular(MAJORITY) {
        return Vec::new();
    }
    if has_stray_quotes(sample, layout) {
        return Vec::new();
    }
    let mut cells = Vec::new();
    for row in sample.records(&layout.syntax, start) {
        if !row.text().contains(&dialect.quote) {
            continue;
        }
        for cell in row.cell_spans() {
            if let Quoting::Quoted(inside) = quoting_of(sample, cell, dialect) {
                cells.push(inside);
            }
        }
        if let Some(quote) = row.open_quote {
            cells.retain(|cell| cell.start <= quote);
            cells.push(quote + 1..row.span.end);
        }
    }
    // Quotes that pair up across lines, with separators on both sides, are no accident.
    let spans_lines = |cell: &Range<usize>| {
        cell.end < sample.bytes.len()
            && sample.ends.first_end(&sample.bytes[cell.clone()]).is_some()
    };
    cells.retain(|cell| is_sure || spans_lines(cell));
    cells
}

/// Whether most rows have quotes that are not this separator's, as in JSON or a log.
pub fn has_stray_quotes(sample: &Sample, layout: &Layout) -> bool {
    let Some(dialect) = dialect_with_quotes(sample, layout) else { return false };
    let has_stray = |row: &Row| {
        let mut cells = row.cell_spans();
        row.open_quote.is_none()
            && row.text().contains(&dialect.quote)
            && cells.any(|cell| matches!(quoting_of(sample, cell, dialect), Quoting::Stray))
    };
    let rows = layout.evidence.widths.len() + usize::from(layout.header.is_some());
    2 * layout.records(sample).filter(has_stray).count() > rows
}

/// `None` unless the layout honours quotes, and the sample has some.
fn dialect_with_quotes(sample: &Sample, layout: &Layout) -> Option<Dialect> {
    layout.syntax.dialect().filter(|dialect| dialect.quoting && sample.has(dialect.quote))
}

/// Whether nearly all rows from the first one of the last row's width on have that width. This
/// needs no header, so it holds whatever the keys are.
fn is_regular_below_titles(sample: &Sample, syntax: &Syntax, start: usize) -> bool {
    let rows = sample.records(syntax, start).filter(|row| row.open_quote.is_none());
    let widths: Vec<_> = rows.map(|row| row.width()).collect();
    let Some(&width @ 2..) = widths.last() else { return false };
    let titles = widths.iter().take_while(|&&title| title < width).count();
    let agreeing = widths.iter().filter(|&&other| other == width).count();
    titles <= agreeing && agreeing > 1 && 100 * agreeing >= NEARLY_ALL * (widths.len() - titles)
}

enum Quoting {
    /// With what stands between the quotes.
    Quoted(Range<usize>),
    Stray,
    None,
}

fn quoting_of(sample: &Sample, cell: Range<usize>, dialect: Dialect) -> Quoting {
    let text = &sample.bytes[cell.clone()];
    let quotes = memchr::memchr(dialect.quote, text).zip(memchr::memrchr(dialect.quote, text));
    match quotes {
        Some((first, last)) if dialect.is_quoted_cell(text) => {
            Quoting::Quoted(cell.start + first + 1..cell.start + last)
        }
        Some(_) => Quoting::Stray,
        None => Quoting::None,
    }
}

/// Whether `layout` would end a cell or a record inside one of `cells`, which are in order.
pub fn cuts_through(sample: &Sample, layout: &Layout, cells: &[Range<usize>]) -> bool {
    let may_cut = |&byte: &u8| {
        let parts_cells = match layout.separator() {
            Some(separator) => byte == separator,
            None => byte.is_ascii_whitespace(),
        };
        parts_cells || sample.ends.is_end(byte)
    };
    if !cells.iter().any(|cell| sample.bytes[cell.clone()].iter().any(may_cut)) {
        return false;
    }
    let is_inside = |position: usize| {
        let next = cells.partition_point(|cell| cell.end <= position);
        cells.get(next).is_some_and(|cell| cell.contains(&position))
    };
    let start = sample.after_comments();
    let last = cells.last().map_or(0, |cell| cell.end);
    let mut rows = sample.rows(&layout.syntax, start).take_while(|row| row.span.start < last);
    rows.any(|row| {
        let cuts_a_cell =
            || !layout.syntax.names_its_cells() && row.cell_spans().any(|cell| is_inside(cell.end));
        row.open_quote.is_none() && (is_inside(row.span.end - 1) || cuts_a_cell())
    })
}
