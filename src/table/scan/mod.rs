//! Once a record: from its cells to its key and the bytes to write.

mod banner;
mod choice;
mod encoder;
mod fast_key;
mod fast_lines;
mod fast_records;
mod fast_rows;
mod first_keys;
mod key_writer;
mod payload;
mod row_filter;
mod separated;
mod short_item;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;

use encoder::RowEncoder;
pub use payload::{keys_tell_values, write_tier_value, write_values_of_key};

use super::doubts::LastRows;
use super::labels::Labels;
use super::plan::FilePlan;
use crate::cpu::{AHEAD, CACHE_LINE, Cpu, prefetch};
use crate::error::{Error, Result};
use crate::format::{Next, RecordFormat, RecordReader, Wanted, with_format};
use crate::input::{Boundaries, LineEnds};
use crate::record::{ChunkError, Item, Items, ScanOutput, Scanner, Target, Window};

/// What one more key can add to a tiny record.
const KEY_GROWTH: usize = 16;

pub struct TableScanner {
    pub plan: FilePlan,
    pub cpu: Cpu,
    /// Present if a merge may pass over the records with other first keys.
    sought: Option<RangeInclusive<Vec<u8>>>,
}

impl TableScanner {
    pub fn new(plan: FilePlan, cpu: Cpu) -> Self {
        Self { sought: first_keys::sought(&plan), plan, cpu }
    }

    /// Counts the records with only empty keys, among the last `count` of `list`.
    fn count_empty_keys(&self, list: &Items, count: usize) {
        let Some(empty) = &self.plan.keys.empty_key else { return };
        let key = |&start: &u32| Item::first(&list.bytes[start as usize..]).key();
        let keys = list.starts[list.starts.len() - count..].iter().map(key);
        let found = keys.filter(|key| key.first() == empty.first() && key.starts_with(empty));
        self.plan.seen.empty_keys.fetch_add(found.count() as u64, Relaxed);
    }

    fn wanted(&self) -> Wanted<'_> {
        let plan = &self.plan;
        let columns = &plan.keys.columns;
        Wanted { ends: plan.ends, columns, cells: plan.cells_needed(), cpu: self.cpu }
    }

    /// Whether a line that begins at `start` is outside every quoted cell.
    fn is_outside_quotes(&self, bytes: &[u8], start: usize) -> bool {
        if start == 0 || self.plan.syntax.dialect().is_none() {
            return true;
        }
        // Only the byte after a CR shows that it is a whole line end.
        let seen = start + usize::from(self.plan.ends == LineEnds::Cr);
        self.last_end(&bytes[..seen]).is_some_and(|end| end >= start)
    }
}

impl Boundaries for TableScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        let end = self.plan.syntax.last_end(bytes, self.plan.ends)?;
        banner::len(&self.plan, &bytes[..end]).and(Some(end))
    }

    fn may_end(&self, bytes: &[u8]) -> bool {
        self.plan.syntax.dialect().is_none() && banner::len(&self.plan, bytes).is_some()
    }

    fn starts_record(&self, line: &[u8]) -> bool {
        self.plan.syntax.starts_record(line)
    }

    fn footer_start(&self, bytes: &[u8]) -> Option<usize> {
        let pattern = self.plan.footer_start.as_ref()?;
        let ends = self.plan.ends;
        let mut start = 0;
        for line in ends.lines(bytes) {
            if pattern.is_match(ends.text(line)) && self.is_outside_quotes(bytes, start) {
                return Some(start);
            }
            start += line.len();
        }
        None
    }
}

impl Window for TableScanner {
    fn keys(&self) -> &RangeInclusive<Vec<u8>> {
        self.sought.as_ref().expect("only then is it a window")
    }

    fn scan_first_keys(&self, records: &[u8], list: &mut Items) {
        with_format!(&self.plan.syntax, format => {
            first_keys::scan(&self.plan, format, self.wanted(), records, list)
        })
    }

    fn shows_records(&self, bytes: &[u8]) -> bool {
        let Some(dialect) = self.plan.syntax.dialect() else { return true };
        let marks = [dialect.quoting.then_some(dialect.quote), dialect.escape];
        !marks.into_iter().flatten().any(|mark| bytes.contains(&mark))
    }
}

impl Scanner for TableScanner {
    fn window(&self) -> Option<&dyn Window> {
        self.sought.is_some().then_some(self)
    }

    fn swells_past(&self, chunk: &[u8], limit: usize) -> Option<usize> {
        let plan = &self.plan;
        let prefix_len = plan.prefix.as_ref().map_or(0, Vec::len);
        let size = |lines: usize| chunk.len() * plan.keys.most_on_a_byte + lines * prefix_len;
        // Counting is done on one thread, so only where it could matter.
        let lines =
            if prefix_len > 0 && size(chunk.len()) > limit { plan.ends.count(chunk) } else { 0 };
        Some(size(lines as usize)).filter(|&size| size > limit)
    }

    fn growth(&self) -> usize {
        let plan = &self.plan;
        plan.labels.as_ref().map_or(0, Labels::growth)
            + plan.prefix.as_ref().map_or(0, |prefix| 2 * prefix.len())
            + KEY_GROWTH * plan.keys.len().saturating_sub(2)
    }

    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        let plan = &self.plan;
        let banner_len = banner::len(plan, chunk).unwrap_or(0);
        let mut encoder = RowEncoder::new(plan, chunk, output, self.cpu.plain);
        encoder.check_banner(banner_len)?;
        let scanned = match plan.syntax.dialect() {
            Some(dialect) => separated::scan(dialect, self.wanted(), &mut encoder),
            None => {
                let start = banner_len.max(fast_lines::take(&mut encoder, self.cpu));
                with_format!(&plan.syntax, format => {
                    scan_records(format, self.wanted(), start, &mut encoder)
                })
            }
        };
        let chosen_end = encoder.chooser.map_or(chunk.len(), |chooser| chooser.chosen_end);
        if let Target::Items(list) = &output.target
            && plan.emit.drops_repeats
        {
            self.count_empty_keys(list, (output.counts.records - output.counts.left_out) as usize);
        }
        if banner_len > 0 {
            banner::join(plan, chunk, banner_len, output);
        }
        if let Err(ChunkError { text, mut error }) = scanned {
            error = plan.syntax.cited_in(error);
            if let Some(remedy) = plan.remedy {
                error = error.note(remedy);
            }
            return Err(ChunkError { text, error });
        }
        let is_outside_quotes = |start| self.is_outside_quotes(chunk, start);
        if let Some(last_rows) = &plan.last_rows {
            last_rows.follow(
                chunk,
                &plan.syntax,
                self.wanted(),
                is_outside_quotes,
                chosen_end,
                output,
            );
        }
        Ok(())
    }

    fn scan_footer(&self, part: &[u8], output: &mut ScanOutput) {
        self.plan.checks.check_footer(part, output);
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        let error = self.plan.checks.explain_length(bytes, error);
        match self.plan.syntax.dialect() {
            Some(dialect) => dialect.explain_length(bytes, self.plan.ends, error),
            None => ChunkError::new(0..0, error),
        }
    }

    fn close(&self, _records: u64) -> Result<()> {
        self.plan.last_rows.as_ref().map_or(Ok(()), LastRows::close)
    }
}

/// Takes the records from `start` on. It is compiled once for each format, so that nothing is
/// dispatched for each record.
#[inline(never)]
fn scan_records(
    format: &impl RecordFormat,
    wanted: Wanted,
    mut start: usize,
    encoder: &mut RowEncoder,
) -> Result<(), ChunkError> {
    let (chunk, ends) = (encoder.chunk, wanted.ends);
    let mut reader = format.reader(wanted);
    let has_fast_path = fast_rows::is_possible(encoder);
    let mut midnight = encoder.plan.midnight.clone();
    // As many for each record, since a count that varies would be mispredicted.
    let prefetched_lines = encoder.plan.mean_len.min(AHEAD) * 5 / 4 / CACHE_LINE + 1;
    let count_lines = |lines: Range<usize>| ends.count(&chunk[lines]);
    let mut lines = encoder.output.counts.lines.unwrap_or_else(|| count_lines(0..start));
    while start < chunk.len() {
        for line in 0..prefetched_lines {
            prefetch(chunk, start + AHEAD + line * CACHE_LINE);
        }
        start = match reader.read(chunk, start)? {
            Next::Record { end } => {
                lines += if reader.is_one_line(end) && end < chunk.len() {
                    1
                } else {
                    count_lines(start..end)
                };
                if encoder.chooses(start..end, &reader)?
                    && (!has_fast_path
                        || fast_records::take(encoder, start..end, &reader).is_none())
                {
                    encoder.take(start..end, &reader)?;
                }
                while let Some((doubt, why)) = reader.take_doubt() {
                    encoder.output.doubt(doubt, start..start, || why);
                }
                if let Some(midnight) = &mut midnight {
                    midnight.take(chunk, start, &reader, encoder.output);
                }
                end
            }
            Next::Blank { end } => {
                lines += count_lines(start..end);
                encoder.output.counts.dropped += 1;
                end
            }
            Next::Invalid { end, why } => {
                lines += count_lines(start..end);
                encoder.reject(start..end, || why)?;
                end
            }
        };
    }
    encoder.output.counts.lines = Some(lines);
    if let Some(midnight) = midnight {
        midnight.finish(encoder.output);
    }
    Ok(())
}
