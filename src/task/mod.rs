//! The two fixed tasks, `invite` and `class`: each turns a person into a key and the bytes to write.
//!
//! [`Invite`] and [`Class`] implement [`ListRules`], which says how one person is parsed and written,
//! and each has a fast path for tidy lines. [`ListTask`] is the task that the engine runs for either:
//! it opens each file as a plain list or as a table, and hands its records to the rules. `separators`
//! has the words and separators that all of them go by.

mod class;
mod invite;
mod list;
mod rules;
mod separators;

pub use class::Class;
pub use invite::Invite;
pub use list::{ListColumns, ListTask};
pub use rules::ListRules;
