//! What a record is where no key names a column: a row, a log's line with its trace, or a line.
//!
//! Lines are the safe reading of source code, prose and lists, so the evidence for anything else
//! has to be plain.

use super::candidates::{candidates, looks_like_json, separated, tables};
use super::header::lay_out;
use super::layout::Layout;
use super::log;
use super::quoted_cells::{has_stray_quotes, is_enclosed, quoted_cells};
use super::rank::{Shape, choose};
use crate::error::Result;
use crate::format::csv::Dialect;
use crate::format::jsonl::JsonLines;
use crate::format::{Syntax, words};
use crate::table::sample::{MAX_RECORDS, Purpose, Row, Sample, Width, is_most, is_nearly_all};

pub const AS_LINES: &str = "to take each line as it stands, add --format lines";
pub const USE_JQ: &str =
    "convert it first: with jq -c '.[]' if it is an array, or else with jq -c .";

/// A log's time of day stands within this many words, and is no pair's value.
const TIME_WORDS: usize = 3;
/// Or else its date starts within this many, and takes at most so many more.
const DATE_WORDS: usize = 2;
const LONGEST_DATE: usize = 5;
/// Below a banner, a log has at most this many unindented lines for each record.
const LINES_A_RECORD: usize = 4;

/// The layout of a table or a log. `None` if the file is lines.
pub fn shape_of(sample: &Sample) -> Result<Option<Layout>> {
    if sample.is_json_document() {
        let error = sample.bad_line(0, "this is JSON that does not have one object a line", USE_JQ);
        return Err(error.note(AS_LINES));
    }
    let purpose = sample.purpose;
    if sample.is_blank() {
        return Ok(None);
    }
    if looks_like_json(sample) {
        let objects = || lay_out(sample, Syntax::Jsonl(JsonLines::default()), Some(false));
        return Ok(purpose.names_the_format().then(objects));
    }
    let table = table(sample);
    // A table may have a column of times, and a log may have tabs or bars between its parts.
    let is_surely_table = |table: &Layout| {
        table.header.is_some()
            || (table.is_uniform() && matches!(table.separator(), Some(b',' | b';')))
            || !quoted_cells(sample, table).is_empty()
    };
    let may_be_log =
        !table.as_ref().is_some_and(is_surely_table) && sample.order.header != Some(true);
    let likeliest = || (purpose == Purpose::Inspect).then(|| choose(sample, candidates(sample)));
    Ok(may_be_log.then(|| log(sample)).flatten().or(table).or_else(likeliest))
}

fn table(sample: &Sample) -> Option<Layout> {
    let is_used = |separator| {
        sample.has(separator)
            && sample
                .ends
                .lines(sample.bytes)
                .any(|line| parts_cells(sample.ends.text(line), separator))
    };
    let mut tables = tables(sample, is_used);
    tables.retain(|layout| is_plainly_table(sample, layout));
    if !tables.is_empty() {
        return Some(choose(sample, tables));
    }
    has_cells_of_many_lines(sample).then(|| separated(sample, Dialect::csv(b',').undivided()))
}

/// Text has a space after its commas, code ends lines with them, and tabs indent both.
fn parts_cells(line: &[u8], separator: u8) -> bool {
    let text = line.trim_ascii();
    memchr::memchr_iter(separator, text)
        .any(|at| text.get(at + 1).is_some_and(|&next| next != b' '))
}

fn is_plainly_table(sample: &Sample, layout: &Layout) -> bool {
    let Some(separator) = layout.separator() else { return false };
    let has_top = layout.header.is_some() || sample.order.header.is_some();
    let rows = || sample.records(&layout.syntax, layout.start()).take(MAX_RECORDS);
    let parted: Vec<_> = rows().map(|row| parts_cells(row.line(), separator)).collect();
    let widths = &layout.profile.widths;
    let is_usual = |width: &Width| Some(width.cells) == layout.width();
    let is_regular = if layout.header.is_some() {
        // Notes may follow the rows, and under a plain header rows may leave off their empty cells.
        let rows = widths.iter().rposition(is_usual).map_or(0, |last| last + 1);
        let is_on_top = layout.start() == sample.after_comments() && layout.width() > Some(1);
        (layout.is_mostly_regular()
            && is_nearly_all(layout.profile.count(|row| is_usual(&row)), rows))
            || (is_on_top && (layout.divides_rows() || !layout.has_records()))
    } else {
        layout.is_regular() && widths.first().is_some_and(is_usual)
    };
    is_regular
        && (has_top || parted.len() > 1)
        && (parted.first() == Some(&true)
            || is_most(parted.iter().filter(|&&is| is).count(), parted.len()))
        && Shape::of(layout, sample) != Shape::Doubtful
        && !is_enclosed(sample, layout)
        && !has_stray_quotes(sample, layout)
}

/// Whether the file is one column as csv has it, and some cell spans lines. Prose has commas outside
/// its quotes, and Python's documentation starts with three quotes.
fn has_cells_of_many_lines(sample: &Sample) -> bool {
    let dialect = sample.with_marks(Dialect::csv(b','));
    let syntax = Syntax::Separated(dialect);
    let mut spans_lines = false;
    let is_one_cell = |row: Row| {
        let text = sample.ends.text(row.text());
        let is_quoted = text.starts_with(b"\"") && !text.starts_with(b"\"\"\"");
        spans_lines |= sample.ends.first_end(text).is_some();
        row.open_quote.is_some()
            || (row.width() == 1
                && (!text.contains(&b'"') || (is_quoted && dialect.is_quoted_cell(text))))
    };
    sample.has(b'"') && sample.records(&syntax, 0).all(is_one_cell) && spans_lines
}

/// It is a log if it starts as one, or a good share of its unindented lines start a record.
fn log(sample: &Sample) -> Option<Layout> {
    let is_within = |count: usize, line: &[u8], at: usize| {
        words(line, 0..line.len()).take(count).any(|word| at < word.end)
            && !line[..at].contains(&b'=')
    };
    let clock_in = |line: &[u8]| {
        let is_clock =
            |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
        memchr::memchr_iter(b':', line)
            .find(|&at| line.get(at.max(1) - 1..at + 3).is_some_and(is_clock))
    };
    let lines = sample.ends.lines(&sample.bytes[sample.comments_end..]).take(10 * MAX_RECORDS);
    let (indented, lines): (Vec<_>, Vec<_>) = lines.partition(|line| line[0].is_ascii_whitespace());
    let has_indented_line = indented.iter().any(|line| !line.trim_ascii().is_empty());
    let mut clocks: Vec<_> = lines.iter().map(|line| clock_in(line)).collect();
    let are_enough =
        |clocks: &[Option<usize>]| LINES_A_RECORD * clocks.iter().flatten().count() >= lines.len();
    // Indented lines below lines with times are traces, wherever those times stand.
    let has_traces = has_indented_line && clocks.first()?.is_some() && are_enough(&clocks);
    let names_the_format = sample.purpose.names_the_format();
    if !has_traces && !names_the_format {
        for (clock, line) in clocks.iter_mut().zip(&lines) {
            clock.take_if(|at| !is_within(DATE_WORDS + LONGEST_DATE, line, *at));
        }
    }
    // Settling a log takes longer than sorting a small file.
    if clocks.first()?.is_none() && !are_enough(&clocks) {
        return None;
    }
    let layout = log::lay_out(sample);
    let starts_record = |number: &usize| {
        let line = sample.ends.text(lines[*number]);
        let is_in_own_time = |clock: usize| {
            let Syntax::Log(log) = &layout.syntax else { return false };
            let time = log.time_in(line).filter(|time| time.contains(&clock));
            time.is_some_and(|time| has_traces || is_within(DATE_WORDS, line, time.start))
        };
        let counts = |at| names_the_format || is_within(TIME_WORDS, line, at) || is_in_own_time(at);
        clocks[*number].is_some_and(counts) && layout.syntax.starts_record(line)
    };
    let records = (0..lines.len()).filter(starts_record).count();
    let is_log = match records {
        // One record is a log only with its trace.
        0 | 1 => {
            let has_trace = has_indented_line && matches!(lines[0][0], b'0'..=b'9' | b'[');
            starts_record(&0) && (has_trace || sample.purpose == Purpose::Inspect)
        }
        _ => starts_record(&0) || LINES_A_RECORD * records >= lines.len(),
    };
    is_log.then_some(layout)
}
