//! Keys: a value becomes bytes that sort like it, once per record.
//!
//! No encoding is the start of another of its kind. So a record's keys are simply joined, and
//! inverting the bytes reverses the order.

pub mod class;
pub mod date;
mod encoder;
mod grammar;
pub mod number;
mod options;
pub mod text;
mod tiers;

pub use encoder::{Encoder, KeyError};
pub use grammar::{Column, Key};
pub use number::Decimal;
pub use options::ValueOptions;
pub use tiers::Tiers;
