//! Doubts about which line is the header, and which lines are records.

use super::Finding;
use super::footer_pattern::line_pattern;
use super::values::{MAX_RECORDS, filled_cells, has_numbers, heads_numbers};
use crate::doubt::Doubt;
use crate::format::csv::Dialect;
use crate::format::text::are_alike;
use crate::format::{Format, Syntax};
use crate::key::number::is_any_number;
use crate::table::detect::{Layout, Row, Sample};

pub const REPEATED_HEADER: [&str; 2] = [
    "this row repeats the header, and was sorted like the rest",
    "pass the files separately rather than joined",
];

/// Lines above the header look like rows, as when a value was taken for a column's name.
pub fn rows_above(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let header = layout.header.as_ref()?;
    if sample.keys.order.header_lines.is_some() {
        return None;
    }
    let width = header.names.filled_len();
    let header_row = Row::read(sample, &layout.syntax, header.span.start);
    let mut count = 0;
    let mut last_end = 0;
    for row in sample.rows(&layout.syntax, sample.start()) {
        if row.span.start >= header.span.start {
            break;
        }
        if is_like_a_record(layout, &row, width)
            && !groups_columns(sample, layout, &row, &header_row)
        {
            count += 1;
            last_end = row.span.end;
        }
    }
    // With no separator to go by, one line of a few words is a title, and so are any that a blank
    // line sets apart.
    let has_no_separator = layout.syntax.format() == Format::Words || width == 1;
    let are_titles = has_no_separator
        && !header.names.iter().any(is_any_number)
        && (count == 1 || last_end < header.span.start);
    if count == 0 || are_titles {
        return None;
    }
    let cause =
        "this line was taken for the header, but lines above it look like rows of the table";
    let remedy = format!(
        "a key names a column, not a value (tiers are COLUMN=A,B); if this is the header, use {}",
        header_lines_flag(sample, header.span.end)
    );
    Some(Finding::new(Doubt::RowsAboveHeader, header.span.start, cause, remedy))
}

fn is_like_a_record(layout: &Layout, row: &Row, width: usize) -> bool {
    if row.is_comment() {
        return false;
    }
    if layout.syntax.format() == Format::Words {
        return row.width() == width;
    }
    // A title is padded with empty cells, and a report's particulars go `Date:,2024-03-05`.
    let filled = filled_cells(row);
    let is_full = 4 * filled >= 3 * width || (filled >= 2 && row.filled_width() >= width);
    row.width() >= width && is_full && !row.value(0).ends_with(b":")
}

/// Whether `row` is like `,Q1,,Q2,` above a line that is evidently the header.
fn groups_columns(sample: &Sample, layout: &Layout, row: &Row, header: &Row) -> bool {
    filled_cells(row) < filled_cells(header)
        && !has_numbers(sample, row)
        && !has_numbers(sample, header)
        && heads_numbers(sample, layout, header)
}

/// The flag that keeps all before `end` on top.
pub fn header_lines_flag(sample: &Sample, end: usize) -> String {
    let replaced = match sample.keys.order.header {
        Some(true) => " in place of --header",
        Some(false) => " in place of --no-header",
        None => "",
    };
    format!("--header-lines {}{replaced}", sample.lines_before(end))
}

/// With no header, the leading `#` lines look like records: colours, tickets, hashtags.
pub fn commented_rows(sample: &Sample, layout: &Layout) -> Option<Finding> {
    if sample.has_given_preamble() || layout.header.is_some() || sample.keys.numbered().is_none() {
        return None;
    }
    let are_records = |syntax: &Syntax| {
        let mut width = layout.width();
        let mut count = 0;
        for row in sample.rows(syntax, 0).take_while(|row| row.span.start < layout.records_start) {
            let is_value = matches!(row.line(), [b'#', next, ..] if next.is_ascii_alphanumeric())
                && !sample.settings.is_named_comment(row.line());
            if !is_value || row.width() != *width.get_or_insert(row.width()) {
                return false;
            }
            count += 1;
        }
        // One such line is likely a header.
        count > 1 && width > Some(1)
    };
    let mut usual = Dialect::USUAL.into_iter().map(Syntax::Separated);
    let is_doubtful = are_records(&layout.syntax)
        || (!layout.has_records() && usual.any(|syntax| are_records(&syntax)));
    if !is_doubtful {
        return None;
    }
    let cause = "the first lines were kept on top as comments, but they look like records";
    let remedy = format!("to sort them too, use {}", header_lines_flag(sample, 0));
    Some(Finding::new(Doubt::RowsAboveHeader, 0, cause, remedy))
}

/// An early record is the header in other quotes or case, or that of a second table. The scan finds
/// exact copies anywhere.
pub fn later_header(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let header = layout.header.as_ref().filter(|header| header.names.len() > 1)?;
    let mut previous: Option<Row> = None;
    for row in layout.records(sample).take(MAX_RECORDS) {
        if are_alike(&row.value(0), header.names.get(0)) && row.names().are_like(&header.names) {
            let [cause, remedy] = REPEATED_HEADER;
            return Some(Finding::new(Doubt::RepeatedHeader, row.span.start, cause, remedy));
        }
        let follows_a_table = previous
            .is_some_and(|above| above.span.end < row.span.start && has_numbers(sample, &above));
        if follows_a_table && !has_numbers(sample, &row) && heads_numbers(sample, layout, &row) {
            let cause =
                "this row looks like the header of another table, and was sorted like the rest";
            let pattern = line_pattern(row.line());
            let remedy = format!("to leave that table as it is, add --footer-start '{pattern}'");
            return Some(Finding::new(Doubt::RepeatedHeader, row.span.start, cause, remedy));
        }
        previous = Some(row);
    }
    None
}
