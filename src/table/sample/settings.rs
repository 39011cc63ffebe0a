//! What the command and its flags say about a file, before any of it is read.

use crate::error::Error;
use crate::format::Format;
use crate::format::csv::{self, Dialect};
use crate::input::{LineEnds, line_of_utf_16};
use crate::record::ChunkError;
use crate::table::order::Order;

/// What a job does with the records, as far as that bears on what it may assume.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Arrange,
    /// The first line stays first, and is written once, whatever it is.
    KeepFirst,
    /// The input is cut into parts, in its own order.
    Cut,
    Inspect,
}

impl Purpose {
    /// Whether the user gets to see the format, so that the likeliest is better than lines.
    pub fn names_the_format(self) -> bool {
        matches!(self, Self::Cut | Self::Inspect)
    }

    /// Whether a first line that may be a header can be taken for a record.
    pub fn takes_first_line_as_it_comes(self) -> bool {
        matches!(self, Self::KeepFirst | Self::Inspect)
    }
}

/// Whether there is no key, and no flag that makes cells.
pub fn leaves_shape_open(order: &Order) -> bool {
    order.keys.is_empty() && order.delimiter.is_none() && order.escape.is_none()
}

/// The format that the flags give, or leave no choice of.
pub fn implied_format(order: &Order) -> Option<Format> {
    // File names may look like anything.
    let is_names = order.zero_terminated && leaves_shape_open(order);
    order
        .format
        .or(order.record_start.as_ref().map(|_| Format::Words))
        .or(order.quote.map(|_| Format::Csv))
        .or(is_names.then_some(Format::Lines))
}

/// Which bytes end the lines of a file that starts with `head`, or `is_complete` with it.
pub fn line_ends(order: &Order, head: &[u8], is_complete: bool) -> LineEnds {
    if order.zero_terminated {
        return LineEnds::Nul;
    }
    // An editor may have added an LF to a table whose lines end in CR.
    let body = LineEnds::Lf.text(head);
    let is_table = !implied_format(order).map_or(leaves_shape_open(order), Format::is_raw);
    if is_table && is_complete && LineEnds::without_quotes(body, true) == LineEnds::Cr {
        return LineEnds::Cr;
    }
    let dialects = match order.delimiter {
        _ if order.format == Some(Format::Tsv) && order.escape.is_some() => vec![Dialect::TSV],
        Some(separator) => vec![Dialect::csv(separator)],
        None => Dialect::USUAL.into(),
    };
    let with_marks = |dialect: Dialect| dialect.with_marks(order.quote, order.escape);
    let dialects: Vec<_> = dialects.into_iter().map(with_marks).collect();
    csv::choose_line_ends(head, is_complete, &dialects)
}

/// Fails at the first of `lines` that is UTF-16, unless the flags give NUL bytes a meaning.
pub fn check_for_utf_16(order: &Order, lines: &[u8], ends: LineEnds) -> Result<(), ChunkError> {
    if order.zero_terminated || order.delimiter == Some(0) || order.format == Some(Format::Lines) {
        return Ok(());
    }
    let Some(line) = line_of_utf_16(lines, ends) else { return Ok(()) };
    let error = Error::bad_input("this line has NUL bytes, as UTF-16 does")
        .note("if files of two encodings were joined, pass them separately")
        .note(
            "if all of it is UTF-16, add --encoding utf-16le, or utf-16be if it starts with a NUL",
        );
    Err(ChunkError::new(line, error))
}
