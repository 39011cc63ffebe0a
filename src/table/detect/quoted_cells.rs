//! The quoted cells of a sample, which no layout may cut through, and the quotes and brackets
//! that make no cells.

use std::ops::Range;

use super::layout::Layout;
use crate::format::csv::Dialect;
use crate::table::sample::{Profile, Row, Sample, is_most};

/// The quoted cells of the sample, if `layout` makes a regular table of it.
pub fn quoted_cells(sample: &Sample, layout: &Layout) -> Vec<Range<usize>> {
    let Some(dialect) = dialect_with_quotes(sample, layout) else { return Vec::new() };
    if !dialect.is_undivided() && !sample.has(dialect.separator) {
        return Vec::new();
    }
    let start = sample.after_comments();
    let is_one_column = dialect.is_undivided() && sample.keys.has_names();
    let is_table =
        layout.is_table() && (layout.header.is_some() || layout.profile.widths.len() > 1);
    let is_table_below_titles = || {
        let all = Profile::new(sample, &layout.syntax, start, &[]);
        all.width_below_titles().is_some_and(|usual| all.count(|width| width.cells == usual) > 1)
    };
    let is_sure = is_one_column || is_table || is_table_below_titles();
    if (!is_sure && !layout.is_mostly_regular()) || has_stray_quotes(sample, layout) {
        return Vec::new();
    }
    let mut cells = Vec::new();
    for row in sample.records(&layout.syntax, start) {
        if !row.text().contains(&dialect.quote) {
            continue;
        }
        let quoted =
            row.cell_spans().filter(|cell| dialect.is_quoted_cell(&sample.bytes[cell.clone()]));
        cells.extend(quoted.filter_map(|cell| between_quotes(sample, cell, dialect)));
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
    let is_stray = |cell: Range<usize>| {
        let text = &sample.bytes[cell];
        text.contains(&dialect.quote) && !dialect.is_quoted_cell(text)
    };
    let has_stray = |row: &Row| {
        row.open_quote.is_none()
            && row.text().contains(&dialect.quote)
            && row.cell_spans().any(is_stray)
    };
    let rows = layout.profile.widths.len() + usize::from(layout.header.is_some());
    is_most(layout.records(sample).filter(has_stray).count(), rows)
}

/// `None` unless the layout honours quotes, and the sample has some.
fn dialect_with_quotes(sample: &Sample, layout: &Layout) -> Option<Dialect> {
    layout.syntax.dialect().filter(|dialect| dialect.quoting && sample.has(dialect.quote))
}

/// Whether the separator stands only inside quotes or brackets that enclose less than a whole row,
/// as in `(X11; Linux)`, and yet parts cells.
pub fn is_enclosed(sample: &Sample, layout: &Layout) -> bool {
    let Some(separator) = layout.separator() else { return false };
    let mut rows = sample.records(&layout.syntax, layout.start());
    layout.profile.count(|width| width.cells > 1) > 0
        && rows.all(|row| encloses_all(sample.ends.text(row.text()), separator))
}

fn encloses_all(row: &[u8], separator: u8) -> bool {
    let filled_len = row.trim_ascii().len();
    let mut at = 0;
    while at < row.len() {
        if row[at] == separator {
            return false;
        }
        match enclosure_len(row, at) {
            Some(len) if len == filled_len => return !row.contains(&separator),
            len => at += len.unwrap_or(1),
        }
    }
    true
}

/// The length of what the quote or bracket at `start` encloses, with both marks, if it closes soon.
fn enclosure_len(row: &[u8], start: usize) -> Option<usize> {
    /// Bounds the time that a row of marks that never close can take.
    const MAX_LEN: usize = 4096;
    let open = row[start];
    let close = match open {
        // After a digit or a letter, it stands for inches.
        b'"' if !row[..start].last().is_some_and(u8::is_ascii_alphanumeric) => b'"',
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        _ => return None,
    };
    let mut depth = 1;
    for at in start + 1..row.len().min(start + MAX_LEN) {
        if row[at] == close && row[at - 1] != b'\\' {
            depth -= 1;
        } else if row[at] == open && open != close {
            depth += 1;
        }
        if depth == 0 {
            return Some(at + 1 - start);
        }
    }
    None
}

/// What stands between the first and the last quote of `cell`.
fn between_quotes(sample: &Sample, cell: Range<usize>, dialect: Dialect) -> Option<Range<usize>> {
    let text = &sample.bytes[cell.clone()];
    let (first, last) =
        (memchr::memchr(dialect.quote, text)?, memchr::memrchr(dialect.quote, text)?);
    Some(cell.start + first + 1..cell.start + last)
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
