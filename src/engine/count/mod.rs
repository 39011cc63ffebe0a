//! Counting the records of each distinct key.

mod top;

use super::groups::{Grouping, Groups, Total};
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;
use crate::memory::{Buffer, MIB};
use crate::record::{Preamble, Task};
use top::{MostFrequent, decimal};

/// Writes a line for each distinct key of `feed`. The engine's limit is on the lines.
pub fn count(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    let unlimited = Engine { selection: Selection::default(), ..engine.clone() };
    let groups = Groups::read(&unlimited, feed, Grouping::Count)?;
    records.has_counted = true;
    records.begin(Preamble::default())?;
    let limit = engine.selection.limit.unwrap_or(u64::MAX);
    in_order(groups, &mut *feed.inputs.task, |count, values| {
        if records.written == limit {
            return Ok(());
        }
        records.write_one(&[decimal(count, &mut [0; 20]), values])
    })
}

/// Like [`count`], with the most frequent keys first.
pub fn count_top(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    // It takes its memory before the groups do.
    let mut most_frequent = MostFrequent::new(engine);
    let unlimited = Engine { selection: Selection::default(), ..engine.clone() };
    let groups = Groups::read(&unlimited, feed, Grouping::Count)?;
    records.begin(Preamble::default())?;
    let task = &mut *feed.inputs.task;
    if groups.is_ordered() || task.tiering().is_some() {
        let add = |count, values: &[u8]| most_frequent.add(count, b"", |line| line.extend(values));
        in_order(groups, task, add)?;
    } else {
        let task = &mut *task;
        let most_frequent = &mut most_frequent;
        groups.for_each_total(move |Total { key, count, payload, .. }| {
            most_frequent.add(count, key, |line| task.write_values(key, payload, line))
        })?;
    }
    most_frequent.write_to(records)
}

/// Calls `emit` with each key's count and the rest of its line, in the keys' order. A listed tier
/// that has no records gets a count of 0.
fn in_order(
    groups: Groups,
    task: &mut dyn Task,
    mut emit: impl FnMut(u64, &[u8]) -> Result<()> + Send,
) -> Result<()> {
    let tiering = task.tiering();
    let mut values = Buffer::new();
    // The first listed tier that has had no line yet.
    let mut next_rank = 0;
    let mut take = move |total: Option<Total>| {
        if let Some(tiering) = tiering {
            let rank = total.map_or(tiering.count, |total| tiering.rank(total.key));
            for empty in next_rank..rank {
                values.clear();
                task.write_empty_tier(empty, &mut values);
                emit(0, &values)?;
            }
            next_rank = rank + 1;
        }
        let Some(Total { key, count, payload, .. }) = total else { return Ok(()) };
        values.reset(MIB);
        task.write_values(key, payload, &mut values);
        emit(count, &values)
    };
    groups.ordered()?.for_each_total(|total| take(Some(total)))?;
    take(None)
}
