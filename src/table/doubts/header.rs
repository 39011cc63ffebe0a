//! Doubts about which line is the header, and which lines are records.

use super::formats::is_punctuation;
use super::remedies::{header_lines_flag, line_pattern};
use super::roles::{Role, is_rule, values};
use super::sums::Sums;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::Syntax;
use crate::format::csv::Dialect;
use crate::format::text::are_alike;
use crate::key::number::is_any_number;
use crate::message::Level;
use crate::record::Doubts;
use crate::table::detect::{Header, Layout};
use crate::table::sample::{Kind, Row, Sample};

/// How many titles there may be in a file whose columns go by number.
const MAX_TITLES: usize = 10;

/// Lines above the header look like rows, as when a value was taken for a column's name.
pub fn rows_above(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<Error> {
    let header = layout.header.as_ref().filter(|_| sample.order.header_lines.is_none())?;
    let above = sample.rows(&layout.syntax, sample.start());
    let above = above.take_while(|row| row.span.start < header.span.start);
    let names = Row::read(sample, &layout.syntax, header.span.start);
    // As `,Q1,,Q2,` does, above a line that is evidently the header.
    let groups_columns = |row: &Row| {
        row.filled() < names.filled() && row.numbers() + names.numbers() == 0 && names.heads(rows)
    };
    // A blank line sets apart all that stands above it.
    let mut rows_above = 0;
    let mut end = sample.start();
    for row in above {
        rows_above = if end < row.span.start { 0 } else { rows_above };
        rows_above += usize::from(
            !row.is_comment() && is_like_a_record(layout, header, &row) && !groups_columns(&row),
        );
        end = row.span.end;
    }
    // With no separator to go by, one line of a few words is a title.
    let has_no_separator = layout.syntax.is_words() || header.names.filled_len() == 1;
    let titles = usize::from(has_no_separator && !header.names.iter().any(is_any_number));
    if end < header.span.start || rows_above <= titles {
        return None;
    }
    let cause =
        "this line was taken for the header, but lines above it look like rows of the table";
    let remedy = format!(
        "a key names a column, not a value (tiers are COLUMN=A,B); if this is the header, use {}",
        header_lines_flag(sample, header.span.end)
    );
    Some(sample.bad_line(header.span.start, cause, remedy))
}

fn is_like_a_record(layout: &Layout, header: &Header, row: &Row) -> bool {
    let width = header.names.filled_len();
    if layout.syntax.is_words() {
        return row.width() == width;
    }
    // A title is padded with empty cells, and a report's particulars go `Date:,2024-03-05`.
    let filled = (0..row.width()).filter(|&column| row.is_filled(column)).count();
    let is_full = 4 * filled >= 3 * width || (filled >= 2 && row.filled_width() >= width);
    row.width() >= width && is_full && !row.value(0).ends_with(b":")
}

/// With no header, the leading `#` lines look like records: colours, tickets, hashtags.
pub fn commented_rows(sample: &Sample, layout: &Layout) -> Option<Error> {
    if sample.has_given_preamble() || layout.header.is_some() || sample.keys.has_names() {
        return None;
    }
    let are_records = |syntax: &Syntax| {
        let mut width = layout.width();
        let mut count = 0;
        for row in sample.rows(syntax, 0).take_while(|row| row.span.start < layout.records_start) {
            let is_value = matches!(row.line(), [b'#', next, ..] if next.is_ascii_alphanumeric())
                && !sample.is_named_comment(row.line());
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
    Some(sample.bad_line(0, cause, remedy))
}

/// Moves a line of dashes under the header from the records to the lines on top, with a warning.
pub fn take_in_rule(sample: &Sample, layout: &mut Layout, doubts: &Doubts) -> Result<()> {
    if layout.header.is_none() || sample.has_given_preamble() || doubts.allows(Doubt::ExtraHeader) {
        return Ok(());
    }
    let rule = layout.records(sample).next().filter(|row| is_rule(row.line()));
    let Some(rule) = rule.map(|row| row.span) else { return Ok(()) };
    layout.start_records_at(sample, rule.end);
    let remedy =
        format!("to keep it there without a word, use {}", header_lines_flag(sample, rule.end));
    let why = Error::bad_input("this line of dashes is no record, and stays with the header")
        .note(remedy);
    doubts.raise_as(Level::Warning, Doubt::ExtraHeader, Some(&sample.locate(rule.start)), why)
}

/// The first record belongs on top: it is a title, a line of dashes, words above numbers, or a total.
pub fn extra_header(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<Error> {
    if sample.has_given_preamble() || (sample.keys.are_whole_records() && layout.header.is_none()) {
        return None;
    }

    let first = rows.first()?;
    let (what, mut end) = match (titles_end(sample, layout, rows), &layout.header) {
        (Some(end), None) => ("a title", end),
        (Some(end), Some(_)) => {
            ("the header, below a title", sample.records(&layout.syntax, end).next()?.span.end)
        }
        (None, _) => (part_of_header(sample, layout, rows)?, first.span.end),
    };
    // The remedy takes in all such lines, since it also ends this doubt.
    for at in rows.partition_point(|row| row.span.start < end)..rows.len() {
        if part_of_header(sample, layout, &rows[at..]).is_none() {
            break;
        }
        end = rows[at].span.end;
    }
    let cause = format!("the first record looks like {what}");
    let remedy = format!("to keep it on top, use {}", header_lines_flag(sample, end));
    Some(sample.bad_line(first.span.start, cause, remedy))
}

/// What the first of `rows` looks like, if not like a record.
fn part_of_header(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<&'static str> {
    let (row, below) = rows.split_first()?;
    if layout.header.is_some() && is_total_of(sample, layout, row, below) {
        return Some("a total of the rows below");
    }
    if row.recognised(&layout.sources) > 0 {
        return None;
    }
    match &layout.header {
        None => {
            let heads = layout.is_mostly_regular() && row.only_heads(below);
            let is_above = heads || is_text_above_data(rows);
            (sample.order.header.is_none() && is_above).then_some("a title or a header")
        }
        Some(_) if is_rule(row.line()) => Some("a line of dashes under the header"),
        Some(header) => (row.only_heads(below) && !shares_names(header, row))
            .then_some("units, or more of the header"),
    }
}

/// Whether `rows` start with a few lines that have no number, above records that each have several.
/// This needs no columns to line up.
fn is_text_above_data(rows: &[Row]) -> bool {
    let titles = rows.iter().take_while(|row| row.numbers() == 0).count();
    let data = rows[titles..].iter().take_while(|row| row.numbers() > 1).count();
    let notes = rows.len() - titles - data;
    (1..=data).contains(&titles) && data > 2 && notes <= 2
}

/// Whether `row` alone is labelled as a total, and has a larger number than any `below` it.
fn is_total_of(sample: &Sample, layout: &Layout, row: &Row, below: &[Row]) -> bool {
    let is_labelled = |row: &Row| matches!(Role::of_row(sample, row), Role::Total(_));
    if !is_labelled(row) || below.iter().any(is_labelled) {
        return false;
    }
    let mut sums = Sums::new(layout.usual_decimal_mark());
    below.iter().for_each(|row| sums.add(values(sample.bytes, row.cells())));
    sums.may_add_up_to(&Vec::from_iter(values(sample.bytes, row.cells())))
}

/// With columns by number, nothing tells titles from the header or the records. Gives where they
/// end, if there seem to be any.
fn titles_end(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<usize> {
    sample.keys.numbered()?;
    let own = titles_above_table(sample, layout, &layout.syntax).or_else(|| {
        title_set_apart(rows).filter(|_| layout.syntax.is_words() && layout.header.is_none())
    });
    let is_given = sample.format.is_some() || sample.order.delimiter.is_some();
    if own.is_some() || is_given || layout.is_table() {
        return own;
    }
    // A title may have hidden the separator.
    let dialects = Dialect::USUAL.into_iter().filter(|dialect| sample.has(dialect.separator));
    dialects.map(Syntax::Separated).find_map(|syntax| titles_above_table(sample, layout, &syntax))
}

/// Where the records start, below a blank line and a first line of another length than theirs.
fn title_set_apart(rows: &[Row]) -> Option<usize> {
    let [title, first, others @ ..] = rows else { return None };
    let is_as_wide = |row: &Row| row.kinds().len() == first.kinds().len();
    let is_table = !others.is_empty() && others.iter().all(is_as_wide);
    let stands_out = title.span.end < first.span.start && !is_as_wide(title);
    (is_table && stands_out).then_some(first.span.start)
}

/// Where the table starts, below lines of one cell that is no number.
fn titles_above_table(sample: &Sample, layout: &Layout, syntax: &Syntax) -> Option<usize> {
    let is_title = |row: &Row| {
        let text = row.value(0);
        // `b,,` is a record with nothing but a name, though it would be no header.
        let is_bare_name = row.width() == 2 || (row.width() > 2 && !text.contains(&b' '));
        row.filled_width() == 1
            && (layout.header.is_some() || !is_bare_name)
            && Kind::of(sample, &text) != Kind::Number
    };
    let titles = sample.records(syntax, layout.start()).take(MAX_TITLES).take_while(is_title);
    let end = titles.last()?.span.end;
    let table = Layout::new(sample, syntax.clone(), Vec::new(), end);
    let [first, others @ .., _may_be_a_note] = &table.first_rows(sample)[..] else { return None };
    let is_full = |row: &Row| row.kinds().len() == first.kinds().len() && row.filled() > 1;
    // In a list of names, one may well be a single word.
    let stands_out = !syntax.is_words() || first.kinds().len() > 2 || end < first.span.start;
    let is_table = is_full(first) && others.iter().all(is_full) && table.is_mostly_regular();
    (is_table && stands_out && !is_punctuation(sample, &table)).then_some(first.span.start)
}

/// The file has a second table: above the header, or among the first records. The scan drops exact
/// copies of the header anywhere.
pub fn second_table(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<Error> {
    let header = layout.header.as_ref().filter(|header| header.names.len() > 1)?;
    let other_header = |start| {
        let cause = "this line looks like another header, with other names or spellings";
        sample.bad_line(start, cause, "if files were joined, pass them separately")
    };
    let mut above = sample.records(&layout.syntax, sample.after_comments());
    let is_above = |row: &Row| row.span.start < header.span.start;
    if !sample.has_given_preamble()
        && let Some(row) = above.find(|row| !is_above(row) || shares_names(header, row))
        && above.next().is_some_and(|next| is_above(&next) && next.width() == row.width())
    {
        return Some(other_header(header.span.start));
    }

    for (at, row) in rows.iter().enumerate() {
        if row.numbers() == 0 && shares_names(header, row) {
            if row.names().are_exactly(&header.names) {
                continue;
            }
            return Some(other_header(row.span.start));
        }
        let is_below_a_table = |above: &Row| above.span.end < row.span.start && above.numbers() > 0;
        if rows[..at].last().is_some_and(is_below_a_table)
            && row.numbers() == 0
            && row.only_heads(&rows[at + 1..])
        {
            let cause = "this row looks like the header of another table";
            let pattern = line_pattern(row.line());
            let remedy = format!("to leave that table as it is, add --footer-start '{pattern}'");
            return Some(sample.bad_line(row.span.start, cause, remedy));
        }
    }
    None
}

/// Whether `row` starts with the header's first two names.
fn shares_names(header: &Header, row: &Row) -> bool {
    let is_name =
        |column| row.is_filled(column) && are_alike(&row.value(column), header.names.get(column));
    is_name(0) && is_name(1)
}
