//! The doubt about a row with another number of cells than the rest.

use super::footer_row::{Columns, FooterRow, RowKind};
use crate::error::Error;
use crate::format::Format;
use crate::table::detect::{Layout, MAX_CELLS, NEARLY_ALL, Sample};

/// How many rows have to agree with the header, in a table too short for nine in ten to.
const MIN_REGULAR_ROWS: usize = 3;

/// The width that every row is expected to have, if there is one.
pub fn usual_width(sample: &Sample, layout: &Layout) -> Option<usize> {
    // Without a header, only csv is expected to be regular: SAM, GTF and logs with tabs are not.
    let has_later_key = layout.sources.iter().any(|source| source.column() > Some(0));
    let is_expected =
        layout.header.is_some() || (layout.syntax.format() == Format::Csv && has_later_key);
    let is_whole_records = sample.keys.order.keys.is_empty();
    if !is_expected || is_whole_records || layout.separator().is_none() {
        return None;
    }
    let width = layout.width().filter(|&width| width < MAX_CELLS)?;
    (layout.is_regular(NEARLY_ALL) || has_one_ragged_row(sample, layout, width)).then_some(width)
}

fn has_one_ragged_row(sample: &Sample, layout: &Layout, width: usize) -> bool {
    let regular = layout.evidence.widths.iter().filter(|row| row.cells == width).count();
    let has_one_other = regular + 1 == layout.evidence.widths.len();
    if layout.header.is_none() || width < 2 || regular < MIN_REGULAR_ROWS || !has_one_other {
        return false;
    }
    let Some(row) = layout.records(sample).find(|row| row.width() != width) else { return false };
    // A total or a note is another doubt.
    let footer = FooterRow::new(sample.bytes, row.line(), row.cells());
    let is_footer = matches!(footer.kind(Columns::Values), RowKind::Footer(_));
    !is_footer && (row.width() < width || row.filled_width() > width)
}

pub fn explain_width(width: usize, usual: usize, has_header: bool) -> Error {
    let others = if has_header { "the header and nearly all rows" } else { "nearly all rows" };
    let cells = match width {
        1 => "1 cell".into(),
        _ if width < usual => format!("{width} cells"),
        _ => "more cells".into(),
    };
    let reason = if width < usual {
        "the file may be cut off, or a cell may span lines without quotes"
    } else {
        "a cell may hold a separator and lack its quotes"
    };
    Error::bad_input(format!("this row has {cells}, where {others} have {usual}"))
        .note(reason)
        .note("notes below a table stay there with --footer-start REGEX")
}
