//! Counting the records of each distinct key: a sort in which equal keys add up.

mod top;

use std::io::Write;

use super::sort::Sorter;
use super::sort::consumer::Consumer;
use super::tally::count_and_values;
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;
use crate::memory::{Buffer, MIB};
use crate::record::{Preamble, Task, Tiering, items};
use top::MostFrequent;

/// Writes a line for each distinct key of `feed`, whose items' payloads are the rest of that line.
/// The engine's limit is on the lines.
pub fn count(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let summing = summing(engine);
    let sorter = Sorter::read(&summing, feed)?;
    records.begin(Preamble::default())?;
    let mut lines_left = engine.selection.limit.unwrap_or(u64::MAX);
    add_up(sorter, &mut *feed.inputs.task, |count, values| {
        if lines_left > 0 {
            lines_left -= 1;
            records.write(decimal(count, &mut [0; 20]))?;
            records.write(values)?;
        }
        Ok(())
    })
}

/// Like [`count`], with the most frequent keys first.
pub fn count_top(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    // It takes its memory before the sort does.
    let mut most_frequent = MostFrequent::new(engine);
    let summing = summing(engine);
    let sorter = Sorter::read(&summing, feed)?;
    records.begin(Preamble::default())?;
    add_up(sorter, &mut *feed.inputs.task, |count, values| most_frequent.add(count, values))?;
    most_frequent.write_to(records)
}

fn summing(engine: &Engine) -> Engine {
    let selection = Selection { sums_counts: true, ..Selection::default() };
    Engine { selection, ..engine.clone() }
}

fn decimal(number: u64, digits: &mut [u8; 20]) -> &[u8] {
    let mut unused = &mut digits[..];
    write!(unused, "{number}").expect("a u64 has at most 20 digits");
    let unused = unused.len();
    &digits[..digits.len() - unused]
}

/// Calls `emit` with each key's total and values, in the keys' order.
fn add_up(
    sorter: Sorter,
    task: &mut dyn Task,
    emit: impl FnMut(u64, &[u8]) -> Result<()> + Send,
) -> Result<()> {
    let mut totals = Totals {
        tiering: task.tiering(),
        task,
        emit,
        next_rank: 0,
        count: 0,
        key: Buffer::new(),
        values: Buffer::new(),
    };
    sorter.write_to(&mut totals)?;
    totals.end_key()?;
    totals.emit_empty_tiers(totals.tiering.map_or(0, |tiering| tiering.count))
}

/// Adds up the counted items of one key, which may arrive in several batches.
struct Totals<'a, F> {
    tiering: Option<Tiering>,
    task: &'a mut dyn Task,
    emit: F,
    /// The first listed tier that has had no line yet.
    next_rank: usize,
    /// The present key's. It is 0 before the first.
    count: u64,
    key: Buffer,
    values: Buffer,
}

impl<F: FnMut(u64, &[u8]) -> Result<()>> Totals<'_, F> {
    fn end_key(&mut self) -> Result<()> {
        if self.count > 0 {
            (self.emit)(self.count, &self.values)?;
        }
        self.key.reset(MIB);
        self.values.reset(MIB);
        Ok(())
    }

    /// Gives a line to each listed tier before `rank` that has had none.
    fn emit_empty_tiers(&mut self, rank: usize) -> Result<()> {
        for empty in self.next_rank..rank {
            self.task.write_empty_tier(empty, &mut self.values);
            (self.emit)(0, &self.values)?;
            self.values.clear();
        }
        self.next_rank = rank + 1;
        Ok(())
    }
}

impl<F: FnMut(u64, &[u8]) -> Result<()> + Send> Consumer for Totals<'_, F> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        for (_, item) in items(sorted) {
            let (count, values) = count_and_values(item);
            if self.count > 0 && item.key() == &*self.key {
                self.count += count;
                continue;
            }
            self.end_key()?;
            if let Some(tiering) = self.tiering {
                self.emit_empty_tiers(tiering.rank(item.key()))?;
            }
            self.count = count;
            self.key.extend(item.key());
            self.values.extend(values);
        }
        Ok(())
    }
}
