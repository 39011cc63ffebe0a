//! Telling that a file is a log, and settling how it writes its times.

use super::layout::Layout;
use super::preamble;
use super::sample::Sample;
use crate::format::{Format, Syntax, Words};
use crate::table::keys::Keys;

/// The layout of a file that is to be read as a log: by `--format log`, or as the first file was.
pub fn lay_out(sample: &Sample) -> Layout {
    let syntax = Syntax::Words(Words { record_start: sample.keys.record_start.clone() });
    preamble::lay_out(sample, syntax, Some(false))
}

/// The layout as a log, if the first file is one rather than what `best` takes it for.
pub fn instead_of(_best: &Layout, _sample: &Sample) -> Option<Layout> {
    None
}

/// For errors in a later file, where the first was read as something else.
pub fn log_remedy(keys: &Keys, syntax: &Syntax) -> Option<&'static str> {
    let has_log_key = keys.named_columns().any(|column| matches!(&*column.name, "time" | "level"));
    let remedy = "if these are the logs of different programs, add --format log";
    (has_log_key && syntax.format() != Format::Log).then_some(remedy)
}
