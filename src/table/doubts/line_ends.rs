//! Doubts about where records end.

use super::Finding;
use crate::doubt::Doubt;
use crate::format::csv::Dialect;
use crate::format::{Format, Syntax};
use crate::input::LineEnds;
use crate::table::detect::{Layout, Row, Sample};

/// Whole lines are being sorted, but the file is a table with cells that span lines.
pub fn multiline_cells(sample: &Sample) -> Option<Finding> {
    let order = &sample.keys.order;
    if sample.settings.format != Some(Format::Lines)
        || order.format.is_some()
        || order.zero_terminated
    {
        return None;
    }
    if !sample.has(b'"') {
        return None;
    }
    let start = Dialect::USUAL.into_iter().find_map(|dialect| multiline_row(sample, dialect))?;
    let cause = "a quoted cell of this row spans lines, which sorting whole lines tears apart";
    let remedy = "add --format csv to keep such rows whole, or --format lines to sort lines";
    Some(Finding::new(Doubt::MultilineCells, start, cause, remedy))
}

/// Where the first row with such a cell starts, if `dialect` makes a table of the sample.
fn multiline_row(sample: &Sample, dialect: Dialect) -> Option<usize> {
    let layout = Layout::new(sample, Syntax::Separated(dialect), Vec::new(), 0);
    if !layout.is_regular(75) {
        return None;
    }
    let is_multiline =
        |cell: &[u8]| sample.ends.first_end(cell).is_some() && dialect.is_quoted_cell(cell);
    let spans_lines = |row: &Row| {
        let mut cells = row.cell_spans();
        row.open_quote.is_some() || cells.any(|cell| is_multiline(&sample.bytes[cell]))
    };
    let row = layout.records(sample).find(spans_lines)?;
    Some(row.span.start)
}

/// A JSON document is being read as a log: by `--format log`, or because the first file is one.
pub fn json_document(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let is_log = layout.syntax.format() == Format::Log && sample.keys.record_start.is_none();
    let cause = "this looks like JSON that does not have one object a line, but was read as a log";
    let remedy = "convert it first: with jq -c '.[]' if it is an array, or else with jq -c .";
    // One object after another is a log, however many lines each has.
    let is_one_record =
        || layout.records(sample).nth(1).is_none() || !sample.bytes.starts_with(b"{");
    (is_log && sample.is_json_document() && is_one_record())
        .then(|| Finding::new(Doubt::AmbiguousFormat, 0, cause, remedy))
}

pub const NUL_REMEDY: &str = "if NUL bytes end its records, as from find -print0, add -z";

/// The file has NUL bytes and no line end.
pub fn nul_bytes(sample: &Sample) -> Option<Finding> {
    let text = sample.ends.text(sample.bytes);
    let is_one_line = sample.is_complete && sample.ends.first_end(text).is_none();
    if sample.ends == LineEnds::Nul || !is_one_line || text.len() < sample.bytes.len() {
        return None;
    }
    memchr::memchr(0, text)?;
    let cause = "the file has NUL bytes and no line end, so it is one record";
    Some(Finding::new(Doubt::LineEnds, 0, cause, NUL_REMEDY))
}

pub const MIXED_ENDS: [&str; 2] = [
    "some lines end in CR alone and others in LF, and few programs read such a mix",
    r"convert one kind first, as with tr '\r' '\n'",
];

/// This file's lines end in CR alone and the `first` file's do not, or the other way round.
pub fn mixed_line_ends(sample: &Sample, first: LineEnds) -> Option<Finding> {
    let has_line_end = sample.ends.first_end(sample.bytes).is_some();
    let [cause, remedy] = MIXED_ENDS;
    (sample.ends != first && has_line_end).then(|| Finding::new(Doubt::LineEnds, 0, cause, remedy))
}
