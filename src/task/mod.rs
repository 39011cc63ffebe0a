//! The two fixed tasks: each turns a record into a key and the bytes to write.

mod class;
mod invite;
mod list;
mod rules;
mod words;

pub use class::Class;
pub use invite::Invite;
pub use list::{ListColumns, ListTask};
pub use rules::ListRules;
