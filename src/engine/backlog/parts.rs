//! The parts that wait in memory: listing records in them, and writing those that are kept.

use std::ops::Range;

use super::part::{Part, State};
use crate::engine::groups::{Position, position_parts};
use crate::engine::{Engine, RecordWriter};
use crate::error::Result;
use crate::input::Rereading;
use crate::memory::{Buffer, Recycler};
use crate::parallel;

/// One writer cannot take the records of more, and each has pages of the input resident.
const MAX_THREADS: usize = 3;

#[derive(Default)]
pub struct Parts {
    /// In input order.
    parts: Vec<Part>,
}

/// Parts that are written together, each with how many of its records are kept.
type Stretch = Vec<(Part, usize)>;

impl Parts {
    pub fn push(&mut self, part: Part) {
        self.parts.push(part);
    }

    /// False if `positions` are in no part. They are most often in the `latest` one that was used.
    #[inline]
    pub fn list(&self, positions: Range<Position>, latest: &mut usize) -> bool {
        let (chunk, first) = position_parts(positions.start);
        if self.parts.get(*latest).is_none_or(|part| part.chunk_number != chunk) {
            match self.parts.binary_search_by_key(&chunk, |part| part.chunk_number) {
                Ok(found) => *latest = found,
                Err(_) => return false,
            }
        }
        self.parts[*latest].list(first..first + (positions.end - positions.start) as usize);
        true
    }

    /// Writes at most `limit` records, which are in the `kept` state.
    pub fn write_to(
        self,
        engine: &Engine,
        kept: State,
        mut limit: u64,
        records: &mut RecordWriter,
    ) -> Result<()> {
        let plan = engine.budget.plan;
        let mut parts = self.parts.into_iter().peekable();
        let stretches = std::iter::from_fn(|| {
            let mut stretch = Stretch::new();
            let mut len = 0;
            while len < plan.bucket
                && limit > 0
                && let Some(part) = parts.next_if(|part| extends(&stretch, part))
            {
                let count = limit.min(part.count(kept) as u64);
                limit -= count;
                len += part.most_bytes();
                stretch.push((part, count as usize));
            }
            Some(stretch).filter(|stretch| !stretch.is_empty())
        });
        let buffers = Recycler::new(4 * plan.bucket);
        let copy = |(): &mut (), stretch: Stretch| {
            let mut buffer = buffers.take().unwrap_or_default();
            for (part, count) in &stretch {
                part.for_each_run(kept, *count, |run| {
                    buffer.extend(run);
                    Ok(())
                })?;
            }
            Ok((stretch, buffer))
        };
        let mut rereading = Rereading::default();
        let write = |copied: Result<(Stretch, Buffer)>| {
            let (stretch, buffer) = copied?;
            engine.monitor.check()?;
            for (part, count) in stretch {
                part.chunk.iter().try_for_each(|chunk| rereading.release(chunk))?;
                records.written += count as u64;
            }
            records.write_tier(0, &[&buffer]).map(|()| buffers.give(buffer))
        };
        let threads = plan.threads.min(MAX_THREADS);
        parallel::ordered(&mut vec![(); threads], 2 * threads, stretches, copy, write)?;
        rereading.end_file()
    }
}

/// Reading a chunk makes the pages around it resident, so a stretch has no gaps in its file.
fn extends(stretch: &Stretch, next: &Part) -> bool {
    match (stretch.last().map(|(last, _)| &last.chunk), &next.chunk) {
        (Some(Some(last)), Some(next)) => next.follows(last),
        (None, _) | (Some(None), None) => true,
        (Some(Some(_)), None) | (Some(None), Some(_)) => false,
    }
}
