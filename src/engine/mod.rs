//! The engine: puts scanned records in order, inside the budget.
//!
//! A *strategy* is a function such as [`arrange`], [`merge`] or [`dedupe`]. It takes records from a
//! [`Feed`], which scans all inputs in parallel, and gives them to a [`RecordWriter`]. The [`Engine`]
//! holds what it needs on the way: the budget, the [`SpillArea`] for what does not fit, and the
//! [`Selection`] of records to keep. All of it runs on the current rayon pool.

mod arrange;
mod backlog;
mod check;
mod copy;
mod count;
mod dedupe;
mod feed;
mod filter;
mod groups;
mod merge;
mod partition;
mod select;
mod set;
mod sort;
mod spool;
mod store;
mod writer;

pub use arrange::{arrange, shuffle};
pub use check::check;
pub use copy::copy;
pub use count::{CountFormat, Lines, count};
pub use dedupe::{Keep, dedupe};
pub use feed::{Accounting, Feed, Footers, MaxRejects};
pub use filter::filter;
pub use merge::inputs::merge;
pub use select::{Selection, TierKey};
pub use set::{Sets, filter_by_sets};
pub use store::spill::SpillArea;
pub use writer::RecordWriter;

use crate::memory::Budget;
use crate::monitor::Monitor;

/// What every strategy works with. Clones share the budget and the spill area.
#[derive(Clone)]
pub struct Engine {
    pub budget: Budget,
    pub monitor: Monitor,
    pub spill: SpillArea,
    pub selection: Selection,
}
