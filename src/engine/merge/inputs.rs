//! Merging inputs that are each in order already, and verifying that they are.
//!
//! As many inputs as descriptors and memory allow are merged as they stream. If there are more,
//! each such group becomes a run, and the runs are merged like a sort's.

use std::sync::Mutex;

use crate::engine::check::{Sequence, Stretch};
use crate::engine::feed::{Accounting, OpenInput, Position};
use crate::engine::merge::runs::Runs;
use crate::engine::merge::{SortedSource, merge_sorted};
use crate::engine::sort::buckets::Outlet;
use crate::engine::store::spill::{Extent, SpillWriter};
use crate::engine::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::memory::{Buffer, Reservation};
use crate::os;
use crate::parallel::lock;
use crate::record::{Items, Target};

/// For the standard streams, the outputs, spill files, and whatever was inherited.
const OTHER_DESCRIPTORS: u64 = 16;
const MOST_OPEN: u64 = 1024;

pub fn merge(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let mut runs = Runs::new(engine);
    loop {
        let group = open_group(engine, feed)?;
        let last = feed.inputs.is_exhausted();
        if last && runs.is_empty() {
            records.begin(feed.preamble())?;
            merge_group(engine, group, &mut feed.accounting, &mut Outlet::new(engine, records))?;
            return feed.finish();
        }
        runs.add(|run| {
            merge_group(engine, group, &mut feed.accounting, &mut Outlet::new(engine, run))
        })?;
        if last {
            feed.finish()?;
            return runs.merge_into(records, feed.preamble());
        }
    }
}

fn open_group<'a>(engine: &Engine, feed: &mut Feed<'a>) -> Result<Vec<OpenInput<'a>>> {
    let budget = &engine.budget;
    let descriptors = os::descriptor_limit().unwrap_or(256).saturating_sub(OTHER_DESCRIPTORS);
    let (mut group, mut largest_decoder) = (Vec::new(), 0);
    loop {
        let reserved = budget.reserved();
        group.extend(feed.inputs.open_next()?);
        largest_decoder = largest_decoder.max(budget.reserved().saturating_sub(reserved));
        // An input needs its read buffers and a window.
        let by_memory = budget.store() / (4 * budget.plan.merge_buffer);
        let full = group.len() >= by_memory.min(descriptors.min(MOST_OPEN) as usize)
            || budget.reserved() + 2 * largest_decoder > budget.reservable();
        if full || feed.inputs.is_exhausted() {
            return Ok(group);
        }
    }
}

/// Returns the size of the largest item.
fn merge_group(
    engine: &Engine,
    group: Vec<OpenInput>,
    accounting: &mut Accounting,
    outlet: &mut Outlet,
) -> Result<usize> {
    let books = Books {
        accounting,
        spill: engine.spill.writer(),
        rejects: Vec::new(),
        spare_items: Vec::new(),
    };
    let books = Mutex::new(books);
    let sorted = |(number, input)| SortedInput {
        engine,
        books: &books,
        number,
        input,
        position: Position::default(),
        sequence: Sequence::default(),
        outsize: None,
    };
    let largest_item =
        merge_sorted(engine, group.into_iter().enumerate().map(sorted).collect(), outlet)?;

    let Books { accounting, rejects, .. } = &mut *lock(&books);
    rejects.sort_by_key(|(number, _)| *number);
    let mut buffer = Buffer::new();
    for (_, extent) in rejects {
        buffer.clear();
        extent.append_to(&mut buffer)?;
        accounting.write_rejects(&buffer)?;
    }
    Ok(largest_item)
}

/// What the inputs of a group share.
struct Books<'l, 'a> {
    accounting: &'l mut Accounting<'a>,
    /// The rejects of later inputs wait here, since they are written in input order.
    spill: SpillWriter,
    rejects: Vec<(usize, Extent)>,
    spare_items: Vec<Items>,
}

struct SortedInput<'s, 'l, 'a, 'i> {
    engine: &'s Engine,
    books: &'s Mutex<Books<'l, 'a>>,
    number: usize,
    input: OpenInput<'i>,
    position: Position,
    sequence: Sequence,
    /// Memory for a huge record that is waiting its turn.
    outsize: Option<Reservation>,
}

impl SortedSource for SortedInput<'_, '_, '_, '_> {
    fn supply(&mut self, wanted: usize, window: &mut Buffer) -> Result<bool> {
        let plan = self.engine.budget.plan;
        let mut items = lock(self.books).spare_items.pop().unwrap_or_else(Items::with_origins);
        // Items take more room than their records did.
        let cut = self.input.cut(wanted.div_ceil(2).min(plan.chunk))?;
        let Some(mut scanned) =
            self.input.file.scan(cut, Target::Items(&mut items), &mut Vec::new())
        else {
            let mut books = lock(self.books);
            books.spare_items.push(items);
            return books
                .accounting
                .close(&self.input.file, std::mem::take(&mut self.position))
                .map(|()| false);
        };
        scanned.error =
            self.sequence.extend(Stretch::of(&mut items, false)).err().or(scanned.error);
        self.reserve_for(items.outliers.largest_item)?;
        window.extend(&items.bytes);
        items.reset(8 * plan.chunk);

        let books = &mut *lock(self.books);
        books.spare_items.push(items);
        if self.number > 0 && scanned.counts.rejected > 0 {
            books.spill.append(&[&std::mem::take(&mut scanned.rejects)])?;
            books.rejects.push((self.number, books.spill.end_extent()?));
        }
        books.accounting.enter(&self.input.file, &mut self.position, scanned).map(|()| true)
    }
}

impl SortedInput<'_, '_, '_, '_> {
    /// Every open input may be holding a huge record at the same time.
    fn reserve_for(&mut self, largest_item: usize) -> Result<()> {
        self.outsize = None;
        if largest_item <= self.engine.budget.plan.merge_buffer {
            return Ok(());
        }
        let reservation = self.engine.budget.reserve("the long records of all these files at once");
        let grown = self.outsize.insert(reservation).grow_to(largest_item);
        grown.map_err(|error| error.in_file(&self.input.source.origin.name))
    }
}
