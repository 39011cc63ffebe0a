//! Any table or log, by the user's own keys.
//!
//! The first file settles the format, the columns and the decimal marks for all. Each file's
//! preamble is then found in that format, and its columns have to agree with the first's.

mod choice;
mod count;
mod detect;
mod directives;
mod doubts;
mod emit;
mod inspect;
mod keys;
mod labels;
mod order;
mod plan;
mod planner;
mod preamble;
mod ranks;
mod rows;
mod sample;
mod scan;
mod seen_columns;
mod seen_times;
mod set;
mod settle;
mod source;
mod task;
mod validate;
mod widths;
mod window;

pub use detect::{Layout, lay_out};
pub use emit::{Emit, Payload};
pub use inspect::Description;
pub use order::Order;
pub use plan::RowConsumer;
pub use planner::{Context, Table};
pub use rows::open_rows;
pub use sample::{MAX_CELLS, Names, Purpose, Row, Sample, missing_column};
pub use scan::TableScanner;
pub use set::SetTable;
