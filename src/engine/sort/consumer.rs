//! Where sorted records go.

use crate::engine::Engine;
use crate::engine::select::Selector;
use crate::error::Result;

/// Takes sorted records.
///
/// The bucket sorter calls [`Self::consume`] in order, from any thread but one at a time, while
/// the pool's other threads may be waiting for it: it must not start work on that pool. An error
/// ends the job. Nothing is called at the end.
pub trait Consumer: Send {
    /// Whether it takes whole items, rather than their payloads alone. The answer never changes.
    fn takes_items(&self) -> bool {
        true
    }

    fn consume(&mut self, sorted: &[u8]) -> Result<()>;
}

/// One sorted sequence on its way to a consumer, filtered by the job's selection.
pub struct SortedOutput<'a> {
    pub(super) consumer: &'a mut dyn Consumer,
    pub selector: Selector,
    pub shows_progress: bool,
}

impl<'a> SortedOutput<'a> {
    pub fn new(engine: &Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { consumer, selector: Selector::new(engine.selection), shows_progress: false }
    }

    /// An output whose items are the measure of the job's progress.
    pub fn with_progress(engine: &Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { shows_progress: true, ..Self::new(engine, consumer) }
    }
}
