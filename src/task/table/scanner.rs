//! Walking a chunk record by record, in each format.

use std::ops::Range;

use super::clean::take_clean;
use super::harvester::Harvester;
use super::reading::Reading;
use super::relabel::Labels;
use super::rules::Rules;
use super::shortcut::Shortcut;
use crate::cpu::{Cpu, Kernel, Vectors};
use crate::error::Error;
use crate::format::csv::{self, BrokenQuote, Dialect, Index, Row};
use crate::format::jsonl::Finder;
use crate::format::lines::Line;
use crate::format::text::trim;
use crate::format::words;
use crate::input::LineEnds;
use crate::record::{Fault, Harvest, Scanner};

pub struct TableScanner {
    pub rules: Rules,
    pub cpu: Cpu,
}

impl Scanner for TableScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        let ends = self.rules.ends;
        match (self.rules.reading, &self.rules.keys.record_start) {
            (Reading::Separated(dialect), _) => csv::last_end(bytes, dialect, ends),
            (_, Some(record_start)) => words::last_end(bytes, record_start, ends),
            _ => ends.last_end(bytes),
        }
    }

    fn growth(&self) -> usize {
        self.rules.labels.as_ref().map_or(0, Labels::growth)
    }

    fn scan(&self, chunk: &[u8], harvest: &mut Harvest) -> Result<(), Fault> {
        let rules = &self.rules;
        let mut harvester = Harvester::new(rules, chunk, harvest, self.cpu.plain);
        match rules.reading {
            Reading::Separated(dialect) => self.cpu.run(Separated {
                rules,
                dialect,
                plain: self.cpu.plain,
                harvester: &mut harvester,
            })?,
            Reading::Words => scan_words(rules, &mut harvester)?,
            Reading::Jsonl => scan_json(rules, &mut harvester, self.cpu.plain)?,
        }
        harvester.finish();
        Ok(())
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> Fault {
        let Reading::Separated(dialect) = self.rules.reading else {
            return Fault::new(0..0, error);
        };
        match csv::read_row(bytes, 0, (dialect, self.rules.ends), 1, &mut Vec::new()) {
            Err(BrokenQuote::NeverCloses(at)) => Fault::new(
                at..at,
                error.note("the quote that opens here has not closed by then, and may be a stray"),
            ),
            Err(broken) => quote_fault(broken, self.rules.reading),
            Ok(_) => Fault::new(0..0, error),
        }
    }
}

/// Never a mere reject: nobody can tell how many records the quote has swallowed.
fn quote_fault(broken: BrokenQuote, reading: Reading) -> Fault {
    let (at, cause) = match broken {
        BrokenQuote::NeverCloses(at) => (at, "the quote that opens here never closes"),
        BrokenQuote::TextAfterClose(at) => {
            (at, "the quote that opens here closes on a later line, with text after it")
        }
    };
    let remedy = "close the quote or remove it; if quotes mean nothing in this file, add --format tsv with its -d";
    Fault::new(at..at, reading.cited_in(Error::bad_input(cause).note(remedy)))
}

struct Separated<'s, 'h> {
    rules: &'s Rules,
    dialect: Dialect,
    plain: bool,
    harvester: &'s mut Harvester<'h>,
}

impl Kernel for Separated<'_, '_> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let (rules, dialect, chunk) = (self.rules, self.dialect, self.harvester.chunk);
        let widths =
            [rules.torn_below, rules.widest].into_iter().filter(|&width| width < usize::MAX);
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

impl Separated<'_, '_> {
    #[inline(never)]
    fn take(&mut self, row: Row) -> Result<(), Fault> {
        let (rules, width) = (self.rules, row.cell_ends.len());
        let is_odd = self.dialect.is_blank(self.harvester.chunk[row.start])
            || width > rules.widest
            || width < rules.torn_below;
        if is_odd && !self.is_record(row)? {
            return Ok(());
        }
        self.harvester.take(row.start..row.end, |key| row.cell(rules.columns[key]))
    }

    /// Drops a blank row, rejects one that is too wide, and fails on one that is torn.
    #[inline(never)]
    fn is_record(&mut self, row: Row) -> Result<bool, Fault> {
        let (rules, chunk, width) = (self.rules, self.harvester.chunk, row.cell_ends.len());
        let is_blank = |byte: &u8| self.dialect.is_blank(*byte);
        if chunk[row.start..row.end].iter().all(is_blank) {
            self.harvester.harvest.findings.dropped += 1;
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
        if width < rules.torn_below && last.strip_prefix(b"\"").is_some_and(csv::are_quotes_doubled)
        {
            let error = Error::bad_input("this short row ends in an open quote, as if a cell spanned lines")
                .note("if cells do, add --format csv -d tab; if quotes mean nothing here, add --format tsv");
            return Err(Fault::new(row.start..row.end, error));
        }
        Ok(true)
    }
}

/// The next line from `at` that is not blank.
#[inline]
fn next_line(rules: &Rules, harvester: &mut Harvester, mut at: usize) -> Option<Line> {
    while at < harvester.chunk.len() {
        let line = Line::at(harvester.chunk, at, rules.ends);
        if !trim(&harvester.chunk[line.text()]).is_empty() {
            return Some(line);
        }
        harvester.harvest.findings.dropped += 1;
        at = line.end;
    }
    None
}

fn scan_words(rules: &Rules, harvester: &mut Harvester) -> Result<(), Fault> {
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

fn scan_json(rules: &Rules, harvester: &mut Harvester, plain: bool) -> Result<(), Fault> {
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
