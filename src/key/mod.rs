//! Keys: a value becomes bytes that sort like it, once per record.
//!
//! No encoding is the start of another of its type. So a record's keys are simply joined, and
//! inverting the bytes reverses the order.
//!
//! A [`Key`] is what the user asked for, and an [`Encoder`] is that key made ready for use. Each
//! type has a file or folder that implements `KeyType`. To add one, give it a `Kind`: the compiler
//! then names every place that has to know it.

mod alpha;
mod amount;
mod bucket;
mod builder;
pub mod class;
mod date;
mod decimal;
mod definition;
mod duration;
mod encoder;
mod grammar;
mod ip;
mod key_type;
mod missing;
pub mod number;
mod options;
mod other_type;
mod short;
mod size;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod text;
mod tiers;
mod version;

pub use decimal::Decimal;
pub use definition::Key;
pub use encoder::Encoder;
pub use key_type::KeyError;
pub use options::{ValueOptions, idle_flags};
pub use short::{SHORT_KEY_ROOM, ShortEncoder};
pub use text::encoding::write_natural;
pub use tiers::Tiers;
