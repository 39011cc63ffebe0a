//! Keeping the records whose keys are in one set, or are not in another.
//!
//! The keys of both sets go into one table of groups, the excluded ones first, so the position of a
//! group tells which set it is from. While the table fits in memory, all threads look keys up in it
//! and the records stream. Otherwise the records wait, and their keys are sorted in with the sets'.

use super::backlog::{Backlog, Part};
use super::filter::filter;
use super::groups::{Grouping, Groups, Position, Scanned, Total, position};
use super::sort::Sorter;
use super::writer::Consumer;
use super::{Engine, Feed, RecordWriter, Selection};
use crate::error::{ErrorKind, Result};
use crate::input::Chunk;
use crate::memory::{Buffer, MIB, Span};
use crate::record::{Item, Items, items};

/// The two feeds have to share one opener, which numbers their chunks.
pub struct Sets<'a> {
    pub excluded: Option<Feed<'a>>,
    pub included: Option<Feed<'a>>,
}

#[derive(Clone, Copy)]
struct Rule {
    /// The keys that are to be left out were read before this.
    excluded_end: Position,
    keeps_others: bool,
}

impl Rule {
    /// `first` is where the sets have a record's key, if they do.
    #[inline(always)]
    fn keeps(self, first: Option<Position>) -> bool {
        first.map_or(self.keeps_others, |first| first >= self.excluded_end)
    }
}

pub fn filter_by_sets(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    sets: Sets,
) -> Result<()> {
    let unlimited = &Engine { selection: Selection::default(), ..engine.clone() };
    let mut groups = Groups::new(unlimited, Grouping::Positions { last: false });
    let mut add = |mut set: Feed| {
        groups.add(&mut set, |_, _| (), Ok).map_err(|error| match error.kind() {
            ErrorKind::BadInput => {
                error.note("this file is a set, so --rejects does not apply to it")
            }
            _ => error,
        })?;
        Result::<_>::Ok(position(set.inputs.chunks_taken(), 0))
    };
    let excluded_end = sets.excluded.map_or(Ok(0), &mut add)?;
    let keeps_others = sets.included.map(add).transpose()?.is_none();
    let rule = Rule { excluded_end, keeps_others };
    // The longest record will stand in the input, in its item and in the output.
    let Some(lookup) = groups.take_lookup(3 * engine.budget.plan.record) else {
        return join(unlimited, feed, records, groups.into_runs()?, rule, engine.selection.limit);
    };
    let admit = |items: &Items| {
        let mut admitted = Vec::with_capacity(items.starts.len());
        lookup.find_each(items, |first| admitted.push(rule.keeps(first)));
        admitted
    };
    filter(engine, feed, records, Some(&admit))
}

/// `sorter` has the sets' keys in its runs, so each comes out before the records' equal ones.
fn join(
    engine: &Engine,
    feed: &mut Feed,
    records: &mut RecordWriter,
    mut sorter: Sorter,
    rule: Rule,
    limit: Option<u64>,
) -> Result<()> {
    let mut backlog = Backlog::new(engine);
    let rewrite = |chunk: &Chunk, items: &Items, runs: &mut Items| {
        let scanned = Scanned { chunk, items };
        push_runs(scanned, runs);
        Part::new(scanned, 0..scanned.len(), &engine.budget.plan)
    };
    // Bad input counts only if it turns out to come before the limit.
    let read = match sorter.read_rewritten(feed, Items::with_places, rewrite, |it| backlog.push(it))
    {
        Err(error) if limit.is_none() || error.kind() != ErrorKind::BadInput => return Err(error),
        read => read,
    };

    sorter.settle()?;
    let mut matcher = Matcher { rule, key: Buffer::new(), first: None, backlog, kept: 0 };
    sorter.write_to(&mut matcher)?;
    if limit.is_none_or(|limit| matcher.kept < limit) {
        read?;
        feed.finish()?;
    } else if feed.accounting.report.rejected > 0 {
        return Err(engine.budget.exceeded_by("this set, with both --limit and --rejects,"));
    } else {
        feed.finish_early()?;
    }
    matcher.backlog.write_to(records, feed.preamble(), true, limit)
}

/// Appends an item for each run of neighbours that have one key. It reads as a group of no records,
/// which tells it from those of the sets, with the run's first position, and its length as the payload.
fn push_runs(scanned: Scanned, runs: &mut Items) {
    let key = |&start: &u32| Item::first(&scanned.items.bytes[start as usize..]).key();
    let mut position = position(scanned.chunk.number, 0);
    for run in scanned.items.starts.chunk_by(|a, b| key(a) == key(b)) {
        let payload = &(run.len() as u32).to_le_bytes();
        Total { key: key(&run[0]), count: 0, position, payload }.push(runs);
        position += run.len() as u64;
    }
}

/// Takes the sorted keys of the sets and the records, and lists the records to keep.
struct Matcher<'a> {
    rule: Rule,
    /// The sets' latest key, and where they first have it.
    key: Buffer,
    first: Option<Position>,
    backlog: Backlog<'a>,
    /// How many records it has listed.
    kept: u64,
}

impl Consumer for Matcher<'_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        for (_, item) in items(sorted) {
            let Total { key, count, position, payload } = Total::read(item);
            let first = self.first.filter(|_| *self.key == *key);
            if count == 0 && self.rule.keeps(first) {
                let len = u64::from(u32::from_le_bytes(Span::from(payload).load()));
                self.backlog.list(position..position + len)?;
                self.kept += len;
            } else if count > 0 && first.is_none() {
                self.key.reset(MIB);
                self.key.extend(key);
                self.first = Some(position);
            }
        }
        Ok(())
    }
}
