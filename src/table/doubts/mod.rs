//! The signs that a table or log has been misread. A doubt comes by one of three ways.
//!
//! - From a file's sample, before its scan: [`Checks::in_sample`].
//! - From a record, as a sign that the engine passes on: [`RowChecks`], [`LastRows`] and
//!   [`MidnightWatch`]. The fast path only takes records that can show none.
//! - From all files, after the last record: [`Checks::in_all_files`].

mod checks;
mod finding;
mod formats;
mod header;
mod last_rows;
mod midnight;
mod rows;
mod sums;
mod tiers;
mod times;
mod words;

pub use checks::{Checks, check_flags};
pub use finding::line_pattern;
pub use header::take_in_rule;
pub use last_rows::{FooterUse, LastRows, is_like_a_footer};
pub use midnight::MidnightWatch;
pub use rows::RowChecks;
pub use times::first_offset;
