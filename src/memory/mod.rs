//! How much memory a job may use, and the buffers that hold it.
//!
//! A [`Plan`] turns `--memory` into sizes. The [`Budget`] adds what has been set aside since: whatever
//! grows with the input holds a [`Reservation`], which leaves less for records. Bytes live in a
//! [`Buffer`], a [`Span`] is a view into one that is quick to copy, and a [`Recycler`] keeps used ones.

mod budget;
mod buffer;
mod machine;
mod span;

pub use budget::{Budget, Plan, Reservation, Spare};
pub use buffer::{Buffer, Recycler};
pub use machine::{default_budget, parse_memory};
pub use span::{Span, array_at, copy_short, shared_len};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;
pub const HUGE_PAGE: usize = 2 * MIB;
