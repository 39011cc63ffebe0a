//! With no keys to go by: the table that a file's shape alone suggests. Only `inspect` asks.

use super::layout::NEARLY_ALL;
use super::row::Row;
use super::sample::Sample;
use crate::format::csv::Dialect;
use crate::format::{Syntax, Words};
use crate::key::{Decimal, number};

pub struct Guess {
    pub syntax: Syntax,
    /// Where the header ends, if there seems to be one.
    pub header_end: Option<usize>,
    /// How many rows agree, and then how plainly this is their separator.
    merit: (usize, bool, usize),
}

impl Guess {
    pub fn is_table_with_header(&self) -> bool {
        self.header_end.is_some() && self.syntax.dialect().is_some()
    }
}

pub fn guess_table(sample: &Sample) -> Option<Guess> {
    let settings = &sample.settings;
    let dialects = match sample.given_separator() {
        Some(separator) => vec![settings.csv(separator)],
        None => vec![
            settings.csv(b','),
            settings.csv(b'|'),
            settings.csv(b';'),
            settings.csv(b'\t'),
            Dialect::TSV,
        ],
    };
    let guesses =
        dialects.into_iter().filter_map(|dialect| guess(sample, &Syntax::Separated(dialect)));
    let best = guesses.max_by_key(|guess| guess.merit);
    best.or_else(|| guess(sample, &Syntax::Words(Words { record_start: None })))
}

/// `None` unless nearly all rows below any titles have one width.
fn guess(sample: &Sample, syntax: &Syntax) -> Option<Guess> {
    let start = sample.after_comments();
    let widths: Vec<_> = sample.records(syntax, start).map(|row| row.width()).collect();
    let mut sorted = widths.clone();
    sorted.sort_unstable();
    let usual =
        sorted.chunk_by(|a, b| a == b).filter(|run| run[0] > 1).max_by_key(|run| run.len())?;
    let width = usual[0];
    let agreeing = usual.len();
    let titles = widths.iter().take_while(|&&other| other != width).count();
    if titles > agreeing || 100 * agreeing < NEARLY_ALL * (widths.len() - titles) {
        return None;
    }
    // A spreadsheet pads its titles to the table's width.
    let is_full = |row: &Row| row.width() == width && 2 * row.filled_width() > width;
    let first = sample.records(syntax, start).find(is_full)?;
    let last_comment = sample.rows(syntax, 0).take_while(|row| row.span.end <= start).last();
    let header_end = match last_comment {
        Some(comment) if comment.is_comment() && comment.names().len() == width => {
            Some(comment.span.end)
        }
        _ => (agreeing > 1 && is_like_a_header(sample, syntax, &first)).then_some(first.span.end),
    };
    let is_tabs = syntax.dialect().is_some_and(|dialect| dialect.separator == b'\t');
    Some(Guess { syntax: syntax.clone(), header_end, merit: (agreeing, is_tabs, width) })
}

/// A column's name does not come again as its next value.
fn is_like_a_header(sample: &Sample, syntax: &Syntax, row: &Row) -> bool {
    let Some(next) = sample.records(syntax, row.span.end).next() else { return false };
    let recurs = |column| row.is_filled(column) && row.value(column) == next.value(column);
    !has_numbers(row) && !(0..row.width().min(64)).any(recurs)
}

fn has_numbers(row: &Row) -> bool {
    let is_number = |value: Vec<u8>| {
        value.first().is_some_and(u8::is_ascii_digit) || number::is_number(&value, Decimal::Point)
    };
    let columns = row.width().min(64);
    let numbers = (0..columns).filter(|&column| is_number(row.value(column))).count();
    // A row of years may be a header too, but then it has three or more, after a name.
    is_number(row.value(0)) || (1..3).contains(&numbers)
}
