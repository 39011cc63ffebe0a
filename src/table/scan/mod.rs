//! Walking a chunk record by record, in each format.

pub mod encoder;
pub mod fast;
pub mod fast_key;
pub mod rank_cache;
pub mod rank_index;
pub mod relabel;

use std::ops::Range;

use crate::cpu::{Cpu, Kernel, Vectors};
use crate::error::Error;
use crate::format::csv::{self, BrokenQuote, Dialect, Index, Row};
use crate::format::jsonl::Finder;
use crate::format::lines::Line;
use crate::format::text::trim;
use crate::format::words;
use crate::input::LineEnds;
use crate::record::{ChunkError, ScanOutput, Scanner};
use crate::table::plan::FilePlan;
use crate::table::scan::encoder::RowEncoder;
use crate::table::scan::fast::take_clean;
use crate::table::scan::fast_key::Shortcut;
use crate::table::scan::relabel::Labels;
use crate::table::syntax::Syntax;

pub struct TableScanner {
    pub rules: FilePlan,
    pub cpu: Cpu,
}

impl Scanner for TableScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        let ends = self.rules.ends;
        match (self.rules.reading, &self.rules.keys.record_start) {
            (Syntax::Separated(dialect), _) => csv::last_end(bytes, dialect, ends),
            (_, Some(record_start)) => words::last_end(bytes, record_start, ends),
            _ => ends.last_end(bytes),
        }
    }

    fn growth(&self) -> usize {
        self.rules.labels.as_ref().map_or(0, Labels::growth)
    }

    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        let rules = &self.rules;
        let mut harvester = RowEncoder::new(rules, chunk, output, self.cpu.plain);
        match rules.reading {
            Syntax::Separated(dialect) => self.cpu.run(Separated {
                rules,
                dialect,
                plain: self.cpu.plain,
                harvester: &mut harvester,
            })?,
            Syntax::Words => scan_words(rules, &mut harvester)?,
            Syntax::Jsonl => scan_json(rules, &mut harvester, self.cpu.plain)?,
        }
        Ok(())
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        let Syntax::Separated(dialect) = self.rules.reading else {
            return ChunkError::new(0..0, error);
        };
        match csv::read_row(bytes, 0, (dialect, self.rules.ends), 1, &mut Vec::new()) {
            Err(BrokenQuote::NeverCloses(at)) => ChunkError::new(
                at..at,
                error.note("the quote that opens here has not closed by then, and may be a stray"),
            ),
            Err(broken) => quote_fault(broken, self.rules.reading),
            Ok(_) => ChunkError::new(0..0, error),
        }
    }
}

/// Never a mere reject: nobody can tell how many records the quote has swallowed.
fn quote_fault(broken: BrokenQuote, reading: Syntax) -> ChunkError {
    let (at, cause) = match broken {
        BrokenQuote::NeverCloses(at) => (at, "the quote that opens here never closes"),
        BrokenQuote::TextAfterClose(at) => {
            (at, "the quote that opens here closes on a later line, with text after it")
        }
    };
    let remedy = "close the quote or remove it; if quotes mean nothing in this file, add --format tsv with its -d";
    ChunkError::new(at..at, reading.cited_in(Error::bad_input(cause).note(remedy)))
}

struct Separated<'s, 'h, 'o> {
    rules: &'s FilePlan,
    dialect: Dialect,
    plain: bool,
    harvester: &'s mut RowEncoder<'h, 'o>,
}

impl Kernel for Separated<'_, '_, '_> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let (rules, dialect, chunk) = (self.rules, self.dialect, self.harvester.chunk);
        let widths =
            [rules.min_cells, rules.widest].into_iter().filter(|&width| width < usize::MAX);
        let cells_needed =
            rules.columns.iter().map(|column| column + 1).chain(widths).max().unwrap_or(0) + 1;
        let (mut index, mut cell_ends, mut at) =
            (Index::new(cells_needed.min(1 << 14)), Vec::new(), 0);
        let has_shortcuts = !self.harvester.shortcuts.iter().any(|it| matches!(it, Shortcut::None));
        let may_be_clean = has_shortcuts && rules.labels.is_none();
        while at < chunk.len() {
            if rules.ends == LineEnds::Lf && !self.plain && index.fill(chunk, at, dialect, vectors)
            {
                let mut rows = index.rows();
                if may_be_clean {
                    self.harvester.shortcuts.iter().for_each(|it| it.warm(chunk, &rows));
                }
                while let Some(row) = if may_be_clean && !self.harvester.watching {
                    take_clean(&mut rows, self.harvester, vectors)
                } else {
                    rows.next()
                } {
                    self.take(row)?;
                }
                at = rows.start;
            } else {
                let row =
                    csv::read_row(chunk, at, (dialect, rules.ends), cells_needed, &mut cell_ends);
                let row = row.map_err(|broken| quote_fault(broken, rules.reading))?;
                self.take(row)?;
                at = row.end;
            }
        }
        Ok(())
    }
}

impl Separated<'_, '_, '_> {
    #[inline(never)]
    fn take(&mut self, row: Row) -> Result<(), ChunkError> {
        let (rules, width) = (self.rules, row.cell_ends.len());
        let is_odd = self.dialect.is_blank(self.harvester.chunk[row.start])
            || width > rules.widest
            || width < rules.min_cells;
        if is_odd && !self.is_record(row)? {
            return Ok(());
        }
        self.harvester.take(row.start..row.end, |key| row.cell(rules.columns[key]))
    }

    /// Drops a blank row, rejects one that is too wide, and fails on one that is torn.
    #[inline(never)]
    fn is_record(&mut self, row: Row) -> Result<bool, ChunkError> {
        let (rules, chunk, width) = (self.rules, self.harvester.chunk, row.cell_ends.len());
        let is_blank = |byte: &u8| self.dialect.is_blank(*byte);
        if chunk[row.start..row.end].iter().all(is_blank) {
            self.harvester.output.counts.dropped += 1;
            return Ok(false);
        }
        if let Some(excess) = row.cell(rules.widest)
            && !chunk[excess.start..row.end].iter().all(|byte| is_blank(byte) || *byte == b'"')
        {
            let cause = || {
                format!(
                    "the row has more cells than the header's {}, so its columns have shifted",
                    rules.widest
                )
            };
            let remedy =
                "quote the cell that holds a separator; columns given by number are not checked";
            return self
                .harvester
                .reject(row.start..row.end, || Error::bad_input(cause()).note(remedy))
                .map(|()| false);
        }
        let last = trim(&chunk[row.cell(width - 1).unwrap_or_default()]);
        if width < rules.min_cells && last.strip_prefix(b"\"").is_some_and(csv::are_quotes_doubled)
        {
            let error = Error::bad_input("this short row ends in an open quote, as if a cell spanned lines")
                .note("if cells do, add --format csv -d tab; if quotes mean nothing here, add --format tsv");
            return Err(ChunkError::new(row.start..row.end, error));
        }
        Ok(true)
    }
}

/// The next line from `at` that is not blank.
#[inline]
fn next_line(rules: &FilePlan, harvester: &mut RowEncoder, mut at: usize) -> Option<Line> {
    while at < harvester.chunk.len() {
        let line = Line::at(harvester.chunk, at, rules.ends);
        if !trim(&harvester.chunk[line.text()]).is_empty() {
            return Some(line);
        }
        harvester.output.counts.dropped += 1;
        at = line.end;
    }
    None
}

fn scan_words(rules: &FilePlan, harvester: &mut RowEncoder) -> Result<(), ChunkError> {
    // A clone has a cache of its own, which threads would otherwise contend for.
    let (chunk, record_start) = (harvester.chunk, rules.keys.record_start.clone());
    let needed = rules.columns.iter().max().map_or(0, |last| last + 1);
    let (mut cells, mut at) = (Vec::<Range<usize>>::new(), 0);
    while let Some(line) = next_line(rules, harvester, at) {
        at = record_start
            .as_ref()
            .map_or(line.end, |pattern| words::record_end(chunk, line, pattern, rules.ends));
        cells.clear();
        cells.extend(words::words(chunk, line.text()).take(needed));
        harvester.take(line.start..at, |key| cells.get(rules.columns[key]).cloned())?;
    }
    Ok(())
}

fn scan_json(rules: &FilePlan, harvester: &mut RowEncoder, plain: bool) -> Result<(), ChunkError> {
    let mut finder = Finder::new(rules.keys.columns().map(|column| column.name.as_bytes()), plain);
    let mut at = 0;
    while let Some(line) = next_line(rules, harvester, at) {
        at = line.end;
        if let Err(detail) = finder.search(&harvester.chunk[line.text()]) {
            harvester.reject(line.whole(), || {
                Error::bad_input(format!("the line is not one complete JSON object: {detail}"))
                    .note("JSON Lines has one object a line; jq -c '.[]' makes that of an array")
            })?;
        } else if let Some(key) = finder.fields.iter().position(|field| field.ambiguous) {
            harvester.reject(line.whole(), || {
                Error::bad_input(format!(
                    "two fields of this record could be {}",
                    rules.keys.describe(key)
                ))
                .note("spell the name exactly as the field does")
            })?;
        } else {
            let place = |value: &Range<usize>| line.start + value.start..line.start + value.end;
            harvester.take(line.whole(), |key| finder.fields[key].value.as_ref().map(place))?;
        }
    }
    Ok(())
}
