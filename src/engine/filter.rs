//! Writing the chosen records in input order, as they are read.

use super::feed::{Collector, Stop};
use super::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::input::Chunk;
use crate::memory::{Buffer, Recycler};
use crate::record::{Item, Items, Target, TierBuffers};

/// Tells for each item whether its record is kept.
type Admit<'a> = &'a (dyn Fn(&Items) -> Vec<bool> + Sync);

/// With `admit`, keys decide too which records are written. A limit ends the reading.
pub fn filter(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    admit: Option<Admit>,
) -> Result<()> {
    let (plan, limit) = (engine.budget.plan, engine.selection.limit);
    feed.inputs.open_first()?;
    records.begin(feed.preamble())?;
    if limit == Some(0) {
        return feed.finish_early();
    }
    let buffers = Recycler::new(plan.scan_buffer());
    let keeper = |_| Keeper {
        items: (admit.is_some() || limit.is_some()).then(Items::with_origins),
        kept: TierBuffers::new(1),
        admit,
        buffers: &buffers,
        kept_capacity: plan.scan_buffer(),
    };
    let mut keepers: Vec<_> = (0..plan.threads).map(keeper).collect();
    records.has_counted = keepers[0].items.is_some();
    let write = |Kept { mut bytes, mut marks }: Kept| {
        let wanted = limit.and_then(|limit| usize::try_from(limit - records.written).ok());
        let last = wanted.and_then(|wanted| marks.get(wanted - 1).copied().zip(Some(wanted)));
        if let Some((mark, wanted)) = last {
            bytes.truncate(mark.end as usize);
            marks.truncate(wanted);
        }
        records.written += marks.len() as u64;
        records.write_tier(0, &[&bytes])?;
        buffers.give(bytes);
        Ok(last.map(|(mark, _)| Stop::After(mark.origin as usize)))
    };
    feed.scan(&engine.monitor, &mut keepers, |_| true, write)?;
    if limit == Some(records.written) { feed.finish_early() } else { feed.finish() }
}

/// The records to write of one chunk.
struct Kept {
    bytes: Buffer,
    /// One for each, if the scan has made items.
    marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    /// Where the record starts in its chunk.
    origin: u32,
    /// Where it ends among those that are kept.
    end: u32,
}

struct Keeper<'a> {
    /// Present if keys or single records matter. Otherwise the scan writes straight to `kept`.
    items: Option<Items>,
    kept: TierBuffers,
    admit: Option<Admit<'a>>,
    buffers: &'a Recycler,
    kept_capacity: usize,
}

impl Collector for Keeper<'_> {
    type Collected = Kept;

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        self.items.as_mut().map_or(Target::Tiers(&mut self.kept), Target::Items)
    }

    fn collect(&mut self, _: &Chunk) -> Result<Kept> {
        let next = self.buffers.take().unwrap_or_default();
        let mut bytes = std::mem::replace(&mut self.kept.buffers[0], next);
        let mut marks = Vec::new();
        if let Some(items) = &mut self.items {
            let origins = items.origins.replace(Vec::new()).unwrap_or_default();
            let admitted = self.admit.map(|admit| admit(items));
            for (number, (&start, origin)) in items.starts.iter().zip(origins).enumerate() {
                if admitted.as_ref().is_none_or(|admitted| admitted[number]) {
                    let item = Item::first(&items.bytes.padded()[start as usize..]);
                    bytes.extend_span::<128>(item.payload());
                    marks.push(Mark { origin, end: bytes.len() as u32 });
                }
            }
            items.reset(self.kept_capacity);
        }
        Ok(Kept { bytes, marks })
    }
}
