//! Passing the records on in input order, as they are read. Nothing is stored or spilled.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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

    // The preamble is known once some file has had a record.
    let mut first_items = Vec::new();
    let has_records = AtomicBool::new(false);
    let has_ended = feed.scan_items(
        engine,
        Items::default,
        &take,
        |_| !has_records.load(Relaxed),
        |items| {
            if !items.is_empty() {
                has_records.store(true, Relaxed);
                first_items.push(items);
            }
            Ok(None)
        },
    )?;
    records.begin(feed.preamble())?;

    let mut selector = Selector::new(engine.selection);
    let mut write = |mut items: Buffer| {
        selector.filter(&mut items);
        records.consume(&items).map(|()| buffers.give(items))
    };
    first_items.into_iter().try_for_each(&mut write)?;
    if !has_ended {
        feed.scan_items(
            engine,
            Items::default,
            &take,
            |_| true,
            |items| write(items).map(|()| None),
        )?;
    }
    feed.finish()
}
