//! Memory: how much a job may use, and the buffers that it uses it in.

mod budget;
mod buffer;
mod machine;
mod recycler;
mod span;

pub use budget::{Budget, Plan, Reservation, Spare};
pub use buffer::Buffer;
pub use machine::{default_budget, parse_memory};
pub use recycler::Recycler;
pub use span::{Span, array_at, copy_short};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;
pub const HUGE_PAGE: usize = 2 * MIB;
