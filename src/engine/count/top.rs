//! Choosing the most frequent keys, however many are asked for.
//!
//! The totals arrive while the groups still have the memory and the threads, so this is a small
//! sort of its own: candidates gather in one buffer, which is cut down to the limit when it fills,
//! and spilled as a run if that leaves too much.

use crate::engine::Engine;
use crate::engine::merge::runs::Runs;
use crate::engine::sort::radix::Radix;
use crate::engine::writer::Consumer;
use crate::error::Result;
use crate::memory::{KIB, MIB};
use crate::record::{Item, Items, key_header};

/// The candidates, the copy of those that stay, and the sort's entries, as a multiple of the first.
const MEMORY_FACTOR: usize = 5;
const MAX_CAPACITY: usize = 256 * MIB;

pub struct MostFrequent<'a> {
    limit: usize,
    /// Their keys start with the inverted count, so that the most frequent sort first.
    candidates: Items,
    /// The count and the key that a later key has to beat, once there are enough candidates.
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

    /// Equal counts go in the order of their keys.
    #[inline]
    pub fn add(&mut self, count: u64, key: &[u8], payload: &[u8]) -> Result<()> {
        if self.cutoff.as_ref().is_some_and(|(last, last_key)| (!count, key) >= (!last, last_key)) {
            return Ok(());
        }
        let parts = [&(!count).to_be_bytes(), key, payload];
        let key_len = size_of::<u64>() + key.len();
        // There is no memory for another copy of a huge item, so it becomes a run by itself.
        if key_len + payload.len() > self.capacity {
            let (header, header_len) = key_header(key_len, payload.len());
            return self.runs.add(|run| {
                run.consume(&header[..header_len])?;
                parts.iter().try_for_each(|part| run.consume(part))?;
                Ok(header_len + key_len + payload.len())
            });
        }
        let body = self.candidates.begin();
        for part in parts {
            self.candidates.bytes.extend(part);
        }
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

    pub fn write_to(mut self, lines: &mut dyn Consumer) -> Result<()> {
        if self.runs.is_empty() {
            for item in best(&self.candidates, self.limit, &mut self.radix) {
                lines.consume(item.whole().bytes())?;
            }
            return Ok(());
        }
        self.spill()?;
        self.runs.reduce()?;
        self.runs.write_to(lines)
    }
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
