//! Merging inputs that are each in order already, and verifying that they are.
//!
//! As many inputs as descriptors and memory allow are merged as they stream. If there are more,
//! each such group becomes a run, and the runs are merged like a sort's.

use std::sync::Mutex;

use super::buckets::Outlet;
use super::check::{Sequence, Stretch};
use super::ledger::{Ledger, OpenInput, Position};
use super::merge::{Supply, merge_sorted};
use super::runs::Runs;
use super::spill::{Extent, SpillWriter};
use super::{Delivery, Engine, Feed};
use crate::error::Result;
use crate::memory::{Buffer, Reservation};
use crate::os;
use crate::parallel::lock;
use crate::record::Harvest;

/// For the standard streams, the outputs, spill files, and whatever was inherited.
const OTHER_DESCRIPTORS: u64 = 16;
const MOST_OPEN: u64 = 1024;

pub fn merge(engine: &Engine, feed: &mut Feed, delivery: &mut Delivery) -> Result<()> {
    let mut runs = Runs::new(engine);
    loop {
        let group = open_group(engine, feed)?;
        let last = feed.intake.is_exhausted();
        if last && runs.is_empty() {
            delivery.begin(feed.top())?;
            merge_group(engine, group, &mut feed.ledger, &mut Outlet::new(engine, delivery))?;
            return feed.finish();
        }
        runs.add(|run| {
            merge_group(engine, group, &mut feed.ledger, &mut Outlet::new(engine, run))
        })?;
        if last {
            feed.finish()?;
            return runs.merge_into(delivery, feed.top());
        }
    }
}

fn open_group<'a>(engine: &Engine, feed: &mut Feed<'a>) -> Result<Vec<OpenInput<'a>>> {
    let budget = &engine.budget;
    let descriptors = os::descriptor_limit().unwrap_or(256).saturating_sub(OTHER_DESCRIPTORS);
    let (mut group, mut largest_decoder) = (Vec::new(), 0);
    loop {
        let reserved = budget.reserved();
        group.extend(feed.intake.open_next()?);
        largest_decoder = largest_decoder.max(budget.reserved().saturating_sub(reserved));
        // An input needs its read buffers and a window.
        let by_memory = budget.store() / (4 * budget.plan.window);
        let full = group.len() >= by_memory.min(descriptors.min(MOST_OPEN) as usize)
            || budget.reserved() + 2 * largest_decoder > budget.reservable();
        if full || feed.intake.is_exhausted() {
            return Ok(group);
        }
    }
}

/// Returns the size of the largest item.
fn merge_group(
    engine: &Engine,
    group: Vec<OpenInput>,
    ledger: &mut Ledger,
    outlet: &mut Outlet,
) -> Result<usize> {
    let books =
        Books { ledger, spill: engine.spill.writer(), rejects: Vec::new(), harvests: Vec::new() };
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

    let Books { ledger, rejects, .. } = &mut *lock(&books);
    rejects.sort_by_key(|(number, _)| *number);
    let mut buffer = Buffer::new();
    for (_, extent) in rejects {
        buffer.clear();
        extent.append_to(&mut buffer)?;
        ledger.write_rejects(&buffer)?;
    }
    Ok(largest_item)
}

/// What the inputs of a group share.
struct Books<'l, 'a> {
    ledger: &'l mut Ledger<'a>,
    /// The rejects of later inputs wait here, since they are written in input order.
    spill: SpillWriter,
    rejects: Vec<(usize, Extent)>,
    harvests: Vec<Harvest>,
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

impl Supply for SortedInput<'_, '_, '_, '_> {
    fn supply(&mut self, wanted: usize, window: &mut Buffer) -> Result<bool> {
        let plan = self.engine.budget.plan;
        let mut harvest = {
            let mut books = lock(self.books);
            books.harvests.pop().unwrap_or_else(|| Harvest::new(0, books.ledger.is_rejecting()))
        };
        harvest.origins.get_or_insert_default();
        // Items take more room than their records did.
        let cut = self.input.cut(wanted.div_ceil(2).min(plan.chunk))?;
        let Some(mut scanned) = self.input.file.scan(cut, &mut harvest) else {
            let mut books = lock(self.books);
            books.harvests.push(harvest);
            return books
                .ledger
                .close(&self.input.file, std::mem::take(&mut self.position))
                .map(|()| false);
        };
        scanned.fault =
            self.sequence.extend(Stretch::of(&mut harvest, false)).err().or(scanned.fault);
        self.reserve_for(harvest.items.outliers.largest_item)?;
        window.extend(&harvest.items.bytes);
        harvest.items.reset(8 * plan.chunk);

        let books = &mut *lock(self.books);
        books.harvests.push(harvest);
        if self.number > 0 && scanned.findings.rejected > 0 {
            books.spill.append(&[&std::mem::take(&mut scanned.findings.rejects)])?;
            books.rejects.push((self.number, books.spill.end_extent()?));
        }
        books.ledger.enter(&self.input.file, &mut self.position, scanned).map(|()| true)
    }
}

impl SortedInput<'_, '_, '_, '_> {
    /// Every open input may be holding a huge record at the same time.
    fn reserve_for(&mut self, largest_item: usize) -> Result<()> {
        self.outsize = None;
        if largest_item <= self.engine.budget.plan.window {
            return Ok(());
        }
        let reservation = self.engine.budget.reserve("the long records of all these files at once");
        let grown = self.outsize.insert(reservation).grow_to(largest_item);
        grown.map_err(|error| error.in_file(&self.input.source.origin.name))
    }
}
