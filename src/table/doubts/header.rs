//! Doubts about where the header is, and where it ends.

use super::Finding;
use crate::doubt::Doubt;
use crate::format::Format;
use crate::key::{Decimal, number};
use crate::table::detect::{Layout, Row, Sample};

/// The columns and rows that are enough to tell what a table's values look like.
const MOST_COLUMNS: usize = 64;
const MOST_RECORDS: usize = 200;

/// Lines above the header look like rows, as when a value was taken for a column's name.
pub fn rows_above(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let header = layout.header.as_ref()?;
    if sample.keys.order.header_lines.is_some() {
        return None;
    }
    let width = header.names.filled_len();
    let is_words = layout.syntax.format() == Format::Words;
    let is_like_a_row = |row: &Row| {
        if is_words {
            return row.width() == width;
        }
        // A title is padded with empty cells.
        let filled = (0..row.width()).filter(|&column| row.is_filled(column)).count();
        let reaches_the_end = filled >= 2 && row.filled_width() >= width;
        row.width() >= width && (4 * filled >= 3 * width || reaches_the_end)
    };
    let above = sample.rows(&layout.syntax, sample.start());
    let above = above.take_while(|row| row.span.start < header.span.start);
    let rows: Vec<_> =
        above.filter(|row| !row.is_comment() && is_like_a_row(row)).map(|row| row.span).collect();
    // One line of a few words is a title, and so is one that a blank line sets apart.
    let has_no_separator = is_words || width == 1;
    if has_no_separator && !header.names.iter().any(is_number) {
        let is_set_apart = rows.last()?.end < header.span.start;
        if rows.len() < 2 || is_set_apart {
            return None;
        }
    }
    let lines = sample.lines_before(header.span.end);
    let cause =
        "this line was taken for the header, but lines above it look like rows of the table";
    let remedy = format!(
        "a key names a column, not a value (tiers are COLUMN=A,B); if this is the header, add --header-lines {lines}"
    );
    (!rows.is_empty())
        .then(|| Finding::new(Doubt::RowsAboveHeader, header.span.start, cause, remedy))
}

/// The first record looks like more header: a rule, units, or the names themselves.
pub fn extra_header(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let is_table = matches!(layout.syntax.format(), Format::Csv | Format::Tsv | Format::Words);
    let is_pinned = sample.keys.order.header_lines.is_some()
        || (layout.header.is_none() && sample.settings.header == Some(false));
    if !is_table || is_pinned || sample.settings.known.is_some() {
        return None;
    }
    let first = layout.records(sample).next()?;
    let what = match &layout.header {
        // That is another doubt.
        Some(header) if first.names().are_exactly(&header.names) => return None,
        Some(_) if is_rule(first.line()) => "a rule under the header",
        Some(_) if heads_numbers(sample, layout, &first, false) => "units, or more of the header",
        Some(_) if repeats_a_name(sample, layout, &first) => "the header, below a title",
        None if layout.is_regular(75) && heads_numbers(sample, layout, &first, true) => "a header",
        _ => return None,
    };
    let lines = sample.lines_before(first.span.end);
    let cause = format!("the first record looks like {what}");
    let remedy = format!("to keep it on top, use --header-lines {lines}");
    Some(Finding::new(Doubt::ExtraHeader, first.span.start, cause, remedy))
}

fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=_+:|,; \t\"".contains(byte))
        && line.windows(2).any(|pair| matches!(pair, b"--" | b"==" | b"__"))
}

/// Whether `first` has words where all other records have numbers. Unless it `may_have_numbers`,
/// as a header of years does, it has no number in such a column.
fn heads_numbers(sample: &Sample, layout: &Layout, first: &Row, may_have_numbers: bool) -> bool {
    let width = first.width().min(MOST_COLUMNS);
    let mut numbers = vec![Some(0); width];
    for row in layout.records(sample).skip(1).take(MOST_RECORDS) {
        for (column, count) in numbers.iter_mut().enumerate() {
            let value = row.value(column);
            if !is_missing(&value) {
                *count = count.filter(|_| is_number(&value)).map(|count| count + 1);
            }
        }
    }
    let mut has_words = false;
    for column in (0..width).filter(|&column| numbers[column] >= Some(2)) {
        let value = first.value(column);
        if is_number(&value) && !may_have_numbers {
            return false;
        }
        has_words |= !is_number(&value) && (value == b"%" || !is_missing(&value));
    }
    has_words
}

/// Whether `first` has the name of every key's column.
fn repeats_a_name(sample: &Sample, layout: &Layout, first: &Row) -> bool {
    let names = first.names();
    let mut named = sample.keys.named_columns().peekable();
    sample.settings.header.is_none()
        && layout.records(sample).nth(1).is_some()
        && named.peek().is_some()
        && named.all(|column| !names.find(&column.name).is_empty())
}

fn is_number(value: &[u8]) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| number::is_number(value, mark))
}

/// As people mark a missing number.
fn is_missing(value: &[u8]) -> bool {
    const MARKS: [&str; 9] = ["NA", "N/A", "#N/A", "NaN", "null", "none", "nil", "unknown", r"\N"];
    value.iter().all(u8::is_ascii_punctuation)
        || MARKS.iter().any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
}
