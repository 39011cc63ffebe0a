//! Keys: a value becomes bytes that sort like it, once per record.
//!
//! A [`Key`] is what the user asked for: a column, a `Kind` and a direction. It comes from
//! `grammar` or from `builder`. An [`Encoder`] is that key made ready for use. It sees to missing
//! values, and leaves the others to a `KeyType`, of which most have a file or folder. A key with no
//! type waits for the first sample, whose values give a [`ColumnType`]; `inferred` has what such a
//! key adds to that type. The row loops write keys through a [`ShortEncoder`], which gives the
//! encoder's bytes or declines.
//!
//! No key is the start of another of its type. So a record's keys are simply joined, and inverting
//! the bytes reverses the order. To add a type, give it a `Kind`, a name in `grammar` and a
//! `KeyType`.

mod alpha;
mod amount;
mod bucket;
mod builder;
pub mod class;
mod column_type;
mod condition;
mod date;
mod decimal;
mod definition;
mod duration;
mod encoder;
mod encoding;
mod grammar;
mod inferred;
mod ip;
mod key_type;
mod missing;
pub mod number;
mod options;
mod other_type;
mod range;
mod short;
mod size;
mod stable;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod text;
mod tiers;
mod version;

pub use column_type::ColumnType;
pub use condition::{Comparison, Condition, Test};
pub use decimal::Decimal;
pub use definition::Key;
pub use encoder::Encoder;
pub use encoding::{KeyError, Spelling};
pub use inferred::is_of_its_type;
pub use options::{ValueOptions, idle_flags};
pub use range::KeyRange;
pub use short::{SHORT_KEY_CAPACITY, ShortEncoder};
pub use text::encoding::write_natural;
pub use tiers::Tiers;
