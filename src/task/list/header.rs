//! Finding a list's header: a row above the first valid record that has a cell `name`.

use super::columns::{NAME, columns_called, dialects};
use crate::error::Result;
use crate::format::csv::Dialect;
use crate::format::{Syntax, Words};
use crate::input::Source;
use crate::key::Key;
use crate::table::{Context, Emit, Names, Order, Row, Sample, Table, lay_out};
use crate::task::rules::{ListRules, is_record, is_tier};

pub struct Header {
    /// Where it starts, below the titles.
    pub start: usize,
    /// How many lines it takes: more than one if a cell spans lines.
    pub lines: u64,
    /// Where the first of the titles starts that would be a valid row below the header.
    pub row_above: Option<usize>,
    /// `None` for one that has no cells to part, such as `Name Title`.
    pub separator: Option<u8>,
    pub names: Names,
    pub end: usize,
}

/// `given` is the name that the flags say a header has. Each name and separator may give a header.
/// The best has no row above it, and then the given name, the most cells and the latest line.
pub fn find<R: ListRules>(
    source: &mut Source,
    given: Option<&str>,
    declared: Option<u8>,
    context: &Context,
) -> Result<Option<Header>> {
    let names = given.into_iter().chain([NAME]).flat_map(|name| [name.into(), format!("{name}:")]);
    let mut headers = Vec::new();
    for name in names {
        let table = Table::new(&Order::new([Key::named(name)?]), Emit::default(), context.clone())?;
        let sample = &mut table.sample(source)?;
        let syntaxes = dialects(declared).into_iter().map(Syntax::Separated);
        let syntaxes = syntaxes.chain([Syntax::Words(Words { record_start: None })]);
        headers.extend(syntaxes.filter_map(|syntax| find_under::<R>(sample, syntax, given)));
    }
    Ok(headers.into_iter().rev().max_by_key(|header| {
        let has_given = given.is_some_and(|name| !columns_called(&header.names, name).is_empty());
        (header.row_above.is_none(), has_given, header.names.filled_len(), header.start)
    }))
}

/// The header that a table would have under `syntax`, if it suits a list.
fn find_under<R: ListRules>(
    sample: &mut Sample,
    syntax: Syntax,
    given: Option<&str>,
) -> Option<Header> {
    let layout = lay_out(sample, syntax.clone(), None);
    let separator = layout.separator();
    let (span, mut names) = layout.header.map(|header| (header.span, header.names))?;
    if layout.syntax.is_words() {
        // A plain list is headed in its own form: `Name Title`, or `Name: Class`.
        if names.len() != 2 || layout.sources[0].column() != Some(0) {
            return None;
        }
        let name = names.get(0).to_vec();
        names = Names::default();
        names.push(&name);
    }
    let mut header = Header {
        start: span.start,
        end: span.end,
        lines: sample.ends.lines(&sample.bytes[span.clone()]).count() as u64,
        row_above: None,
        separator: separator.filter(|_| names.len() > 1),
        names,
    };
    let titles = || line_starts(sample, 0).take_while(|&start| start < span.start);
    header.row_above = titles().find(|&start| is_row::<R>(sample, &header, start));
    let is_record = |start| is_record::<R>(sample.line_at(start), sample.origin.encoding);
    let is_below_records = titles().any(is_record);
    let is_header = !is_like_next_row::<R>(sample, &header)
        && (!is_record(span.start) || is_no_record::<R>(sample, given, &header));
    if is_below_records || header.row_above.is_some() || is_row::<R>(sample, &header, span.start) {
        // It may be the row of somebody called Name, which only a list can tell by its tier.
        let whole = (sample.bytes, sample.comments_end);
        (sample.bytes, sample.comments_end) = (&whole.0[..span.start], whole.1.min(span.start));
        let earlier = find_under::<R>(sample, syntax, given);
        (sample.bytes, sample.comments_end) = whole;
        if earlier.is_some() {
            return earlier;
        }
    }
    (is_header && !is_below_records).then_some(header)
}

/// Where the lines start that have more than separators in them.
fn line_starts<'a>(sample: &'a Sample, mut start: usize) -> impl Iterator<Item = usize> + 'a {
    sample.ends.lines(&sample.bytes[start..]).filter_map(move |line| {
        start += line.len();
        line.iter().any(|byte| !b",;|\"\t \r\n".contains(byte)).then_some(start - line.len())
    })
}

/// Whether the row at `start` has a tier, and fills most of the header's columns.
fn is_row<R: ListRules>(sample: &Sample, header: &Header, start: usize) -> bool {
    let Some(separator) = header.separator else { return false };
    let syntax = Syntax::Separated(Dialect::csv(separator));
    let row = Row::read(sample, &syntax, start);
    let cells = || (0..row.width()).filter(|&column| row.is_filled(column));
    2 * cells().count() > header.names.filled_len()
        && cells().any(|column| is_tier::<R>(&row.value(column)))
}

/// Whether the supposed `header` has a tier in the same column as the row below it, or has a
/// tier and no row below it.
fn is_like_next_row<R: ListRules>(sample: &Sample, header: &Header) -> bool {
    let Some(separator) = header.separator else { return false };
    let syntax = Syntax::Separated(Dialect::csv(separator));
    let next = sample.rows(&syntax, header.end).next();
    let is_tier_below = |column| next.as_ref().is_none_or(|row| is_tier::<R>(&row.value(column)));
    let mut names = header.names.iter().enumerate();
    names.any(|(column, name)| is_tier::<R>(name) && is_tier_below(column))
}

/// Whether a `header` that is also a valid record, such as `Name,Role,Teacher`, heads a table. It
/// does if `--name` names a cell before its last, or if the next line is only valid as a row.
fn is_no_record<R: ListRules>(sample: &Sample, given: Option<&str>, header: &Header) -> bool {
    let width = header.names.filled_len();
    let given = given.map_or(Vec::new(), |name| header.names.find(name));
    if header.separator.is_some() && given.first().is_some_and(|column| column + 1 < width) {
        return true;
    }
    let Some(next) = line_starts(sample, header.end).next() else { return false };
    is_row::<R>(sample, header, next)
        && !is_record::<R>(sample.line_at(next), sample.origin.encoding)
}
