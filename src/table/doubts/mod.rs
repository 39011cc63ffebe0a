//! The signs that a table or log has been misread. Each is one small function.
//!
//! Most are looked for in a file's sample, before its scan. [`RowChecks`] has those that any record
//! may show; the fast path only ever takes records that cannot. [`MidnightWatch`] compares each
//! record with the one before, and [`check_times`] comes last.

mod first_rows;
mod flags;
mod footer_pattern;
mod footer_row;
mod header;
mod last_rows;
mod levels;
mod line_ends;
mod midnight;
mod rivals;
mod rows;
mod text_dates;
mod tiers;
mod times;
mod values;
mod widths;
mod words;

pub use flags::check_flags;
pub use levels::level_remedy;
pub use line_ends::mixed_line_ends;
pub use midnight::MidnightWatch;
pub use rows::RowChecks;
pub use text_dates::TextDates;
pub use tiers::unmatched_tiers;
pub use times::check_times;

use super::detect::{Detection, Sample};
use crate::doubt::Doubt;
use crate::error::Error;
use crate::key::Encoder;

/// A doubt about the line at `start` in a sample.
pub struct Finding {
    pub doubt: Doubt,
    pub start: usize,
    pub why: Error,
}

impl Finding {
    fn new(
        doubt: Doubt,
        start: usize,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { doubt, start, why: Error::bad_input(cause).note(remedy) }
    }
}

/// The doubts of the kinds that are `wanted`. `encoders` have their decimal marks decided.
pub fn in_sample(
    sample: &Sample,
    detection: &Detection,
    encoders: &[Encoder],
    wanted: impl Fn(Doubt) -> bool,
) -> Vec<Finding> {
    let layout = &detection.layout;
    let checks: [(Doubt, &dyn Fn() -> Option<Finding>); 12] = [
        (Doubt::AmbiguousFormat, &|| rivals::rival_format(sample, detection)),
        (Doubt::AmbiguousFormat, &|| line_ends::json_document(sample, layout)),
        (Doubt::OtherQuoting, &|| rivals::rival_marks(sample, layout)),
        (Doubt::MultilineCells, &|| line_ends::multiline_cells(sample)),
        (Doubt::LineEnds, &|| line_ends::nul_bytes(sample)),
        (Doubt::RowsAboveHeader, &|| header::rows_above(sample, layout)),
        (Doubt::RowsAboveHeader, &|| header::commented_rows(sample, layout)),
        (Doubt::ExtraHeader, &|| first_rows::extra_header(sample, layout)),
        (Doubt::RepeatedHeader, &|| header::later_header(sample, layout)),
        (Doubt::ShiftedWords, &|| words::row_names(sample, layout)),
        (Doubt::PartialDate, &|| times::partial_date(sample, layout, encoders)),
        (Doubt::UnlistedLevel, &|| levels::unlisted_synonym(sample, layout)),
    ];
    checks.iter().filter(|(doubt, _)| wanted(*doubt)).filter_map(|(_, check)| check()).collect()
}
