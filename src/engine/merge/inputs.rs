//! Merging inputs that are each in order already.
//!
//! As many inputs as descriptors and memory allow are merged as they stream. If there are more,
//! each such group becomes a run, and the runs are merged like a sort's.
//!
//! What an input needs shows only as it is read: a codec's window, a huge record. So the inputs may
//! overdraw the budget, by what they have yet to fill. The rest of each is then spilled, one at a
//! time, and merged from there. Only what would not fit alone is refused.

use super::merge_sorted;
use super::read_buffer::{ReadBuffer, SourceState};
use super::runs::Runs;
use super::sorted_input::{Group, SortedInput};
use crate::engine::feed::Accounting;
use crate::engine::writer::SortedOutput;
use crate::engine::{Engine, Feed, RecordWriter};
use crate::error::Result;
use crate::os;
use crate::record::Items;

/// For the standard streams, the outputs, spill files, and whatever was inherited.
const OTHER_DESCRIPTORS: u64 = 16;
const MAX_OPEN: u64 = 1024;

pub fn merge(engine: &Engine, feed: &mut Feed, records: &mut RecordWriter) -> Result<()> {
    engine.budget.allow_overdraft();
    let mut runs = Runs::new(engine);
    loop {
        let inputs = open_group(engine, feed)?;
        let is_last = feed.inputs.is_exhausted();
        if is_last && runs.is_empty() {
            records.begin(feed.preamble())?;
            let mut output = SortedOutput::new(engine, records);
            merge_group(engine, inputs, &mut feed.accounting, &mut output)?;
            return feed.finish();
        }
        runs.add(|run| {
            merge_group(engine, inputs, &mut feed.accounting, &mut SortedOutput::new(engine, run))
        })?;
        if is_last {
            feed.finish()?;
            runs.reduce()?;
            records.begin(feed.preamble())?;
            return runs.write_to(records);
        }
    }
}

/// Opens inputs until another like the costliest of them would not fit.
fn open_group<'a>(engine: &Engine, feed: &mut Feed<'a>) -> Result<Vec<SortedInput<'a>>> {
    let budget = &engine.budget;
    let available = budget.reservable().min(budget.plan.store);
    let descriptors = os::descriptor_limit().unwrap_or(256).saturating_sub(OTHER_DESCRIPTORS);
    let mut inputs = Vec::new();
    let mut largest_cost = 0;
    loop {
        engine.monitor.check()?;
        let reserved = budget.reserved();
        let Some(input) = feed.inputs.open_next()? else { return Ok(inputs) };
        inputs.push(SortedInput::new(input, inputs.len(), budget));
        largest_cost = largest_cost.max(budget.reserved().saturating_sub(reserved));
        if inputs.len() as u64 >= descriptors.min(MAX_OPEN)
            || budget.reserved() + largest_cost > available
        {
            return Ok(inputs);
        }
    }
}

/// Returns the size of the largest item.
fn merge_group(
    engine: &Engine,
    mut inputs: Vec<SortedInput>,
    accounting: &mut Accounting,
    output: &mut SortedOutput,
) -> Result<usize> {
    let group = Group::new(engine, accounting, inputs.len());
    let mut sources: Vec<_> = inputs.iter_mut().map(|input| (input, &group)).collect();
    if let Some(buffers) = merge_sorted(engine, &mut sources, output)? {
        spill_rest(engine, inputs, buffers, &group)?.merge_into(output)?;
    }
    group.finish()
}

/// Makes a run of what is left of each input.
fn spill_rest<'e>(
    engine: &'e Engine,
    inputs: Vec<SortedInput>,
    buffers: Vec<ReadBuffer>,
    group: &Group,
) -> Result<Runs<'e>> {
    let mut pairs: Vec<_> = inputs.into_iter().zip(buffers).collect();
    // Those with huge records have filled their share, and go first to free it. Others that
    // overdrew go last: by the time that they fill theirs, it is free.
    pairs.sort_by_key(|(input, _)| (!input.has_read_huge, input.has_overdrawn));
    let mut writer = engine.spill.writer();
    let mut runs = Vec::new();
    let mut list = Items::with_origins();
    for (mut input, buffer) in pairs {
        let number = buffer.source;
        let mut state = buffer.state;
        writer.append(&[buffer.bytes(buffer.unmerged())])?;
        drop(buffer);
        while state != SourceState::Ended {
            engine.monitor.check()?;
            state = input.read_alone(group, &mut list)?;
            writer.append(&[&list.bytes])?;
            list.reset(engine.budget.plan.scan_buffer());
        }
        runs.push((number, writer.end_extent()?));
    }
    runs.sort_by_key(|(number, _)| *number);
    let extents = runs.into_iter().map(|(_, extent)| extent).collect();
    Ok(Runs::of(engine, extents, group.largest_item()))
}
