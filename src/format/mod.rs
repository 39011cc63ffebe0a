//! Where records and cells begin and end. Nothing here does I/O or knows about keys.

pub mod csv;
pub mod jsonl;
pub mod lines;
pub mod text;
mod value;
pub mod words;

pub use value::{Value, ValueKind};
