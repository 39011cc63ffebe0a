//! The scanner of one file: where it may be cut into chunks, and which loop reads each.

use std::ops::RangeInclusive;

use super::encoder::RowEncoder;
use super::records::scan_records;
use super::{banner, fast_lines, separated};
use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::format::csv::Dialect;
use crate::format::{Wanted, with_format};
use crate::input::{Boundaries, Source};
use crate::record::{ChunkError, Item, ScanOutput, Scanner, Target, Window, group_key};
use crate::table::labels::Labels;
use crate::table::plan::FilePlan;
use crate::table::sample::check_for_utf_16;

/// What one more key can add to a tiny record.
const KEY_GROWTH: usize = 16;

pub struct TableScanner {
    pub plan: FilePlan,
    pub cpu: Cpu,
    /// Present if a merge wants only the records with these first keys.
    pub(super) window_keys: Option<RangeInclusive<Vec<u8>>>,
}

impl TableScanner {
    /// Moves `source` to its records.
    pub fn open(source: &mut Source, plan: FilePlan, cpu: Cpu) -> Self {
        source.consume(plan.records_start);
        source.shrink();
        Self { window_keys: window_keys(&plan), plan, cpu }
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        let plan = &self.plan;
        let columns = if plan.keys.are_whole_records() { &[] } else { &plan.keys.columns[..] };
        Wanted { ends: plan.ends, columns, cells: plan.cells_needed(), cpu: self.cpu }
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

    fn judges_last_rows(&self) -> bool {
        self.plan.last_rows.is_some()
    }

    fn last_rows_len(&self, bytes: &[u8]) -> usize {
        let start = self.plan.last_rows.as_ref().and_then(|last_rows| last_rows.start(bytes));
        start.map_or(0, |start| bytes.len() - start)
    }

    fn footer_start(&self, bytes: &[u8]) -> Option<usize> {
        let pattern = self.plan.footer_start.as_ref()?;
        let ends = self.plan.ends;
        let mut start = 0;
        for line in ends.lines(bytes) {
            let starts_row = |dialect: Dialect| dialect.starts_row(bytes, start, ends);
            if pattern.is_match(ends.text(line))
                && self.plan.syntax.dialect().is_none_or(starts_row)
            {
                return Some(start);
            }
            start += line.len();
        }
        None
    }
}

impl Scanner for TableScanner {
    fn window(&self) -> Option<&dyn Window> {
        self.window_keys.is_some().then_some(self)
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
        output.offers_rejects = plan.has_valid_record;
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
        if let Target::Items(list) = &output.target
            && plan.emit.limits_values
            && plan.emit.group_keys > 0
        {
            let added = (output.counts.records - output.counts.left_out) as usize;
            let key = |&start: &u32| Item::first(&list.bytes[start as usize..]).key();
            let keys = list.starts[list.starts.len() - added..].iter().map(key);
            plan.seen.note_groups(keys.map(group_key));
        }
        if banner_len > 0 {
            banner::join(plan, chunk, banner_len, output);
        }
        if let Err(ChunkError { text, error }) = scanned {
            let line_end = text.start + plan.ends.first_line(&chunk[text.start..]).len();
            check_for_utf_16(&plan.keys.order, &chunk[..line_end], plan.ends)?;
            let error = plan.syntax.cited_in(error).notes(plan.remedy);
            return Err(ChunkError { text, error });
        }
        // The scan has brought the chunk into the cache.
        check_for_utf_16(&plan.keys.order, chunk, plan.ends)
    }

    fn scan_footer(&self, part: &[u8], output: &mut ScanOutput) {
        match &self.plan.last_rows {
            Some(last_rows) => last_rows.report(part, output),
            None => self.plan.checks.check_footer(part, output),
        }
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        let error = self.plan.checks.explain_length(bytes, error);
        match self.plan.syntax.dialect() {
            Some(dialect) => dialect.explain_length(bytes, self.plan.ends, error),
            None => ChunkError::new(0..0, error),
        }
    }
}

/// The first keys of the window's records, if the file is to be in order by the window's column.
fn window_keys(plan: &FilePlan) -> Option<RangeInclusive<Vec<u8>>> {
    let first = &plan.encoders[0];
    Some(plan.keys.window.as_ref().filter(|_| plan.emit.is_sorted && first.is_date())?.keys(first))
}
