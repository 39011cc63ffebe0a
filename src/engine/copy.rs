//! Passing the records on in input order, as they are read. Nothing is stored or spilled.

use super::select::Selector;
use super::writer::Consumer;
use super::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::input::Chunk;
use crate::memory::{Buffer, Recycler};
use crate::record::Items;

/// It writes before all input is known to be valid, so it is for a destination that commits.
pub fn copy(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let buffers = Recycler::new(engine.budget.plan.scan_buffer());
    let take = |_: &Chunk, items: &mut Items| {
        std::mem::replace(&mut items.bytes, buffers.take().unwrap_or_default())
    };

    feed.inputs.open_first()?;
    records.begin(feed.preamble())?;
    let mut selector = Selector::new(engine.selection);
    let write = |mut items: Buffer| {
        selector.filter(&mut items);
        records.consume(&items)?;
        buffers.give(items);
        Ok(None)
    };
    feed.scan_items(engine, Items::default, &take, write)?;
    feed.finish()
}
