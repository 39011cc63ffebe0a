//! The two fixed tasks: each turns a record into a key and the bytes to write.

mod class;
mod invite;
mod list;

pub use class::Class;
pub use invite::Invite;
pub use list::{Entry, ListColumns, ListTask};
