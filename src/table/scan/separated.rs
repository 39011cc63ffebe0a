//! The rows of csv and tsv: found with vector code where that is exact, and held to a width.

use super::encoder::RowEncoder;
use super::fast_choice::{self, Next};
use super::{fast_lines, fast_rows};
use crate::cpu::{Kernel, Vectors};
use crate::error::Error;
use crate::format::Wanted;
use crate::format::csv::{self, Dialect, Index, Row, RowCells, Rows};
use crate::input::LineEnds;
use crate::record::{ChunkError, InvalidRecord};
use crate::table::directives::Directives;

/// Wider rows are left to the plain reader.
const MAX_INDEXED_CELLS: usize = 1 << 14;

pub fn scan(dialect: Dialect, wanted: Wanted, encoder: &mut RowEncoder) -> Result<(), ChunkError> {
    wanted.cpu.run(RowScan { dialect, wanted, encoder })
}

struct RowScan<'s, 'e, 'o> {
    dialect: Dialect,
    wanted: Wanted<'s>,
    encoder: &'s mut RowEncoder<'e, 'o>,
}

impl Kernel for RowScan<'_, '_, '_> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let Wanted { ends, cells, cpu, .. } = self.wanted;
        let chunk = self.encoder.chunk;
        let may_index = ends == LineEnds::Lf && !cpu.plain;
        let has_fast_path = fast_rows::is_possible(self.encoder)
            && self.encoder.chooser.is_none()
            && self.dialect.has_usual_marks();
        let chooses_fast = fast_choice::is_possible(self.encoder) && self.dialect.has_usual_marks();
        let has_own_keys = fast_lines::may_take_rows(self.encoder);
        let mut index = Index::new(cells.min(MAX_INDEXED_CELLS));
        let mut cell_ends = Vec::new();
        let mut start = 0;
        let directives = self.encoder.plan.directives.as_ref();
        let rows_end =
            |start| directives.map_or(chunk.len(), |_| Directives::next(chunk, start, ends));
        let mut end = rows_end(0);
        // The lines before `counted`.
        let (mut lines, mut counted) = (0, 0);
        while start < chunk.len() {
            if let Some(directives) = directives.filter(|_| start == end) {
                start = self.take_directive(start, directives)?;
                end = rows_end(start);
                continue;
            }
            if !(may_index && index.fill(&chunk[..end], start, self.dialect, vectors)) {
                start = self.take_plainly(start, &mut cell_ends)?;
                continue;
            }
            let mut rows = index.rows();
            let row_count = rows.len() as u64;
            if has_fast_path {
                self.take_fast(&mut rows, vectors)?;
            } else if chooses_fast {
                self.choose_fast(&mut rows, vectors)?;
            } else if has_own_keys && index.has_one_line_a_row && !self.encoder.has_unseen_columns {
                while let Some(declined) =
                    fast_lines::take_rows(&mut rows, self.dialect, self.encoder)
                {
                    self.take(declined)?;
                }
            } else {
                for row in &mut rows {
                    self.take(row)?;
                }
            }
            if index.has_one_line_a_row && counted == start {
                (lines, counted) = (lines + row_count, rows.start);
            }
            start = rows.start;
        }
        self.encoder.output.counts.lines = Some(lines + ends.count(&chunk[counted..]));
        Ok(())
    }
}

impl RowScan<'_, '_, '_> {
    /// The plain path takes each row that the fast one declines.
    #[inline(always)]
    fn take_fast(&mut self, rows: &mut Rows, vectors: impl Vectors) -> Result<(), ChunkError> {
        self.prepare(rows)?;
        while let Some(declined) = fast_rows::take_rows(rows, self.encoder, vectors) {
            self.take(declined)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn choose_fast(&mut self, rows: &mut Rows, vectors: impl Vectors) -> Result<(), ChunkError> {
        self.prepare(rows)?;
        loop {
            match fast_choice::next(rows, self.encoder, vectors) {
                Some(Next::Chosen(row)) => {
                    self.encoder.take(row.start..row.end, &RowCells(row, self.dialect))?
                }
                Some(Next::Declined(row)) => self.take(row)?,
                None => return Ok(()),
            }
        }
    }

    /// Readies `rows` for a fast path. Only the plain one notices which columns occur.
    #[inline(always)]
    fn prepare(&mut self, rows: &mut Rows) -> Result<(), ChunkError> {
        while self.encoder.has_unseen_columns {
            let Some(row) = rows.next() else { return Ok(()) };
            self.take(row)?;
        }
        for key in &self.encoder.keys.fast {
            key.prefetch(self.encoder.chunk, rows);
        }
        Ok(())
    }

    /// Takes the row at `start` without the index, and gives its end.
    #[inline(never)]
    fn take_plainly(
        &mut self,
        start: usize,
        cell_ends: &mut Vec<u32>,
    ) -> Result<usize, ChunkError> {
        let Wanted { ends, cells, .. } = self.wanted;
        let chunk = self.encoder.chunk;
        let row = csv::read_row(chunk, start, (self.dialect, ends), cells, cell_ends)
            .map_err(|broken| broken.explain(chunk, start, self.dialect))?;
        if row.end == chunk.len() && self.dialect.ends_in_escape(&chunk[start..], ends) {
            // In the output it would swallow the record after it.
            self.encoder.reject(start..row.end, || {
                Error::bad_input("the file ends after an escape, so its last row is unfinished")
                    .note("the file may be cut off; if this escape is meant as text, double it")
            })?;
        } else {
            self.take(row)?;
        }
        Ok(row.end)
    }

    #[inline(never)]
    fn take(&mut self, row: Row) -> Result<(), ChunkError> {
        let may_be_blank = self.dialect.may_start_blank_row(self.encoder.chunk[row.start]);
        let is_usual = self.encoder.usual_widths.contains(&row.cell_ends.len()) && !may_be_blank;
        let cells = RowCells(row, self.dialect);
        if (is_usual || self.is_record(row)?) && self.encoder.chooses(row.start..row.end, &cells)? {
            self.encoder.take(row.start..row.end, &cells)?;
        }
        Ok(())
    }

    /// Whether `row`, which may be blank or of an unusual width, is a record.
    #[inline(never)]
    fn is_record(&mut self, row: Row) -> Result<bool, ChunkError> {
        let RowEncoder { plan, chunk, .. } = *self.encoder;
        let record = row.start..row.end;
        let missing_end = plan.missing_end(&chunk[record.clone()]);
        let record = InvalidRecord { chunk, record, missing_end };
        // A header that comes again may have any width, and is dropped in the next step.
        Ok(plan.checks.is_header(&chunk[row.start..row.end])
            || plan.widths.admit(row, self.dialect, record, self.encoder.output)?)
    }

    /// Takes the directive at `start`, and gives its end.
    #[cold]
    fn take_directive(
        &mut self,
        start: usize,
        directives: &Directives,
    ) -> Result<usize, ChunkError> {
        let RowEncoder { plan, chunk, .. } = *self.encoder;
        let line = plan.ends.first_line(&chunk[start..]);
        directives.take(start, [line, plan.missing_end(line)].concat(), self.encoder.output)?;
        Ok(start + line.len())
    }
}
