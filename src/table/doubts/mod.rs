//! The reasons to think that a table or log is misread, and the rows that are no records.
//!
//! [`Checks`] looks at each file's sample before its scan, and at all files after the last record.
//! During the scan, [`RowChecks`] and [`MidnightWatch`] see each record that is not on a fast path,
//! and [`LastRows`] the end of the file. What they find goes to the job's `Doubts`, and mostly
//! stops it.

mod checks;

mod formats;
mod header;
mod last_rows;
mod midnight;
mod remedies;
mod roles;
mod rows;
mod sums;
mod tiers;
mod times;
mod words;

pub use checks::{Checks, check_flags};
pub use header::take_in_rule;
pub use last_rows::LastRows;
pub use midnight::MidnightWatch;
pub use remedies::line_pattern;
pub use roles::Role;
pub use rows::RowChecks;
pub use times::first_offset;
