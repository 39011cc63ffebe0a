//! The two fixed tasks: each turns a record into a key and the bytes to write.

mod class;
mod entry;
mod invite;
mod list;
mod typed;

pub use class::Class;
pub use entry::Entry;
pub use invite::Invite;
pub use list::{ListColumns, ListTask};
