//! Once a file: its format, its header and its keys' columns, from a sample of its start.
//!
//! A [`Layout`] is one way to read the file. [`candidates()`] lists those that the flags leave open,
//! and [`header`] finds the records under each. [`shape`] rules out those that the file's shape
//! forbids, [`rank`] takes the best of the rest, and [`log`] may take its place. With no key,
//! [`keyless`] admits only plain evidence. Later files follow the [`FirstFile`].

mod candidates;
mod first_file;
mod first_line;
mod header;
mod keyless;
mod layout;
mod log;
mod quoted_cells;
mod rank;
mod shape;

pub use candidates::candidates;
pub use first_file::FirstFile;
pub use header::lay_out;
pub use keyless::{AS_LINES, USE_JQ, shape_of};
pub use layout::{Header, Layout};
pub use log::{assume_utc, join_date_and_time, lines as log_lines, log_remedy};
pub use quoted_cells::has_stray_quotes;
use quoted_cells::{cuts_through, quoted_cells};
pub use rank::Shape;
pub use shape::pads_with_tabs;

use crate::error::{Error, Result};
use crate::format::{Lines, Syntax, Words};
use crate::table::sample::{Purpose, Sample};

/// `first` is the earlier file that has settled the format, if any. With `takes_other_columns`, this
/// file may have a header of its own.
pub fn detect(
    sample: &mut Sample,
    first: Option<&FirstFile>,
    takes_other_columns: bool,
) -> Result<Layout> {
    let shaped = if sample.goes_by_shape() { by_shape(sample, first)? } else { None };
    if sample.is_empty() {
        // It says nothing about the format. Any reader will drop its blank lines.
        let words = Syntax::Words(Words { record_start: None });
        let syntax = if sample.is_raw() { Syntax::Lines(Lines) } else { words };
        return Ok(Layout::new(sample, syntax, sample.keys.named_by_records(), 0));
    }
    let mut layout = match shaped.map(Ok).or_else(|| Some(first?.lay_out_later(sample))) {
        None => by_keys(sample)?,
        Some(Err(error)) if takes_other_columns => {
            Some(by_keys(sample)?).filter(|own| own.header.is_some()).ok_or(error)?
        }
        Some(layout) => layout?,
    };
    join_date_and_time(sample, &mut layout);
    first_line::check_by_name(sample, &layout)?;
    Ok(layout)
}

/// With no key, each file goes by its own shape, unless the first has a header.
fn by_shape(sample: &mut Sample, first: Option<&FirstFile>) -> Result<Option<Layout>> {
    if let Some(first) = first.filter(|first| first.header.is_some()) {
        if first.syntax.format().is_raw() {
            sample.take_as_lines();
        }
        return Ok(None);
    }
    if first.is_some_and(|first| first.syntax.dialect().is_some()) {
        // The first table has shown that there is no header.
        sample.purpose = Purpose::KeepFirst;
    }
    let layout = match shape_of(sample)? {
        // The evidence was plain, so no other reading is in doubt.
        Some(layout) => Layout { alternatives: Vec::new(), ..layout.usable()? },
        None => {
            sample.take_as_lines();
            lay_out(sample, Syntax::Lines(Lines), sample.order.header)
        }
    };
    match first {
        Some(first) => first.admit(sample, layout).map(Some),
        None => Ok(Some(layout)),
    }
}

pub fn by_keys(sample: &Sample) -> Result<Layout> {
    let table = rank::choose(sample, candidates(sample));
    // No log may end a record inside a quoted cell of a table that has the keys' columns.
    let tears = |log: &Layout| {
        table.header.is_some() && cuts_through(sample, log, &quoted_cells(sample, &table))
    };
    let layout =
        log::instead_of(&table, sample).filter(|log| !tears(log)).unwrap_or(table).usable()?;
    if sample.order.header == Some(false) && layout.header.is_some() && sample.keys.has_names() {
        let error = Error::usage("--no-header needs columns by number");
        return Err(sample.error_at(0, error.note("drop it, or write keys like -k 2")));
    }
    let is_empty = layout.header.is_none() && !layout.has_records();
    if sample.keys.record_start.is_some() && is_empty && sample.comments_end < sample.bytes.len() {
        let cause = "no line at the start of the file matches --record-start";
        let remedy = "the pattern has to match the first line of each record";
        return Err(sample.bad_line(sample.comments_end, cause, remedy));
    }
    Ok(layout)
}
