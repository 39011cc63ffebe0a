//! Trimming text, and comparing it as people would.

mod fold;
mod fold_table;
mod plain_fold;
mod trim;
mod windows_1252;

pub use fold::{are_alike, fold, fold_within};
pub use fold_table::{FAST_FOLD_ROOM, fold_each, fold_fast};
pub use trim::{is_space, trim, trim_by, trim_end_by};
pub use windows_1252::{WINDOWS_1252, chars, decode};
