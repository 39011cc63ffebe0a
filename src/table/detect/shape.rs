//! The readings that a file's shape rules out, however well the keys fit them.

use std::ops::Range;

use super::header;
use super::layout::{Layout, MANY_ROWS, MOST_ROWS};
use super::row::Row;
use super::sample::Sample;
use crate::format::csv::Dialect;
use crate::format::{Format, Syntax};

/// No rule removes the last layout.
pub fn rule_out(sample: &Sample, layouts: &mut Vec<Layout>) {
    let quoted_cells: Vec<_> = layouts.iter().map(|layout| quoted_cells(sample, layout)).collect();
    let quoted_cells: Vec<_> = quoted_cells.iter().filter(|cells| !cells.is_empty()).collect();
    remove(layouts, |layout| quoted_cells.iter().any(|cells| cuts_through(sample, layout, cells)));

    // A last row that mentions the columns is no header, with a whole table for its titles.
    if layouts.iter().any(has_rows_under_header) {
        remove(layouts, |layout| layout.header.is_some() && !layout.has_records());
    }

    let is_words = |layout: &Layout| layout.syntax.format() == Format::Words;
    if let Some(words) = layouts.iter().find(|layout| is_words(layout))
        && layouts.iter().any(|layout| beats_words(sample, layout, words))
    {
        remove(layouts, is_words);
    }

    if sample.keys.numbered().is_none() {
        remove(layouts, |layout| header::pinned(sample, &layout.syntax).is_none());
    }
}

/// Whether `log` would end a record inside a quoted cell of `table`, which has the keys' columns.
pub fn tears(sample: &Sample, log: &Layout, table: &Layout) -> bool {
    if table.header.is_none() {
        return false;
    }
    cuts_through(sample, log, &quoted_cells(sample, table))
}

/// Keeps all if it would leave none.
fn remove(layouts: &mut Vec<Layout>, is_out: impl Fn(&Layout) -> bool) {
    let verdicts: Vec<_> = layouts.iter().map(is_out).collect();
    if verdicts.contains(&false) {
        let mut verdicts = verdicts.into_iter();
        layouts.retain(|_| verdicts.next() == Some(false));
    }
}

fn has_rows_under_header(layout: &Layout) -> bool {
    layout.header.is_some()
        && layout.evidence.widths.len() > 2
        && (layout.evidence.hits > 0 || layout.is_regular(MANY_ROWS))
}

/// Words would shift the columns past an empty cell, and cut cells at their spaces.
fn beats_words(sample: &Sample, table: &Layout, words: &Layout) -> bool {
    let is_by_name = sample.keys.numbered().is_none();
    if is_by_name && table.is_table() && table.has_columns {
        return true;
    }
    if table.separator() != Some(b'\t') || pads_with_tabs(sample, table) {
        return false;
    }
    if table.is_table() {
        // A header such as `PID RSS<tab>CMD` names more columns than its tabs part.
        return table.is_wide_enough() || (is_by_name && !words.is_regular(100));
    }
    // Some rows lack their last cells.
    table.divides_rows()
        && table.is_wide_enough()
        && table.error.is_none()
        && table.evidence.hits >= words.evidence.hits
}

/// Whether runs of tabs line the columns up, as in /etc/services: the second value stands at one
/// place on the screen, in whichever cell that takes.
pub fn pads_with_tabs(sample: &Sample, layout: &Layout) -> bool {
    if layout.separator() != Some(b'\t') || !layout.divides_rows() || layout.is_regular(100) {
        return false;
    }
    // The tab stop of each row's second value, and the tabs before it.
    let mut places = Vec::new();
    for row in layout.records(sample) {
        let line = row.line();
        let Some(first_len) = memchr::memchr(b'\t', line) else { continue };
        let tabs = line[first_len..].iter().take_while(|&&byte| byte == b'\t').count();
        places.push((first_len / 8 + tabs, tabs));
    }
    places.sort_unstable();
    places.chunk_by(|a, b| a.0 == b.0).any(|lined_up| {
        100 * lined_up.len() >= MOST_ROWS * places.len() && lined_up.first() != lined_up.last()
    })
}

/// The quoted cells of the sample, if `layout` makes a regular table of it.
fn quoted_cells(sample: &Sample, layout: &Layout) -> Vec<Range<usize>> {
    let Some(dialect) = layout.syntax.dialect().filter(|dialect| dialect.quoting) else {
        return Vec::new();
    };
    let start = sample.start().max(sample.comments_end);
    let is_one_column = dialect.is_undivided() && sample.keys.numbered().is_none();
    let is_table =
        layout.is_table() && (layout.header.is_some() || layout.evidence.widths.len() > 1);
    let is_sure =
        is_one_column || is_table || is_regular_below_titles(sample, &layout.syntax, start);
    if !is_sure && !layout.is_regular(MANY_ROWS) {
        return Vec::new();
    }
    if has_stray_quotes(sample, layout) {
        return Vec::new();
    }
    let mut cells = Vec::new();
    for row in sample.records(&layout.syntax, start) {
        for cell in (0..row.width()).filter_map(|column| row.cell(column)) {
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
    let Some(dialect) = layout.syntax.dialect().filter(|dialect| dialect.quoting) else {
        return false;
    };
    let has_stray = |row: &Row| {
        let mut cells = (0..row.width()).filter_map(|column| row.cell(column));
        row.open_quote.is_none()
            && cells.any(|cell| matches!(quoting_of(sample, cell, dialect), Quoting::Stray))
    };
    let rows = layout.evidence.widths.len() + usize::from(layout.header.is_some());
    2 * layout.records(sample).filter(has_stray).count() > rows
}

/// Whether nearly all rows from the first one of the last row's width on have that width. This
/// needs no header, so it holds whatever the keys are.
fn is_regular_below_titles(sample: &Sample, syntax: &Syntax, start: usize) -> bool {
    let rows = sample.records(syntax, start).filter(|row| row.open_quote.is_none());
    let widths: Vec<_> = rows.map(|row| row.width()).collect();
    let Some(&width @ 2..) = widths.last() else { return false };
    let titles = widths.iter().take_while(|&&title| title < width).count();
    let agreeing = widths.iter().filter(|&&other| other == width).count();
    titles <= agreeing && agreeing > 1 && 100 * agreeing >= MOST_ROWS * (widths.len() - titles)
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
fn cuts_through(sample: &Sample, layout: &Layout, cells: &[Range<usize>]) -> bool {
    let is_inside = |position: usize| {
        let next = cells.partition_point(|cell| cell.end <= position);
        cells.get(next).is_some_and(|cell| cell.contains(&position))
    };
    let start = sample.start().max(sample.comments_end);
    let last = cells.last().map_or(0, |cell| cell.end);
    let mut rows = sample.rows(&layout.syntax, start).take_while(|row| row.span.start < last);
    rows.any(|row| {
        let columns = if layout.syntax.names_its_cells() { 0 } else { row.width() };
        let mut cell_ends = (0..columns).filter_map(|column| row.cell(column)).map(|cell| cell.end);
        row.open_quote.is_none() && (is_inside(row.span.end - 1) || cell_ends.any(is_inside))
    })
}
