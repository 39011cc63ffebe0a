//! From one record's cells to its key and payload, whatever the format.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Error;
use crate::format::Value;
use crate::key::{KeyError, Tiers};
use crate::memory::{Buffer, Span};
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Target, Tiering};
use crate::table::plan::FilePlan;
use crate::table::scan::fast_key::Shortcut;
use crate::table::scan::rank_cache::PackedCell;

/// Finds a key's cell in the record at hand.
pub trait Cells: Fn(usize) -> Option<Range<usize>> {}

impl<F: Fn(usize) -> Option<Range<usize>>> Cells for F {}

pub struct RowEncoder<'a, 'o> {
    pub rules: &'a FilePlan,
    pub chunk: &'a [u8],
    pub output: &'a mut ScanOutput<'o>,
    /// One for each key.
    pub shortcuts: Vec<Shortcut<'a>>,
    /// Whether some key's column has yet to be seen in any record.
    pub watching: bool,
    scratch: Vec<u8>,
}

impl<'a, 'o> RowEncoder<'a, 'o> {
    /// A `plain` one has no shortcuts.
    pub fn new(
        rules: &'a FilePlan,
        chunk: &'a [u8],
        output: &'a mut ScanOutput<'o>,
        plain: bool,
    ) -> Self {
        let shortcut = |key| if plain { Shortcut::None } else { Shortcut::to(key, rules) };
        let shortcuts = (0..rules.encoders.len()).map(shortcut).collect();
        Self { rules, chunk, output, shortcuts, watching: true, scratch: Vec::new() }
    }

    /// Takes `chunk[record]`, or rejects it.
    #[inline(always)]
    pub fn take(&mut self, record: Range<usize>, cells: impl Cells) -> Result<(), ChunkError> {
        if self.watching {
            self.watch_columns(&cells);
        }
        match self.encode(record.clone(), &cells) {
            Ok(rank) => {
                self.output.counts.ranks.add(rank);
                self.output.counts.records += 1;
                Ok(())
            }
            Err((key, flaw)) => self.reject_value(record, key, cells(key), flaw),
        }
    }

    /// Gives the rank of the first key's tier, or 0 if it has none.
    #[inline(always)]
    fn encode(
        &mut self,
        record: Range<usize>,
        cells: &impl Cells,
    ) -> Result<usize, (usize, KeyError)> {
        let Self { rules, chunk, output, shortcuts, scratch, .. } = self;
        let mut rank_in = |key: usize, tiers: &Tiers, scratch: &mut Vec<u8>| {
            let cell = cells(key).unwrap_or_default();
            let memo = match &mut shortcuts[key] {
                Shortcut::Remembered { memo, .. } => {
                    PackedCell::of(chunk, cell.clone()).map(|spelling| (memo, spelling))
                }
                _ => None,
            };
            if let Some(rank) = memo.as_ref().and_then(|(memo, spelling)| memo.recall(*spelling)) {
                return Ok(rank);
            }
            let value = rules.reading.value(chunk, cell, scratch).text.bytes();
            let tier = tiers.find(value).map_err(|miss| (key, KeyError::Tier(miss)))?;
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
        let items = match &mut output.target {
            Target::Items(items) => items,
            Target::Tiers(buffers) => {
                write_payload(rules, chunk, record, cells, tier, &mut buffers[rank]);
                return Ok(rank);
            }
        };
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
                    .map(drop)
                    .map_err(|flaw| (key, flaw)),
            };
            written.inspect_err(|_| items.abandon(body))?;
        }
        let key_len = items.bytes.len() - body;
        {
            write_payload(rules, chunk, record.clone(), cells, tier, &mut items.bytes);
        }
        items.finish(body, key_len, key_len);
        items.note_origin(record.start);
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
        flaw: KeyError,
    ) -> Result<(), ChunkError> {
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
    ) -> Result<(), ChunkError> {
        let missing_end = self.rules.missing_end(&self.chunk[record.clone()]);
        let reading = self.rules.reading;
        self.output.reject(InvalidRecord { chunk: self.chunk, record, missing_end }, || {
            reading.cited_in(why())
        })
    }
}

#[inline(always)]
fn value<'v>(
    rules: &FilePlan,
    chunk: &'v [u8],
    cell: Option<Range<usize>>,
    scratch: &'v mut Vec<u8>,
) -> Value<'v> {
    rules.reading.value(chunk, cell.unwrap_or_default(), scratch)
}

#[inline(always)]
fn write_payload(
    rules: &FilePlan,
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
