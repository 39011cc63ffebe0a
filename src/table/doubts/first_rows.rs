//! The doubt that the first records belong on top: a title, a header, units or a rule.

use super::Finding;
use super::footer_row::{is_rule, is_total_label};
use super::header::header_lines_flag;
use super::rivals::is_punctuation;
use super::values::{
    Look, MAX_COLUMNS, MAX_RECORDS, count_numbers, filled_cells, has_numbers, heads_numbers,
    is_missing, stands_above_numbers,
};
use crate::doubt::Doubt;
use crate::format::csv::Dialect;
use crate::format::{Format, Syntax};
use crate::table::detect::{Layout, MAJORITY, Row, Sample};

/// How many lines the remedy may add to the preamble.
const MAX_LINES: usize = 10;

pub fn extra_header(sample: &Sample, layout: &Layout) -> Option<Finding> {
    if !layout.may_have_header() || sample.has_given_preamble() || sample.keys.order.keys.is_empty()
    {
        return None;
    }
    let first = layout.records(sample).next()?;
    let (what, mut end) = match (titles_end(sample, layout), &layout.header) {
        (Some(end), None) => ("a title", end),
        (Some(end), Some(_)) => {
            let header = sample.records(&layout.syntax, end).next()?;
            ("the header, below a title", header.span.end)
        }
        (None, _) => (part_of_header(sample, layout, &first)?, first.span.end),
    };
    // The remedy takes in all such lines, since it also ends this doubt.
    for row in sample.records(&layout.syntax, end).take(MAX_LINES) {
        if part_of_header(sample, layout, &row).is_none() {
            break;
        }
        end = row.span.end;
    }
    let cause = format!("the first record looks like {what}");
    let remedy = format!("to keep it on top, use {}", header_lines_flag(sample, end));
    Some(Finding::new(Doubt::ExtraHeader, first.span.start, cause, remedy))
}

/// What `row` looks like, if not like a record.
fn part_of_header(sample: &Sample, layout: &Layout, row: &Row) -> Option<&'static str> {
    let Some(header) = &layout.header else {
        if sample.settings.header.is_some() {
            return None;
        }
        let is_header = layout.is_regular(MAJORITY)
            && (stands_above_numbers(sample, layout, row, Look::Word)
                || heads_with_years(sample, layout, row));
        if is_header {
            return Some("a header");
        }
        return is_text_above_data(sample, layout, row).then_some("a title or a header");
    };
    if row.names().are_like(&header.names) {
        // That is another doubt.
        None
    } else if is_rule(row.line()) {
        Some("a line of dashes under the header")
    } else if heads_numbers(sample, layout, row) {
        Some("units, or more of the header")
    } else if names_the_columns(sample, layout, row) {
        Some("the header, below a title")
    } else {
        None
    }
}

/// Whether `row` starts a few lines with no number, above records that each have several. This needs
/// no columns to line up.
fn is_text_above_data(sample: &Sample, layout: &Layout, row: &Row) -> bool {
    if has_numbers(sample, row) {
        return false;
    }
    let rows = sample.records(&layout.syntax, row.span.end).take(MAX_RECORDS);
    let counts: Vec<_> = rows.map(|row| count_numbers(sample, &row)).collect();
    let titles = counts.iter().take_while(|&&count| count == 0).count();
    let data = counts[titles..].iter().take_while(|&&count| count > 1).count();
    let notes = counts.len() - titles - data;
    titles < data && data > 2 && notes <= 2
}

/// Whether `row` has three years that follow each other, and the next row does not.
fn heads_with_years(sample: &Sample, layout: &Layout, row: &Row) -> bool {
    let has_years = |row: &Row| {
        let integer = |column| str::from_utf8(&row.value(column)).ok()?.parse::<u16>().ok();
        let cells: Vec<_> = (0..row.width().min(MAX_COLUMNS)).map(integer).collect();
        cells.windows(3).any(|three| match *three {
            [Some(year @ 1800..2200), second, third] => {
                second == Some(year + 1) && third == Some(year + 2)
            }
            _ => false,
        })
    };
    let next = sample.records(&layout.syntax, row.span.end).next();
    has_years(row) && next.is_some_and(|next| !has_years(&next))
}

/// Whether `row` has the name of every key's column. In a column `married`, a value may be too.
fn names_the_columns(sample: &Sample, layout: &Layout, row: &Row) -> bool {
    if sample.settings.header.is_some() || sample.keys.named_columns().next().is_none() {
        return false;
    }
    let has_the_names = |row: &Row| {
        let names = row.names();
        sample.keys.named_columns().all(|column| {
            names.find(&column.name).iter().any(|&found| !is_missing(sample, names.get(found)))
        })
    };
    let mut below = sample.records(&layout.syntax, row.span.end).take(MAX_RECORDS).peekable();
    has_the_names(row)
        && !has_numbers(sample, row)
        && below.peek().is_some()
        && !below.any(|other| has_the_names(&other))
}

/// With columns by number, nothing tells titles from the header or the records. Gives where they
/// end, if there seem to be any.
fn titles_end(sample: &Sample, layout: &Layout) -> Option<usize> {
    sample.keys.numbered()?;
    let start = layout.header.as_ref().map_or(layout.records_start, |header| header.span.start);
    let below =
        |syntax: &Syntax| titles_above_cells(sample, syntax, start, layout.header.is_some());
    let is_words = layout.syntax.format() == Format::Words;
    let own = if is_words { title_above_words(sample, layout) } else { below(&layout.syntax) };
    let is_given = sample.settings.format.is_some() || sample.keys.order.delimiter.is_some();
    if own.is_some() || is_given || layout.is_table() {
        return own;
    }
    // A title may have hidden the separator.
    Dialect::USUAL.into_iter().find_map(|dialect| below(&Syntax::Separated(dialect)))
}

/// Lines of one cell at `start`, above rows that all have several.
fn titles_above_cells(
    sample: &Sample,
    syntax: &Syntax,
    start: usize,
    is_header: bool,
) -> Option<usize> {
    let is_title = |row: &Row| {
        // `b,,` is a record with nothing but a name, though it would be no header.
        let is_bare_name = row.width() == 2 || (row.width() > 2 && !row.value(0).contains(&b' '));
        row.filled_width() == 1
            && (is_header || !is_bare_name)
            && Look::of(sample, &row.value(0)) != Look::Number
    };
    let end = sample.records(syntax, start).take(MAX_LINES).take_while(is_title).last()?.span.end;
    let mut rows = sample.records(syntax, end).take(MAX_RECORDS);
    let first = rows.next().filter(|row| filled_cells(row) > 1)?;
    let mut others = rows.filter(|row| row.open_quote.is_none()).peekable();
    others.peek()?;
    // The last may be a note.
    let mut unlike = others.filter(|row| row.width() != first.width() || filled_cells(row) < 2);
    if unlike.next().is_some_and(|row| row.span.end < sample.bytes.len()) {
        return None;
    }
    let table = Layout::new(sample, syntax.clone(), Vec::new(), end);
    (table.is_regular(MAJORITY) && !is_punctuation(sample, &table)).then_some(first.span.start)
}

/// A line that is much shorter than all the others, or of another length and set apart.
fn title_above_words(sample: &Sample, layout: &Layout) -> Option<usize> {
    let [first, second, others @ ..] = &layout.evidence.widths[..] else { return None };
    let is_regular = !others.is_empty() && others.iter().all(|row| row.cells == second.cells);
    if layout.header.is_some() || !is_regular || first.cells == second.cells {
        return None;
    }
    let mut records = layout.records(sample);
    let title = records.next()?;
    let end = records.next()?.span.start;
    let is_set_apart = title.span.end < end;
    // Nobody minds where the first line of `ls -l` goes.
    let is_short = first.cells + 2 <= second.cells && !is_total_label(&title.value(0));
    (is_set_apart || is_short).then_some(end)
}
