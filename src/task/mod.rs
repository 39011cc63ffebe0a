//! The tasks: each turns a record into a key and the bytes to write.

mod class;
mod invite;
mod roster;
mod table;

pub use class::Class;
pub use invite::Invite;
pub use roster::{Entry, Roster};
pub use table::{Format, Order, Table};
