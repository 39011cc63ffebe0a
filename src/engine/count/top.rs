//! Choosing the most frequent keys, however many are asked for.
//!
//! The totals arrive while the groups still have the memory and the threads, so this is a small
//! sort of its own: candidates gather in one buffer, which is cut down to the limit when it fills,
//! and spilled as a run if that leaves too much.

use std::io::Write;

use crate::engine::merge::runs::Runs;
use crate::engine::sort::radix::Radix;
use crate::engine::{Engine, RecordWriter};
use crate::error::Result;
use crate::memory::{Buffer, KIB, MIB};
use crate::record::{Item, Items};

/// The candidates, the copy of those that stay, and the sort's entries, as a multiple of the first.
const MEMORY_FACTOR: usize = 5;
const MAX_CAPACITY: usize = 256 * MIB;

pub struct MostFrequent<'a> {
    limit: usize,
    /// Lines under keys that sort by descending count, and then by what breaks ties.
    candidates: Items,
    /// The count and the tie-breaker that a later key has to beat, once there are enough candidates.
    cutoff: Option<(u64, Vec<u8>)>,
    /// The size at which the candidates are next cut down, and the most that it may be.
    trim_at: usize,
    capacity: usize,
    radix: Radix,
    runs: Runs<'a>,
}

impl<'a> MostFrequent<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let plan = engine.budget.plan;
        let mut capacity = (plan.store / 20 / MEMORY_FACTOR).min(MAX_CAPACITY);
        if capacity < plan.bucket || !engine.budget.try_spare(MEMORY_FACTOR * capacity) {
            capacity = plan.bucket;
        }
        let limit = engine.selection.limit.and_then(|limit| usize::try_from(limit).ok());
        Self {
            limit: limit.unwrap_or(usize::MAX),
            candidates: Items::default(),
            cutoff: None,
            trim_at: plan.bucket,
            capacity,
            radix: Radix::default(),
            runs: Runs::new(engine),
        }
    }

    /// Equal counts go in the order of `tie`, and then in that of their arrival. `write_values`
    /// appends the rest of the line.
    #[inline]
    pub fn add(
        &mut self,
        count: u64,
        tie: &[u8],
        write_values: impl FnOnce(&mut Buffer),
    ) -> Result<()> {
        if self.cutoff.as_ref().is_some_and(|(last, last_tie)| (!count, tie) >= (!last, last_tie)) {
            return Ok(());
        }
        let body = self.candidates.begin();
        let line = &mut self.candidates.bytes;
        line.extend(&(!count).to_be_bytes());
        line.extend(tie);
        let key_len = line.len() - body;
        line.extend(decimal(count, &mut [0; 20]));
        write_values(line);
        self.candidates.finish(body, key_len, key_len);
        if self.candidates.bytes.len() >= self.trim_at {
            self.trim()?;
        }
        Ok(())
    }

    fn trim(&mut self) -> Result<()> {
        let best = best(&self.candidates, self.limit, &mut self.radix);
        if best.len() == self.limit
            && let Some(last) = best.clone().last().filter(|last| last.key_len() < KIB)
        {
            self.cutoff = Some((!last.key_word(0), last.key()[size_of::<u64>()..].to_vec()));
        }
        let size: usize = best.clone().map(Item::size).sum();
        if size > self.capacity / 2 {
            drop(best);
            return self.spill();
        }
        let mut kept = Items::default();
        for item in best {
            kept.push(item);
        }
        self.candidates = kept;
        self.trim_at = self.trim_at.max(4 * size).min(self.capacity);
        Ok(())
    }

    fn spill(&mut self) -> Result<()> {
        let best = best(&self.candidates, self.limit, &mut self.radix);
        self.runs.add(|run| {
            for item in best {
                run.consume(item.whole().bytes())?;
            }
            Ok(self.candidates.outliers.largest_item)
        })?;
        self.candidates.reset(2 * self.capacity);
        self.trim_at = self.capacity;
        Ok(())
    }

    pub fn write_to(mut self, records: &mut RecordWriter) -> Result<()> {
        if self.runs.is_empty() {
            for item in best(&self.candidates, self.limit, &mut self.radix) {
                records.write_one(&[item.payload().bytes()])?;
            }
            return Ok(());
        }
        self.spill()?;
        self.runs.reduce()?;
        self.runs.write_to(records)
    }
}

pub fn decimal(number: u64, digits: &mut [u8; 20]) -> &[u8] {
    let mut unused = &mut digits[..];
    write!(unused, "{number}").expect("a u64 has at most 20 digits");
    let unused = unused.len();
    &digits[..digits.len() - unused]
}

/// The first `limit` of the `candidates`, in order.
fn best<'a>(
    candidates: &'a Items,
    limit: usize,
    radix: &'a mut Radix,
) -> impl ExactSizeIterator<Item = Item<'a>> + Clone {
    let offsets = radix.sort(&candidates.bytes, candidates.starts.len());
    offsets.take(limit).map(|offset| Item::first(&candidates.bytes[offset..]))
}
