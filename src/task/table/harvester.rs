//! From one record's cells to its key and payload, whatever the format.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::memo::Spelling;
use super::rules::Rules;
use super::shortcut::Shortcut;
use crate::error::Error;
use crate::key::{Flaw, Tiers, Value};
use crate::memory::{Buffer, Span};
use crate::parallel::lock;
use crate::record::{Fault, Harvest, Rejection, Tiering};

const LOW_RANKS: usize = 256;

/// The ranks of a chunk's records: the low ones counted, and the others listed.
pub struct RankCounts {
    low: [u32; LOW_RANKS],
    high: Vec<usize>,
}

impl RankCounts {
    #[inline(always)]
    pub fn add(&mut self, rank: usize) {
        match self.low.get_mut(rank) {
            Some(count) => *count += 1,
            None => self.high.push(rank),
        }
    }
}

/// Finds a key's cell in the record at hand.
pub trait Cells: Fn(usize) -> Option<Range<usize>> {}

impl<F: Fn(usize) -> Option<Range<usize>>> Cells for F {}

pub struct Harvester<'a> {
    pub rules: &'a Rules,
    pub chunk: &'a [u8],
    pub harvest: &'a mut Harvest,
    /// One for each key.
    pub shortcuts: Vec<Shortcut<'a>>,
    pub counts: RankCounts,
    /// Whether some key's column has yet to be seen in any record.
    pub watching: bool,
    scratch: Vec<u8>,
}

impl<'a> Harvester<'a> {
    /// A `plain` one has no shortcuts.
    pub fn new(rules: &'a Rules, chunk: &'a [u8], harvest: &'a mut Harvest, plain: bool) -> Self {
        let shortcut = |key| if plain { Shortcut::None } else { Shortcut::to(key, rules) };
        let shortcuts = (0..rules.encoders.len()).map(shortcut).collect();
        Self {
            rules,
            chunk,
            harvest,
            shortcuts,
            counts: RankCounts { low: [0; LOW_RANKS], high: Vec::new() },
            watching: true,
            scratch: Vec::new(),
        }
    }

    /// Harvests `chunk[record]`, or rejects it.
    #[inline(always)]
    pub fn take(&mut self, record: Range<usize>, cells: impl Cells) -> Result<(), Fault> {
        if self.watching {
            self.watch_columns(&cells);
        }
        match self.encode(record.clone(), &cells) {
            Ok(rank) => {
                self.counts.add(rank);
                self.harvest.findings.records += 1;
                Ok(())
            }
            Err((key, flaw)) => self.reject_value(record, key, cells(key), flaw),
        }
    }

    /// Gives the rank of the first key's tier, or 0 if it has none.
    #[inline(always)]
    fn encode(&mut self, record: Range<usize>, cells: &impl Cells) -> Result<usize, (usize, Flaw)> {
        let Self { rules, chunk, harvest, shortcuts, scratch, .. } = self;
        let mut rank_in = |key: usize, tiers: &Tiers, scratch: &mut Vec<u8>| {
            let cell = cells(key).unwrap_or_default();
            let memo = match &mut shortcuts[key] {
                Shortcut::Remembered { memo, .. } => {
                    Spelling::of(chunk, cell.clone()).map(|spelling| (memo, spelling))
                }
                _ => None,
            };
            if let Some(rank) = memo.as_ref().and_then(|(memo, spelling)| memo.recall(*spelling)) {
                return Ok(rank);
            }
            let value = rules.reading.value(chunk, cell, scratch).text.bytes();
            let tier = tiers.find(value).map_err(|miss| (key, Flaw::Tier(miss)))?;
            let rank = rules.encoders[key].rank(tiers, tier);
            // An empty value may be part of a blank row, which the fast path would not notice.
            if let Some((memo, spelling)) = memo.filter(|_| !value.is_empty()) {
                memo.learn(spelling, rank);
            }
            Ok(rank)
        };
        let first = &rules.encoders[0];
        let rank = first.tiers().map_or(Ok(0), |tiers| rank_in(0, tiers, scratch))?;
        let tier = first.tiers().map_or(0, |tiers| first.rank(tiers, rank));
        if let Some(lane) = harvest.lanes.get_mut(rank) {
            write_payload(rules, chunk, record, cells, tier, lane);
            return Ok(rank);
        }
        let items = &mut harvest.items;
        let body = items.begin();
        for (key, encoder) in rules.encoders.iter().enumerate() {
            let written = match encoder.tiers() {
                Some(tiers) => {
                    if key == 0 { Ok(rank) } else { rank_in(key, tiers, scratch) }.map(|rank| {
                        let (bytes, len) = Tiering::key(rank, tiers.count());
                        items.bytes.extend_first(bytes, len);
                    })
                }
                None => encoder
                    .encode(value(rules, chunk, cells(key), scratch), &mut items.bytes)
                    .map_err(|flaw| (key, flaw)),
            };
            written.inspect_err(|_| items.abandon(body))?;
        }
        let key_len = items.bytes.len() - body;
        if harvest.wants_payloads {
            write_payload(rules, chunk, record.clone(), cells, tier, &mut items.bytes);
        }
        items.finish(body, key_len, key_len);
        harvest.origins.iter_mut().for_each(|origins| origins.push(record.start as u32));
        Ok(rank)
    }

    #[inline(never)]
    fn watch_columns(&mut self, cells: &impl Cells) {
        self.watching = false;
        self.rules.keys.met_a_record.store(true, Relaxed);
        for (key, seen) in
            self.rules.keys.seen.iter().enumerate().filter(|(_, seen)| !seen.load(Relaxed))
        {
            if cells(key).is_some() { seen.store(true, Relaxed) } else { self.watching = true }
        }
    }

    #[cold]
    fn reject_value(
        &mut self,
        record: Range<usize>,
        key: usize,
        cell: Option<Range<usize>>,
        flaw: Flaw,
    ) -> Result<(), Fault> {
        let (rules, chunk) = (self.rules, self.chunk);
        self.reject(record.clone(), || {
            let (mut scratch, column) = (Vec::new(), rules.keys.describe(key));
            let text = value(rules, chunk, cell.clone(), &mut scratch).text.bytes();
            let place = if cell.is_some() {
                format!("in {column}")
            } else {
                format!("of the missing {column}")
            };
            let error = rules.encoders[key].explain(flaw, text, &place);
            rules.add_hints(error, &chunk[record], key, cell.is_none())
        })
    }

    #[cold]
    pub fn reject(
        &mut self,
        record: Range<usize>,
        why: impl FnOnce() -> Error,
    ) -> Result<(), Fault> {
        let missing_end = self.rules.missing_end(&self.chunk[record.clone()]);
        let reading = self.rules.reading;
        self.harvest.reject(Rejection { chunk: self.chunk, record, missing_end }, || {
            reading.cited_in(why())
        })
    }

    pub fn finish(self) {
        let Some(counts) = &self.rules.keys.counts else { return };
        let mut totals = lock(&counts.by_rank);
        totals
            .iter_mut()
            .zip(self.counts.low)
            .for_each(|(total, count)| *total += u64::from(count));
        self.counts.high.into_iter().for_each(|rank| totals[rank] += 1);
    }
}

#[inline(always)]
fn value<'v>(
    rules: &Rules,
    chunk: &'v [u8],
    cell: Option<Range<usize>>,
    scratch: &'v mut Vec<u8>,
) -> Value<'v> {
    rules.reading.value(chunk, cell.unwrap_or_default(), scratch)
}

#[inline(always)]
fn write_payload(
    rules: &Rules,
    chunk: &[u8],
    record: Range<usize>,
    cells: &impl Cells,
    tier: usize,
    out: &mut Buffer,
) {
    match &rules.labels {
        None => out.extend_span::<96>(Span::new(chunk, record.clone())),
        Some(labels) => labels.write(chunk, record.clone(), cells(0), tier, out),
    }
    if record.end == chunk.len() {
        out.extend(rules.missing_end(&chunk[record]));
    }
}
