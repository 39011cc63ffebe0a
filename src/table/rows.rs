//! The rows of a csv or tsv, for a task that gives them a meaning of its own. They are found, and
//! held to their width, as those of any table are.

use super::detect::{self, Layout};
use super::doubts::RowChecks;
use super::keys::Keys;
use super::order::Order;
use super::sample::{Sample, line_ends};
use super::widths::Widths;
use crate::cpu::{Cpu, Kernel, Vectors};
use crate::doubt::Doubt;
use crate::error::{Error, LazyError, Result};
use crate::format::csv::{self, Dialect, Index, Row, RowCells};
use crate::input::{LineEnds, Opener, Source};
use crate::key::Key;
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Sign};

/// What a task does with each row that is neither blank nor too wide.
pub trait RowConsumer {
    /// An error makes the row invalid.
    fn take(&self, chunk: &[u8], row: &RowCells, output: &mut ScanOutput) -> Result<(), LazyError>;

    /// Adds what holds for every invalid row of this file.
    fn explain(&self, error: Error) -> Error;
}

/// Takes samples for a task that has no keys.
pub struct Sampler {
    keys: Keys,
    opener: Opener,
}

impl Sampler {
    /// `table` has the separator and the header's number of lines, once they are known.
    pub fn new(table: Option<(u8, u64)>, opener: &Opener) -> Result<Self> {
        let mut order = Order::new([Key::numbered(1)?, Key::numbered(2)?]);
        if let Some((separator, header_lines)) = table {
            order = order.delimiter(separator).header_lines(header_lines);
        }
        Ok(Self { keys: Keys::new(&order, opener)?, opener: opener.clone() })
    }

    pub fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        line_ends(&self.keys.order, head, is_complete)
    }

    pub fn take<'a>(&'a self, source: &'a mut Source) -> Result<Sample<'a>> {
        Sample::take(source, &self.keys, &self.opener.budget)
    }
}

/// Reads the rows of one file. Its messages have no advice on flags that such a task lacks.
pub struct RowReader {
    dialect: Dialect,
    ends: LineEnds,
    /// For a row that has no line end.
    line_end: &'static [u8],
    widths: Widths,
    checks: RowChecks,
    cpu: Cpu,
}

impl RowReader {
    /// For the table in `sample`, whose separator is known. No row may be wider than a header of
    /// `header_width` cells.
    pub fn new(sample: &Sample, header_width: Option<usize>, cpu: Cpu) -> Result<(Self, Layout)> {
        let layout = detect::detect(sample).map_err(|error| error.located(sample))?.layout;
        let mut widths = Widths::new(sample, &layout);
        widths.limit_to(header_width);
        let reader = Self {
            dialect: layout.syntax.dialect().expect("the separator is given"),
            ends: sample.ends,
            line_end: sample.line_end(),
            widths,
            checks: RowChecks::new(sample, &layout),
            cpu,
        };
        Ok((reader, layout))
    }

    pub fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        csv::last_end(bytes, self.dialect, self.ends)
    }

    /// Blames `error` on the row that starts `bytes` and is too long, or on its true cause.
    pub fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        let mut why = self.dialect.explain_length(bytes, self.ends, error);
        why.error.drop_advice_on_order();
        why
    }

    /// Hands each row of `chunk` to `consumer`, and counts or rejects it. `cells` is how many it
    /// needs.
    pub fn scan(
        &self,
        chunk: &[u8],
        cells: usize,
        consumer: &impl RowConsumer,
        output: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        let cells = 1 + cells.max(self.widths.cells_needed());
        let mut scanned = self.cpu.run(Scan { reader: self, chunk, cells, consumer, output });
        let doubts = output.signs.iter_mut().filter_map(Sign::doubt_mut);
        for why in doubts.chain(scanned.as_mut().err()) {
            why.error.drop_advice_on_order();
        }
        scanned
    }
}

struct Scan<'a, 'o, C> {
    reader: &'a RowReader,
    chunk: &'a [u8],
    cells: usize,
    consumer: &'a C,
    output: &'a mut ScanOutput<'o>,
}

impl<C: RowConsumer> Kernel for Scan<'_, '_, C> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let RowReader { dialect, ends, cpu, .. } = *self.reader;
        let chunk = self.chunk;
        let mut index = Index::new(self.cells);
        let mut cell_ends = Vec::new();
        let mut start = 0;
        while start < chunk.len() {
            if ends == LineEnds::Lf && !cpu.plain && index.fill(chunk, start, dialect, vectors) {
                let mut rows = index.rows();
                rows.try_for_each(|row| self.take(row))?;
                start = rows.start;
            } else {
                let row = csv::read_row(chunk, start, (dialect, ends), self.cells, &mut cell_ends)
                    .map_err(|broken| broken.explain(chunk, start, dialect))?;
                self.take(row)?;
                start = row.end;
            }
        }
        Ok(())
    }
}

impl<C: RowConsumer> Scan<'_, '_, C> {
    #[inline(never)]
    fn take(&mut self, row: Row) -> Result<(), ChunkError> {
        let RowReader { dialect, ends, line_end, ref widths, ref checks, .. } = *self.reader;
        let Self { chunk, consumer, .. } = *self;
        let text = &chunk[row.start..row.end];
        let missing_end = if ends.ending(text).is_empty() { line_end } else { b"" };
        let record = || InvalidRecord { chunk, record: row.start..row.end, missing_end };
        if !widths.admit(row, dialect, record(), self.output)? {
            return Ok(());
        }
        match consumer.take(chunk, &RowCells(row, dialect), self.output) {
            Ok(()) => {
                self.output.counts.records += 1;
                if checks.is_header(text) {
                    self.output.doubt(
                        Doubt::RepeatedHeader,
                        row.start..row.end,
                        RowChecks::repeated_header,
                    );
                }
            }
            // An export that quotes every cell does so in blank rows too.
            Err(_) if dialect.are_empty_cells(text) => self.output.counts.dropped += 1,
            Err(why) => {
                self.output.reject(record(), || checks.explain(text, consumer.explain(why())))?
            }
        }
        Ok(())
    }
}
