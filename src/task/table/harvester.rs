//! From one record's cells to its key and payload, whatever the format.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::rules::Rules;
use crate::error::Error;
use crate::key::{Flaw, Value};
use crate::memory::{Buffer, Span};
use crate::record::{Fault, Harvest, Rejection, Tiering};

/// Ranks below this are counted per chunk. Higher ones are too spread out for threads to contend.
const LOCAL_RANKS: usize = 256;

/// Finds a key's cell in the record at hand.
pub trait Cells: Fn(usize) -> Option<Range<usize>> {}

impl<F: Fn(usize) -> Option<Range<usize>>> Cells for F {}

pub struct Harvester<'a> {
    rules: &'a Rules,
    pub chunk: &'a [u8],
    pub harvest: &'a mut Harvest,
    counts: [u32; LOCAL_RANKS],
    /// Whether some key's column has yet to be seen in any record.
    watching: bool,
    scratch: Vec<u8>,
}

impl<'a> Harvester<'a> {
    pub fn new(rules: &'a Rules, chunk: &'a [u8], harvest: &'a mut Harvest) -> Self {
        Self {
            rules,
            chunk,
            harvest,
            counts: [0; LOCAL_RANKS],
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
                match self.counts.get_mut(rank) {
                    Some(count) => *count += 1,
                    None => self.count(rank, 1),
                }
                self.harvest.findings.records += 1;
                Ok(())
            }
            Err((key, flaw)) => self.reject_value(record, key, cells(key), flaw),
        }
    }

    /// Gives the rank of the first key's tier, or 0 if it has none.
    #[inline(always)]
    fn encode(&mut self, record: Range<usize>, cells: &impl Cells) -> Result<usize, (usize, Flaw)> {
        let Self { rules, chunk, harvest, scratch, .. } = self;
        let first = &rules.encoders[0];
        let (mut tier, mut rank) = (0, 0);
        if let Some(tiers) = first.tiers() {
            tier = tiers
                .find(value(rules, chunk, cells(0), scratch).text)
                .map_err(|miss| (0, Flaw::Tier(miss)))?;
            rank = first.rank(tiers, tier);
        }
        if let Some(lane) = harvest.lanes.get_mut(rank) {
            write_payload(rules, chunk, record, cells, tier, lane);
            return Ok(rank);
        }
        let items = &mut harvest.items;
        let body = items.begin();
        let mut keys = rules.encoders.iter().enumerate();
        if let Some(tiers) = first.tiers() {
            Tiering::write_rank(rank, tiers.count(), &mut items.bytes);
            keys.next();
        }
        for (key, encoder) in keys {
            if let Err(flaw) =
                encoder.encode(value(rules, chunk, cells(key), scratch), &mut items.bytes)
            {
                items.abandon(body);
                return Err((key, flaw));
            }
        }
        let key_len = items.bytes.len() - body;
        if harvest.wants_payloads {
            write_payload(rules, chunk, record.clone(), cells, tier, &mut items.bytes);
        }
        items.finish(body, key_len, key_len, record.start);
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

    fn count(&self, rank: usize, records: u32) {
        if let Some(counts) = &self.rules.keys.counts {
            counts.by_rank[rank].fetch_add(records.into(), Relaxed);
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
        let counted = self.counts.iter().enumerate().filter(|(_, count)| **count > 0);
        counted.for_each(|(rank, &count)| self.count(rank, count));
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
