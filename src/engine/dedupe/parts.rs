//! All the parts of a job: listing records in them, and writing those that are kept.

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
        if !part.is_empty() {
            self.parts.push(part);
        }
    }

    /// One thread's way to list the record at a position. It gives false if that is in no part.
    pub fn lister(&self) -> impl FnMut(Position) -> bool {
        // The next position is most often in the same part.
        let mut last = self.parts.first();
        move |position| {
            let (chunk, record) = position_parts(position);
            if last.is_none_or(|part| part.chunk_number != chunk) {
                let found = self.parts.binary_search_by_key(&chunk, |part| part.chunk_number);
                last = found.ok().map(|at| &self.parts[at]);
            }
            last.inspect(|part| part.list(record)).is_some()
        }
    }

    /// Writes at most `limit` records: the listed ones, or else the others.
    pub fn write_to(
        self,
        engine: &Engine,
        keeps_listed: bool,
        mut limit: u64,
        records: &mut RecordWriter,
    ) -> Result<()> {
        let plan = engine.budget.plan;
        let kept = if keeps_listed { State::Listed } else { State::Waiting };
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
                part.copy(kept, *count, &mut buffer);
            }
            (stretch, buffer)
        };
        let mut rereading = Rereading::default();
        let write = |(stretch, buffer): (Stretch, Buffer)| {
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
