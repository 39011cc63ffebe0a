//! Finding a list's header: a row above the first valid record that has a cell `name`.

use crate::error::Error;
use crate::format::csv::Dialect;
use crate::format::{Syntax, words};
use crate::memory::KIB;
use crate::table::{MAX_TITLES, Names, Row, Sample, missing_column};
use crate::task::rules::{ListRules, is_record, is_tier};

/// What the column of names is called, unless `--name` says otherwise.
pub const NAME: &str = "name";

/// A longer line is not taken apart to see whether it is a header.
const MAX_HEADING_LEN: usize = 64 * KIB;

pub struct Header {
    /// Where it starts, below the titles.
    pub start: usize,
    /// More than one if a cell spans lines.
    pub lines: u64,
    /// Where the first of the titles starts that would be a valid row below the header.
    pub row_above: Option<usize>,
    /// `None` for one that has no cells to part, such as `Name Title`.
    pub separator: Option<u8>,
    pub names: Names,
    pub end: usize,
}

impl Header {
    /// The error that says so, if no column is called `name`.
    pub fn lacks(&self, name: &str) -> Option<Error> {
        columns_called(&self.names, name)
            .is_empty()
            .then(|| missing_column(name, self.names.iter()))
    }
}

/// The first two columns called `name`, with or without a colon after it.
pub fn columns_called(names: &Names, name: &str) -> Vec<usize> {
    let found = names.find(name);
    if found.is_empty() { names.find(&format!("{name}:")) } else { found }
}

/// The dialects to try.
pub fn dialects(declared: Option<u8>) -> Vec<Dialect> {
    match declared {
        Some(separator) => vec![Dialect::csv(separator)],
        None => Dialect::USUAL.into(),
    }
}

/// A title may have the cell too, so the last such row above the records wins. `given` is
/// what the flags say a header has.
pub fn find<R: ListRules>(
    sample: &Sample,
    given: Option<&str>,
    declared: Option<u8>,
) -> Option<Header> {
    let mut found: Option<Header> = None;
    let mut titles = Vec::new();
    for start in line_starts(sample, 0) {
        if titles.len() > MAX_TITLES || sample.line_at(start).len() > MAX_HEADING_LEN {
            break;
        }
        if let Some(header) = &found {
            if start < header.end {
                continue;
            }
            if is_row::<R>(sample, header, start) {
                break;
            }
        }
        let header = read(sample, given, declared, start);
        if is_record::<R>(sample.line_at(start)) {
            if found.is_none() {
                found = header.filter(|header| is_no_record::<R>(sample, given, header));
            }
            break;
        }
        found = header.or(found);
        titles.push(start);
    }
    let mut header = found?;
    header.row_above = titles
        .into_iter()
        .find(|&start| start < header.start && is_row::<R>(sample, &header, start));
    Some(header)
}

/// Where the lines start that have more than separators in them.
fn line_starts<'a>(sample: &'a Sample, mut start: usize) -> impl Iterator<Item = usize> + 'a {
    sample.ends.lines(&sample.bytes[start..]).filter_map(move |line| {
        start += line.len();
        line.iter().any(|byte| !b",;|\"\t \r\n".contains(byte)).then_some(start - line.len())
    })
}

/// The row at `start` as a header, under the separator that parts it most.
fn read(
    sample: &Sample,
    given: Option<&str>,
    declared: Option<u8>,
    start: usize,
) -> Option<Header> {
    let wanted = || given.into_iter().chain([NAME]);
    let has_name = |names: &Names| wanted().any(|name| !columns_called(names, name).is_empty());
    let mut best: Option<Header> = None;
    for dialect in dialects(declared) {
        let syntax = Syntax::Separated(dialect);
        let row = Row::read(sample, &syntax, start);
        let names = row.names();
        if has_name(&names) && best.as_ref().is_none_or(|best| names.len() > best.names.len()) {
            best = Some(Header {
                start,
                lines: sample.ends.lines(row.text()).count() as u64,
                row_above: None,
                separator: (names.len() > 1).then_some(dialect.separator),
                names,
                end: row.span.end,
            });
        }
    }
    if best.is_some() {
        return best;
    }

    // A plain list is headed in its own form: `Name Title`, or `Name: Class`.
    let line = sample.line_at(start);
    let words: Vec<_> = words(line, 0..line.len()).take(3).collect();
    let [first, _] = &words[..] else { return None };
    let mut names = Names::default();
    names.push(&line[first.clone()]);
    let end = start + sample.ends.first_line(&sample.bytes[start..]).len();
    let header = Header { start, lines: 1, row_above: None, separator: None, names, end };
    has_name(&header.names).then_some(header)
}

/// Whether the row at `start` has a tier, and something beside it, under the header's separator.
fn is_row<R: ListRules>(sample: &Sample, header: &Header, start: usize) -> bool {
    let Some(separator) = header.separator else { return false };
    let syntax = Syntax::Separated(Dialect::csv(separator));
    let row = Row::read(sample, &syntax, start);
    let cells = || (0..row.width()).filter(|&column| row.is_filled(column));
    2 * cells().count() > header.names.filled_len()
        && cells().any(|column| is_tier::<R>(&row.value(column)))
}

/// `Name,Role,Teacher` is a valid record, but heads a table whose next row is not. So does any row
/// that `--name` finds before its last cell.
fn is_no_record<R: ListRules>(sample: &Sample, given: Option<&str>, header: &Header) -> bool {
    let width = header.names.filled_len();
    let given = given.map_or(Vec::new(), |name| header.names.find(name));
    if header.separator.is_some() && given.first().is_some_and(|column| column + 1 < width) {
        return true;
    }
    let Some(next) = line_starts(sample, header.end).next() else { return false };
    is_row::<R>(sample, header, next) && !is_record::<R>(sample.line_at(next))
}
