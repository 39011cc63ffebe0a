//! Once a file: its format, its header and its keys' columns, from a sample of its start.
//!
//! [`candidates`] lists the formats and separators that the flags leave open, and [`header`] finds
//! the records under each. [`shape`] rules out those that the file's shape forbids, whatever the
//! keys, and [`rank`] orders the rest. What remains uncertain is for the doubts to say.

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
pub use first_line::check_by_name;
pub use header::lay_out;
pub use keyless::by_shape;
pub use layout::{Header, Layout, LayoutError};
pub use log::{assume_utc, join_date_and_time, lines as log_lines, log_remedy};
pub use quoted_cells::has_stray_quotes;
pub use rank::{Detection, Shape};
pub use shape::pads_with_tabs;

use crate::error::Error;
use crate::table::sample::Sample;

pub fn detect(sample: &Sample) -> Result<Detection, LayoutError> {
    let Detection { layout, shape, rivals } = rank::choose(sample, candidates::candidates(sample));
    let log = log::instead_of(&layout, sample).filter(|log| !shape::tears(sample, log, &layout));
    let detection = match log {
        Some(log) => Detection::settled(log.usable()?),
        None => Detection { layout: layout.usable()?, shape, rivals },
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
