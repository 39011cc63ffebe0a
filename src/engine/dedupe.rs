//! Dropping repeats, and leaving the other records in input order.
//!
//! Only keys are grouped. The records wait in a [`Backlog`] until the groups have listed the positions
//! that are wanted.

use super::backlog::{Backlog, Part};
use super::groups::{Grouping, Groups, Scanned, Total};
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::Result;

/// Which of the records with equal keys [`dedupe`](crate::dedupe) keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The first of each key.
    #[default]
    First,
    /// The last of each key.
    Last,
    /// All of them, and none whose key occurs only once.
    Duplicates,
}

pub fn dedupe(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    keep: Keep,
) -> Result<()> {
    let limit = engine.selection.limit;
    let engine = &Engine { selection: Selection::default(), ..engine.clone() };
    // For duplicates, the list is of the records to leave out.
    let keeps_listed = keep != Keep::Duplicates;
    let select = |scanned: Scanned, chosen: &[u32]| match keeps_listed {
        true => Part::new(scanned, chosen.iter().copied(), &engine.budget.plan),
        false => Part::new(scanned, 0..scanned.len(), &engine.budget.plan),
    };
    let mut backlog = Backlog::new(engine);
    let mut groups = Groups::new(engine, Grouping::Positions { last: keep == Keep::Last });
    groups.add(feed, select, |part| backlog.push(part))?;
    groups.settle()?;
    let listed = |total: Total| (keeps_listed || total.count == 1).then_some(total.position);
    if let Some(mut list) = backlog.lister() {
        groups.for_each_total_in_parallel(move |total| {
            listed(total).into_iter().for_each(&mut list);
            Ok(())
        })?;
    } else {
        groups
            .for_each_total(|total| listed(total).map_or(Ok(()), |at| backlog.list(at..at + 1)))?;
    }
    backlog.write_to(records, feed.preamble(), keeps_listed, limit)
}
