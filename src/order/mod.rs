//! The engine: puts harvested records in order, inside the budget.
//!
//! [`arrange`] partitions when the key is a few tiers and sorts otherwise. [`check`] and [`merge`]
//! are built from the same parts. All of it runs on the current rayon pool.

mod buckets;
mod check;
mod delivery;
mod distribute;
mod feed;
mod ledger;
mod merge;
mod merge_inputs;
mod partition;
mod radix;
mod runs;
mod sample;
mod select;
mod sort;
mod spill;
mod splitters;
mod store;

pub use check::check;
pub use delivery::Delivery;
pub use feed::Feed;
pub use ledger::Ledger;
pub use merge_inputs::merge;
pub use select::Selection;
pub use spill::SpillArea;

use crate::error::Result;
use crate::memory::Budget;
use crate::monitor::Monitor;

/// With more tiers than this, appending to each would thrash the cache.
const MOST_LANES: usize = 64;

/// What every strategy works with.
pub struct Engine {
    pub budget: Budget,
    pub monitor: Monitor,
    pub spill: SpillArea,
    pub selection: Selection,
}

/// Reads all of `feed`, then writes it in order.
pub fn arrange(engine: &Engine, feed: &mut Feed, delivery: &mut Delivery) -> Result<()> {
    let needs_keys = delivery.is_keyed() || engine.selection.is_active();
    match feed.tiering() {
        Some(tiering) if tiering.decides && tiering.count <= MOST_LANES && !needs_keys => {
            partition::partition(engine, tiering.count, feed, delivery)
        }
        _ => sort::sort(engine, feed, delivery),
    }
}
