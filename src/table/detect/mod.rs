//! Once a file: its format, its header and its keys' columns, from a sample of its start.
//!
//! A [`Layout`] is one way to read the file. [`candidates`] lists those that the flags leave open,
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

pub use first_file::FirstFile;
pub use header::lay_out;
pub use keyless::shape_of;
pub use layout::{Header, Layout, LayoutError};
pub use log::{assume_utc, join_date_and_time, lines as log_lines, log_remedy};
pub use quoted_cells::has_stray_quotes;
pub use rank::{Detection, Shape};
pub use shape::pads_with_tabs;

use crate::error::Error;
use crate::format::{Lines, Syntax, Words};
use crate::table::sample::{Purpose, Sample};

/// `first` is the earlier file that has settled the format, if any. With `takes_other_columns`, this
/// file may have a header of its own.
pub fn detect(
    sample: &mut Sample,
    first: Option<&FirstFile>,
    takes_other_columns: bool,
) -> Result<Detection, LayoutError> {
    let shaped = if sample.goes_by_shape() { by_shape(sample, first)? } else { None };
    if sample.is_empty() {
        // It says nothing about the format. Any reader will drop its blank lines.
        let is_raw = sample.settings.is_raw();
        let syntax =
            if is_raw { Syntax::Lines(Lines) } else { Syntax::Words(Words { record_start: None }) };
        return Ok(Detection::settled(Layout::new(
            sample,
            syntax,
            sample.keys.named_by_records(),
            0,
        )));
    }
    let mut detection = match shaped.map(Ok).or_else(|| Some(first?.lay_out_later(sample))) {
        None => by_keys(sample)?,
        Some(Err(error)) if takes_other_columns => {
            Some(by_keys(sample)?).filter(|own| own.layout.header.is_some()).ok_or(error)?
        }
        Some(layout) => Detection::settled(layout?),
    };
    join_date_and_time(sample, &mut detection.layout);
    first_line::check_by_name(sample, &detection.layout)?;
    Ok(detection)
}

/// With no key, each file goes by its own shape, unless the first has a header.
fn by_shape(sample: &mut Sample, first: Option<&FirstFile>) -> Result<Option<Layout>, LayoutError> {
    if let Some(first) = first.filter(|first| first.header.is_some()) {
        if first.syntax.format().is_raw() {
            sample.take_as_lines();
        }
        return Ok(None);
    }
    if first.is_some_and(|first| first.syntax.dialect().is_some()) {
        // The first table has shown that there is no header.
        sample.settings.purpose = Purpose::KeepFirst;
    }
    let layout = match shape_of(sample)? {
        Some(layout) => layout.usable()?,
        None => {
            sample.take_as_lines();
            lay_out(sample, Syntax::Lines(Lines), sample.settings.header)
        }
    };
    match first {
        Some(first) => first.admit(sample, layout).map(Some),
        None => Ok(Some(layout)),
    }
}

pub fn by_keys(sample: &Sample) -> Result<Detection, LayoutError> {
    let Detection { layout, shape, others } = rank::choose(sample, candidates::candidates(sample));
    let log = log::instead_of(&layout, sample).filter(|log| !shape::tears(sample, log, &layout));
    let detection = match log {
        Some(log) => Detection::settled(log.usable()?),
        None => Detection { layout: layout.usable()?, shape, others },
    };
    check_flags(sample, &detection.layout)?;
    Ok(detection)
}

/// Fails where a flag and the file contradict each other.
fn check_flags(sample: &Sample, layout: &Layout) -> Result<(), LayoutError> {
    let keys = sample.keys;
    if keys.order.header == Some(false) && layout.header.is_some() && keys.numbered().is_none() {
        let error = Error::usage("--no-header needs columns by number")
            .note("drop it, or write keys like -k 2");
        return Err(LayoutError { start: 0, error });
    }
    let is_empty = layout.header.is_none() && !layout.has_records();
    if keys.record_start.is_some() && is_empty && sample.comments_end < sample.bytes.len() {
        let error = Error::bad_input("no line at the start of the file matches --record-start")
            .note("the pattern has to match the first line of each record");
        return Err(LayoutError { start: sample.comments_end, error });
    }
    Ok(())
}
